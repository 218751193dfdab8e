package pdftext

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distances between glyphs, as parts of their size.
const (
	wordSpace      = 0.17
	cellSpace      = 1.5
	lineSpace      = 0.6
	paragraphSpace = 1.9
	raggedSpace    = 4 // what a full line may leave empty, since a number is not broken
)

// A line is a run of glyphs on one baseline.
type line struct {
	text        []byte
	first, last glyph
}

// layOut returns glyphs as text, in the order in which they were drawn. Programs draw in the order of
// reading, column by column. As with HTML, a table's row is a line with " | " between its cells.
func layOut(glyphs []glyph) string {
	var paragraphs []string
	lines, start := intoLines(glyphs), 0
	for i, l := range lines {
		if i+1 == len(lines) || !l.leadsTo(lines[i+1]) {
			paragraphs = append(paragraphs, paragraph(lines[start:i+1]))
			start = i + 1
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func intoLines(glyphs []glyph) (lines []*line) {
	var l *line
	spaced := false
	for _, g := range glyphs {
		if strings.TrimSpace(g.text) == "" {
			spaced = true
			continue
		}
		if l == nil || math.Abs(l.last.along.cross(g.start.minus(l.last.start))) > lineSpace*max(g.size, l.last.size) {
			l = &line{first: g}
			lines = append(lines, l)
		} else {
			l.text = append(l.text, between(l.last, g, spaced)...)
		}
		l.text = append(l.text, g.text...)
		l.last, spaced = g, false
	}
	return lines
}

// between returns what separates two glyphs of a line. spaced says that a space was drawn between them.
func between(a, b glyph, spaced bool) string {
	gap := a.along.dot(b.start.minus(a.end)) / max(a.size, b.size)
	switch {
	case gap > cellSpace && !strings.ContainsAny(a.text, ":：•・"):
		return " | "
	case spaced, gap > 3*wordSpace, gap < -cellSpace:
		return " "
	case gap > wordSpace && !isJapanese(a.text) && !isJapanese(b.text): // Japanese is justified by spreading its letters.
		return " "
	}
	return ""
}

func isJapanese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r >= '、' && r <= '〜' || r >= '！' && r <= '～'
	})
}

// leadsTo reports whether the next line is in the same paragraph.
func (l *line) leadsTo(next *line) bool {
	size := l.first.size
	drop := -l.first.along.cross(next.first.start.minus(l.first.start))
	return drop > 0 && drop < paragraphSpace*size && math.Abs(next.first.size-size) < size/5
}

// label matches the start of a line such as 「場所：体育館」, or of an item in a list.
var label = regexp.MustCompile(`^(?:\D{1,6}[:：]|[・•●○■※])`)

// paragraph joins lines. Japanese prose breaks anywhere, even inside a date, so its full lines run on.
func paragraph(lines []*line) string {
	reach := func(l *line) float64 { return l.first.along.dot(l.last.end) }
	margin := math.Inf(-1)
	for _, l := range lines {
		margin = max(margin, reach(l))
	}
	prose := strings.HasSuffix(string(lines[len(lines)-1].text), "。")
	var b strings.Builder
	for i, l := range lines {
		b.Write(l.text)
		if i+1 == len(lines) {
			break
		}
		full := margin-reach(l) < raggedSpace*l.last.size && utf8.RuneCount(l.text) >= 10
		if !prose || !full || l.last.text == "。" || label.Match(lines[i+1].text) {
			b.WriteByte('\n')
		}
	}
	return b.String()
}
