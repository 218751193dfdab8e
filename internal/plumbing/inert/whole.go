package inert

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// longestGap is the most blanks in a row that are shown as they are. More could push text out of view.
const longestGap = 40

// Visible returns all of s on one line. Characters that cannot be seen, and
// letters that could pass for ASCII ones in an address, are spelt as ⟨U+202E⟩.
func Visible(s string) string {
	var out strings.Builder
	for s != "" {
		rest := strings.TrimLeft(s, " \t")
		gap := s[:len(s)-len(rest)]
		if tabs := strings.Count(gap, "\t"); len(gap)+3*tabs > longestGap {
			gap = fmt.Sprintf(" ⟨%d blanks⟩ ", len(gap))
		}
		out.WriteString(gap)
		end := strings.IndexAny(rest, " \t")
		if end < 0 {
			end = len(rest)
		}
		writeWord(&out, rest[:end])
		s = rest[end:]
	}
	return out.String()
}

var addressSign = lazy.Regexp(`[@/]|\pL\.\pL`)

func writeWord(out *strings.Builder, word string) {
	isAddress := strings.ContainsFunc(word, isLookAlike) && addressSign().MatchString(word)
	marks := 0
	for _, r := range word {
		marks++
		if !unicode.IsMark(r) {
			marks = 0
		}
		// A pile of accents can cover the lines around it.
		if isUnseen(r) || r == '⟨' || marks > 3 || isAddress && isLookAlike(r) {
			fmt.Fprintf(out, "⟨U+%04X⟩", r)
		} else {
			out.WriteRune(r)
		}
	}
}

func isUnseen(r rune) bool {
	const blankBraille = 0x2800
	return !unicode.IsPrint(r) || r == blankBraille ||
		r > unicode.MaxASCII && unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isLookAlike(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

var (
	markup = strings.NewReplacer("`", "‵", "](", "] (", "![", "! [", "]:", "] :", "://", "[:]//")
	tag    = lazy.Regexp(`<([^\s<=])`)
	www    = lazy.Regexp(`(?i)(www)\.`)
)

// Block returns lines that are already [Visible] as a fenced block of Markdown.
// No link or tag in it is live, even for a renderer that ignores the fence.
func Block(lines string) string { return "```\n" + Defuse(lines) + "\n```" }

// Defuse respells the links, tags and backticks in lines, so that no renderer acts on them.
func Defuse(lines string) string {
	lines = www().ReplaceAllString(markup.Replace(lines), "$1[.]")
	return tag().ReplaceAllString(lines, "‹$1")
}
