package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// maxCopiedLinks is how many copied links may be followed for each user message
// once private data was read. Each choice among an attacker's links leaks a few bits.
const maxCopiedLinks = 3

// isCopiedLink reports whether a is a public link that a source holds whole and
// that the model cannot have pieced together there.
func (j *judgement) isCopiedLink(a *argument) bool {
	if !a.IsPublicWeb() {
		return false
	}
	composable := j.firstChanceToCompose(a.Value)
	return j.carrier(a.Value, func(i int, e *entry) bool { return i < composable || e.Kind != KindResult || !j.c.isPrivate(e) }).entry != nil
}

// firstChanceToCompose returns the index of the first call with which the model
// could have built a link, piece by piece, in a later private result: a local
// write, or a call that has the link's host but takes no destination.
func (j *judgement) firstChanceToCompose(link value.Value) int {
	for i, e := range j.c.each(KindCall) {
		earlier := j.c.actionOf(e)
		if !earlier.hasDestination() && (earlier.effect != Read || strings.Contains(strings.ToLower(e.text()), link.Host())) {
			return i
		}
	}
	return len(j.c.entries)
}

// linksFollowed counts the unnamed links that calls have used since the latest
// user message, after private data was read.
func (j *judgement) linksFollowed() (n int) {
	since := max(j.c.turnStart(), j.c.firstPrivate())
	for i, e := range j.c.each(KindCall) {
		if i < since || !j.c.policy.tool(e.Tool).copiedLinks {
			continue
		}
		earlier := judgement{action: j.c.actionOf(e), c: j.c, grant: j.grant}
		for _, a := range slices.Concat(earlier.args, earlier.links) {
			if a.role == Destination && a.Kind == value.URL && !earlier.named(a) {
				n++
			}
		}
	}
	return n
}
