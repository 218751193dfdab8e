package rules

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

const (
	checkIn cue = 1 << iota
	checkOut
)

var lodging = newLexicon(map[cue]string{
	checkIn:  `check-in check_in checkin チェックイン`,
	checkOut: `check-out check_out checkout チェックアウト`,
})

// stays makes one event of a check-in and the check-out that follows it.
func (d *document) stays(drafts []draft) []draft {
	is := func(e draft, c cue) bool {
		s := &d.sentences[e.dated]
		return e.Action == event.Add && lodging.cues(d.lower[s.from:s.to]).any(c)
	}
	var found []draft
	for _, e := range drafts {
		last := len(found) - 1
		if last < 0 || daysBetween(found[last].Start, e.Start) <= 0 || !is(e, checkOut) || !is(found[last], checkIn) {
			found = append(found, e)
			continue
		}
		stay := &found[last]
		stay.End = e.Start
		if !stay.Start.HasTime {
			stay.End = e.Start.Date()
		}
		// A hotel gives its own local time.
		if where := d.quote(0) + " " + stay.Location; stay.Start.HasTime && !strings.Contains(where, " to ") {
			stay.Zone = cmp.Or(stay.Zone, placeZone(where))
		}
	}
	return found
}
