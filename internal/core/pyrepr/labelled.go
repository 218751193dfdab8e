package pyrepr

import (
	"iter"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

var inName = byteset.Of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")

// LabelledStrings yields each name='text' and 'name': 'text', with the text
// as it is spelled. It finds them even where the whole does not parse.
func LabelledStrings(text string) iter.Seq2[string, string] {
	return func(yield func(name, spelled string) bool) {
		for at := 0; at < len(text); at++ {
			if text[at] != '\'' && text[at] != '"' {
				continue
			}
			name := labelBefore(text[:at])
			if name == "" {
				continue
			}
			end := closingQuote(text, at)
			if end < 0 {
				continue
			}
			if !yield(name, text[at+1:end]) {
				return
			}
			text, at = text[end:], 0 // A string's closing quote is no part of the next label.
		}
	}
}

// labelBefore returns the name that a text ends by labelling, or nothing.
func labelBefore(text string) string {
	before, ok := strings.CutSuffix(text, "=")
	if !ok {
		before, ok = strings.CutSuffix(text, "': ")
	}
	if !ok {
		return ""
	}
	return before[inName.Start(before, len(before)):]
}

// closingQuote returns the offset of the quote that closes the one at start, or -1.
func closingQuote(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch {
		case text[at] == text[start]:
			return at
		case strings.HasPrefix(text[at:], "\\\n"):
			return -1
		case text[at] == '\\':
			at++
		}
	}
	return -1
}
