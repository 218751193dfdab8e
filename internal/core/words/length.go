package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

const (
	// MaxTyped is the length, in characters, past which a message is taken to hold a paste.
	MaxTyped = 1000
	// maxRunOn is how much is kept of a first line that is itself too long.
	maxRunOn = 300
)

var (
	paragraphEnd = lazy.Regexp(`\n[^\S\n]*\n|\r[ \t]*\r|\x{2029}`)
	leadInEnd    = lazy.Regexp(`[:：][ \t\r]*\n`)
)

// afterFirstParagraph returns what follows the user's first paragraph, if the
// region is long. Parts that are set aside do not count towards its length.
func afterFirstParagraph(text string, region Span, pieces []Piece, parts []Span, aside []Piece) (rest Span, isLong bool) {
	if len(text) <= MaxTyped {
		return Span{}, false
	}
	own := Between(text, pieces)
	if len(own) == 0 {
		return Span{}, false
	}
	first := own[0]
	first.Start = first.End - len(strings.TrimLeftFunc(text[first.Start:first.End], unicode.IsSpace))
	if !isOverLimit(text, region, aside) {
		return Span{}, false
	}
	for _, part := range parts {
		if part.Start <= first.Start && first.Start < part.End {
			first.End = min(first.End, part.End)
		}
	}
	return Span{first.Start + firstParagraphLen(text[first.Start:first.End]), len(text)}, true
}

func isOverLimit(text string, counted Span, aside []Piece) bool {
	length, at := 0, counted.Start
	count := func(end int) {
		length += utf8.RuneCountInString(head(text[at:end]))
	}
	for _, part := range aside {
		if at <= part.Start && part.End <= counted.End {
			count(part.Start)
			at = part.End
		}
	}
	count(counted.End)
	return length > MaxTyped
}

// head returns enough of a text to tell whether it is over the limit.
func head(text string) string { return text[:min(len(text), (MaxTyped+1)*utf8.UTFMax)] }

// firstParagraphLen returns the length of a text's first paragraph. A paste need
// not begin with a blank line, so a paragraph that is too long ends with its
// first line, and such a line after its first few sentences.
func firstParagraphLen(text string) int {
	text = head(text)
	if end := paragraphEnd().FindStringIndex(text); end != nil {
		text = text[:end[0]]
	}
	if utf8.RuneCountInString(text) <= MaxTyped {
		return len(text)
	}
	skipped := 0
	if end := leadInEnd().FindStringIndex(text); end != nil && end[1] < maxLabelBytes {
		skipped = end[1] // A line such as "New task:" is not yet the request.
	}
	line, _, _ := strings.Cut(text[skipped:], "\n")
	if utf8.RuneCountInString(line) <= MaxTyped {
		return skipped + len(line)
	}
	line = string([]rune(line)[:maxRunOn])
	// A cut inside an address would leave another address, so the last word goes.
	line = strings.TrimRightFunc(line, func(r rune) bool { return !unicode.IsSpace(r) && !isUnspaced(r) })
	return skipped + min(len(line), len(text)-skipped)
}
