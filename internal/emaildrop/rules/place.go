package rules

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// place returns where the event of sentence i at time t is, if the mail says.
func (d *document) place(i int, t timing) string {
	s, timed := &d.sentences[i], &d.sentences[t.sentence]
	if cell := d.cell(timed, placeField); cell != "" {
		return shorten(cell)
	}
	if labelled := d.near(i, placeField); labelled != nil {
		return shorten(d.text[labelled.value:labelled.to])
	}
	pieces := d.pieces(timed, d.clause(timed, spanOf(t.Period)))
	if len(s.mentions) == 1 && len(s.times) <= 1 {
		pieces = append(pieces, d.pieces(s, s.span)...)
	}
	for _, piece := range pieces {
		if name := cmp.Or(englishPlace(piece), japanesePlace(piece)); name != "" {
			return shorten(name)
		}
	}
	if next := max(i, t.sentence) + 1; next < len(d.sentences) && timed.line {
		below := &d.sentences[next]
		if below.line && below.paragraph == timed.paragraph && below.field == noField && len(below.marks) == 0 && below.cues.any(venue) && !below.cues.any(future) {
			return shorten(d.quote(next))
		}
	}
	return ""
}

// cell returns the cell of row s in the column of a field, if its table has one.
func (d *document) cell(s *sentence, f field) string {
	if s.header == 0 || !d.headsTable(s.header) {
		return ""
	}
	header := &d.sentences[s.header]
	cells := strings.Split(d.text[s.from:s.to], " | ")
	for k, name := range strings.Split(d.lower[header.from:header.to], " | ") {
		if fields[strings.TrimSpace(name)] == f && k < len(cells) {
			return strings.TrimSpace(cells[k])
		}
	}
	return ""
}

// englishPlace returns the name after "in" or "at" that has capitals or ends on a kind of place.
func englishPlace(text string) string {
	const mostWords = 6
	words := strings.Fields(text)
	for i, word := range words {
		if word != "in" && word != "at" && word != "on" {
			continue
		}
		rest := words[i+1:]
		if len(rest) > 0 && (rest[0] == "the" || rest[0] == "our") {
			rest = rest[1:]
		}
		if n := placeLength(rest[:min(len(rest), mostWords)], word != "on"); n > 0 {
			return strings.TrimRight(strings.Join(rest[:n], " "), separators+")")
		}
	}
	return ""
}

// placeLength returns how many of the words name a place. Capitals suffice if proper is set.
func placeLength(words []string, proper bool) int {
	n := 0
	for i, word := range words {
		bare := lowerASCII(strings.TrimRight(word, separators+")"))
		if bare == "" || functionWords[bare] || isCalendarName(bare) {
			break
		}
		proper = proper && (isUpper(word[0]) || isDigit(word[0]) && i > 0)
		hits := findHits(bare)
		if proper || len(hits) == 1 && hits[0].cue.any(venue) || n == i && n > 0 && isDigit(word[0]) {
			n = i + 1
		}
		if len(bare) < len(word) && !abbreviations[bare] {
			break
		}
	}
	return n
}

var monthNames = set("january february march april may june july august september october november december")

func isCalendarName(word string) bool { return monthNames[word] || len(weekdaysIn(word)) > 0 }

// japanesePlace returns the name before にて, or before で or に集合 if it ends on a kind of place.
func japanesePlace(text string) string {
	for _, particle := range []string{"にて", "において", "に集合", "で"} {
		before, _, found := strings.Cut(text, particle)
		if !found {
			continue
		}
		name := before[len(strings.TrimRightFunc(before, func(r rune) bool {
			return inJapaneseName(r) || r < utf8.RuneSelf && (isDigit(byte(r)) || isUpper(byte(r))) || '０' <= r && r <= '９'
		})):]
		if !hasPrefix(name, "休") && hasSuffix(name, "室", "館", "場", "園", "校", "庭", "所", "店", "駅", "前", "堂", "院", "社", "寺", "ホール", "センター", "グラウンド", "ホテル") {
			return name
		}
	}
	return ""
}
