package pdftext

import (
	"math"
	"regexp"
	"strings"
	"unicode"
)

// Distances between glyphs, as parts of their size.
const (
	wordSpace      = 0.17
	cellSpace      = 1.5
	lineSpace      = 0.6
	paragraphSpace = 1.9
	letterWidth    = 0.6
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
	case (gap > cellSpace || gap > 1 && !spaced && !isJapanese(a.text)) && !strings.ContainsAny(a.text, ":：•・"):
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

// opener matches the start of a line such as "Place: Hall", or of an item in a list.
var opener = regexp.MustCompile(`^(?:\pL[\pL ]{0,11}[:：]|[・•●○■※*–-])`)

func (l *line) width() float64 { return l.first.along.dot(l.last.end.minus(l.first.start)) }

// paragraph joins lines. Prose is wrapped anywhere, even inside a date, so its full lines run on.
func paragraph(lines []*line) string {
	widest := 0.0
	for _, l := range lines {
		widest = max(widest, l.width())
	}
	var b strings.Builder
	prose := endsSentence(lines[len(lines)-1])
	for i, l := range lines[:len(lines)-1] {
		b.Write(l.text)
		next := lines[i+1]
		switch {
		case !l.runsOn(next, widest, prose):
			b.WriteByte('\n')
		case !isJapanese(l.last.text) && !isJapanese(next.first.text):
			b.WriteByte(' ')
		}
	}
	b.Write(lines[len(lines)-1].text)
	return b.String()
}

func endsSentence(l *line) bool { return strings.ContainsAny(l.last.text, ".!?。！？") }

// runsOn reports whether a line ends only because the next word did not fit. prose says that its
// paragraph ends as a sentence does.
func (l *line) runsOn(next *line, widest float64, prose bool) bool {
	const shortest = 25 // bytes; a column that is any narrower holds no sentences
	text := string(l.text)
	word, _, _ := strings.Cut(string(next.text), " ")
	needed := raggedSpace * l.last.size
	if !isJapanese(word) {
		needed = float64(len(word)+2) * letterWidth * l.last.size
	}
	unfinished := prose || l.last.text == "," || strings.ContainsFunc(next.first.text, unicode.IsLower)
	return unfinished && !endsSentence(l) && widest-l.width() < needed && len(text) >= shortest &&
		!opener.Match(next.text) && !opener.MatchString(text) && !strings.Contains(text, " | ")
}
