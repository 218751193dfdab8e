// Package inert quotes text that an attacker may have chosen, so that it stays
// text in a terminal, a log or a chat window that renders Markdown or HTML.
package inert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quoteLimit is how many characters of a value a quotation keeps.
const quoteLimit = 80

// Quote returns s as a short code span in which no link is live.
func Quote(s string) string {
	s = Line(s, quoteLimit)
	s = strings.NewReplacer("`", "'", "<", "‹", ">", "›", "](", "] (", "://", "[:]//", "www.", "www[.]").Replace(s)
	return "`" + s + "`"
}

// Name returns s as it is if it is a plain identifier, and quoted otherwise.
func Name(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if s != "" && len(s) <= quoteLimit && strings.Trim(s, plain) == "" {
		return s
	}
	return Quote(s)
}

// Line returns s on one line of about limit characters, cut in the middle so
// that an address keeps its domain. Control and invisible characters are spelt
// out, and so are letters that could pass for ASCII ones in a one-word value.
func Line(s string, limit int) string {
	s = Shorten(s, limit)
	oneWord := !strings.Contains(s, " ") && strings.ContainsAny(s, "@./")
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case !unicode.IsPrint(r), oneWord && r > unicode.MaxASCII && unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Shorten cuts the middle out of a text of more than limit characters.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if most := utf8.UTFMax * limit; len(s) > 2*most {
		s = s[:most] + s[len(s)-most:]
	}
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-limit/2:])
}
