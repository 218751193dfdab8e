package calendar

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// sameTitle reports whether one title holds all the words of the other.
func sameTitle(a, b string) bool {
	x, y := event.Words(a), event.Words(b)
	n := event.Shared(x, y)
	return a == b || n > 0 && n == min(len(x), len(y))
}

// standIns matches generic words, such as "appointment", that could refer to any event.
var standIns = regexp.MustCompile(`(?i)\b(appointment|booking|event|reservation|session|visit)s?\b|予約|予定|行事|イベント`)

// telling returns the distinctive words of a text, in the singular.
func telling(text string) []string {
	var all []string
	for _, word := range event.Words(standIns.ReplaceAllString(text, " ")) {
		word = strings.TrimSuffix(word, "s")
		if word != "" {
			all = append(all, word)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// answersTo reports whether a follow-up with this title can refer to the entry. If the follow-up also
// names the entry's day, one word in common is enough.
func (en *Entry) answersTo(title string, dated bool) bool {
	asked, own := telling(title), telling(en.Title)
	known := event.Shared(asked, telling(en.Title+" "+en.Subject+" "+en.Location+" "+en.Quote))
	switch {
	case len(asked) == 0, len(own) > 0 && event.Shared(own, asked) == len(own):
		return true
	case dated:
		return known > 0
	}
	return known == len(asked) && event.Shared(asked, telling(en.Title+" "+en.Subject)) > 0
}
