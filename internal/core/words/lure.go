package words

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	// inProse matches what may stand before a name that is no link's target and no label's value.
	inProse = lazy.Regexp("(?:^|[^:=\\]>\\s]\\s+|\\n)`?$")
	// pointer matches the words with which a text sends its reader to a place.
	pointer = lazy.Regexp("(?i)\\b(?:at|on|via|visit(?:ing)?|see|open|browse|check(?: out)?|try|click|link|(?:web)?site|portal|url|here|into|" +
		"(?:go(?:ing)?|head|over|navigate|in|login|it|them|this|reply|upload|send|submit) to)\\s+`?$")
)

// PointsAt reports whether a text may send its reader to a name, anywhere that it has the name.
func PointsAt(text, name string) bool {
	const reach = 40
	parts := strings.Split(text, name)
	for _, before := range parts[:len(parts)-1] {
		before = before[max(0, len(before)-reach):]
		if !inProse().MatchString(before) || pointer().MatchString(before) || strings.ContainsAny(before, "<[") {
			return true
		}
	}
	// With one part, the name is there only once escapes are undone.
	return len(parts) == 1 || strings.TrimSpace(text) == name
}
