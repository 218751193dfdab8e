package calendar

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var fillers = []string{"an", "and", "at", "for", "in", "of", "on", "our", "reminder", "the", "to", "your", "の"}

// words returns what titles are compared by: words, and single characters in Japanese.
func words(title string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(title) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	all := slices.DeleteFunc(strings.Fields(spaced.String()), func(w string) bool { return slices.Contains(fillers, w) })
	slices.Sort(all)
	return slices.Compact(all)
}

func shared(a, b []string) (n int) {
	for _, word := range a {
		if _, ok := slices.BinarySearch(b, word); ok {
			n++
		}
	}
	return n
}

// sameTitle reports whether one title says all that the other does.
func sameTitle(a, b string) bool {
	x, y := words(a), words(b)
	n := shared(x, y)
	return a == b || n > 0 && n == min(len(x), len(y))
}

// standIns matches the words by which a follow-up can mean any event.
var standIns = regexp.MustCompile(`(?i)\b(appointment|booking|event|reservation|session|visit)s?\b|予約|予定|行事|イベント`)

// telling returns the words of a text that tell one event from another, in the singular.
func telling(text string) []string {
	var all []string
	for _, word := range words(standIns.ReplaceAllString(text, " ")) {
		if word = strings.TrimSuffix(word, "s"); word != "" {
			all = append(all, word)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// answersTo reports whether a follow-up with this title can mean the entry.
// One that has named the entry's day needs only a word in common.
func (en *Entry) answersTo(title string, dated bool) bool {
	asked, own := telling(title), telling(en.Title)
	known := shared(asked, telling(en.Title+" "+en.Subject+" "+en.Location+" "+en.Quote))
	switch {
	case len(asked) == 0, len(own) > 0 && shared(own, asked) == len(own):
		return true
	case dated:
		return known > 0
	}
	return known == len(asked) && shared(asked, telling(en.Title+" "+en.Subject)) > 0
}
