package rules

import (
	"regexp"
	"slices"

	"github.com/argfence/argfence/internal/core/dates"
)

// openTimes matches a run of weekdays, or a word for being open.
var openTimes = regexp.MustCompile(`\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ?(?:-|–|to|through) ?(?:mon|tue|wed|thu|fri|sat|sun)|\b(?:weekdays|staffed|(?:is|are) open|hours:|open (?:\d|daily|from|every|on))|平日|[月火][~〜～][金土]`)

// isHours reports whether s gives the times at which a place is open, without saying so in the usual words.
func (d *document) isHours(s *sentence) bool {
	if len(s.marks) == 0 || s.cues.any(noun|prelude) && !s.cues.any(venue) || s.field == whenField || s.field == timeField {
		return false
	}
	dated := slices.ContainsFunc(s.mentions, func(m dates.Mention) bool { return m.DayWritten })
	return !dated && !s.cues.any(prelude|happens) && openTimes.MatchString(d.lower[s.from:s.to])
}
