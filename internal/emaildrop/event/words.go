package event

import (
	"slices"
	"strings"
	"unicode"
)

var fillers = []string{"an", "and", "at", "for", "in", "of", "on", "our", "reminder", "the", "to", "your", "の"}

// Words returns the sorted words of a text, for comparing it with others. In Japanese each character
// is a word. The UIDs of entries are made from the result, so this function's output must not change.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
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

// Shared counts the words that two results of [Words] have in common.
func Shared(a, b []string) (n int) {
	for _, word := range a {
		if _, ok := slices.BinarySearch(b, word); ok {
			n++
		}
	}
	return n
}
