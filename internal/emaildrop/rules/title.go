package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// longestTitle is in characters.
const longestTitle = 80

// title names the event whose date is at date in sentence i, and reports whether
// the name is its own and not the mail's.
func (d *document) title(i int, date span, t timing) (title string, named bool) {
	s, timed := &d.sentences[i], &d.sentences[t.sentence]
	own := d.name(timed, spanOf(t.Period))
	if own == "" || t.sentence == 0 || s.line && t.sentence != i && everyOne.MatchString(d.lower[timed.from:timed.to]) {
		own = d.name(s, date)
	}
	if own == "" && i > 0 {
		own = d.changed(s)
	}
	if labelled := d.near(i, titleField); labelled != nil && !timed.line {
		own = d.text[labelled.value:labelled.to]
	} else if labelled != nil && (own == "" || isVague(own) || isStock(own)) {
		return shorten(d.text[labelled.value:labelled.to]), false
	}
	if label := d.topic(s, date); !s.line && label != "" && hasSuffix(d.lead(s, date.from), ":") {
		own = label
	}
	if h := d.cardHeading(i); h != "" && !isGroup(own) && (own == "" || isStock(own) || kindOf(own) == "" && d.opensWithMark(s) && t.sentence == i) {
		return shorten(h), true
	}
	if isGroup(own) {
		return shorten(d.inSeries(i, own)), true
	}
	if (own == "" || hasSuffix(own, "開始") || isVague(own)) && !s.line && i > 0 {
		own = cmp.Or(d.japaneseTopic(s), own)
	}
	if own != "" && !isVague(own) && i > 0 {
		return shorten(own), true
	}
	fits := func(name string) bool { return name != "" && strings.Contains(lowerASCII(name), lowerASCII(own)) }
	if h := d.heading(i); fits(trimName(d.text[h.from:h.to])) {
		return shorten(trimName(d.text[h.from:h.to])), true
	}
	if topic := d.topic(s, date); (own == "" || placeholders[lowerASCII(own)] && !strings.Contains(d.lead(s, date.from), lowerASCII(own))) && topic != "" && !isVague(topic) && i > 0 {
		return shorten(topic), true
	}
	if own == "" && (isStock(d.subject()) || !d.sentences[0].cues.any(noun)) {
		if name := cmp.Or(d.bookedFor(s), d.namedAbove(i)); name != "" {
			return shorten(name), false
		}
	}
	subject := cmp.Or(d.subject(), own, d.quote(i))
	if own != "" && !fits(subject) && (!d.sentences[0].cues.any(noun) || !placeholders[lowerASCII(own)]) {
		return shorten(own), false
	}
	return shorten(subject), false
}

// group matches a name that says only who comes, such as "Year 3" or "PK-1st".
var group = regexp.MustCompile(`^(?i:(?:grades?|years?|ages?|group|p?k|pre-k|\d+(?:st|nd|rd|th|年生?)?|and)[-–&,~〜・ ]*)+$`)

// isGroup reports whether a name says only who comes, whom they play, or which of a series it is.
func isGroup(name string) bool {
	return hasPrefix(name, "v ", "v. ") || name != "" && (group.MatchString(name) || numbered.MatchString(name))
}

// placeholders are the nouns by which a mail refers to the event in its subject.
var placeholders = set("check-in check-out meeting event session sessions appointment call booking reservation visit class classes course 予約 会議 行事 イベント")

// name returns what s calls the event whose date or time is at a place, if anything.
func (d *document) name(s *sentence, at span) string {
	const mostWords, mostWithVerb = 10, 3
	if s.field != noField {
		return ""
	}
	if cell := d.cell(s, titleField); cell != "" {
		return cell
	}
	c := d.clause(s, at)
	if s.line && !s.cues.any(future|moved|cancelled) {
		rest := d.remainder(s, c)
		if strings.Contains(rest, ")") && !strings.Contains(rest, "(") { // The time is in brackets, and the name is before them.
			rest = d.remainder(s, s.span)
		}
		if isTimeLabel(rest) {
			return ""
		}
		if words := len(strings.Fields(rest)); words > 0 && (words <= mostWithVerb || words <= mostWords && !s.cues.any(happens)) && !isFiller(rest) && !isVenue(rest) && !hasPrefix(rest, "に", "で", "から", "より") {
			return rest
		}
	}
	whole := s.span
	if comma := s.from + strings.IndexByte(d.lower[s.from:s.to], ','); s.from <= comma && comma < at.from && d.inCause(s, comma) {
		whole.from, c.from = comma, max(c.from, comma) // The reason for an event is not its name.
	}
	return cmp.Or(d.nounPhrase(s, c, at), d.nounPhrase(s, whole, at))
}

// opensWithMark reports whether s starts on a date or a time, as a timetable's lines do.
func (d *document) opensWithMark(s *sentence) bool {
	return len(s.marks) > 0 && strings.Trim(d.lead(s, s.marks[0].from), bullets) == ""
}

// isVenue reports whether a name ends on a kind of place and holds no event.
func isVenue(name string) bool {
	if hasSuffix(name, "組教室", "各教室", "会議室", "体育館", "ホール", "校庭", "園庭") && !strings.ContainsAny(name, " 　") {
		return true
	}
	hits := findHits(lowerASCII(name))
	return len(hits) > 0 && hits[len(hits)-1].to == len(name) && !slices.ContainsFunc(hits, func(h hit) bool { return !h.cue.any(venue) })
}

// isFiller reports whether a name has nothing but function words.
func isFiller(name string) bool {
	return !slices.ContainsFunc(strings.Fields(lowerASCII(name)), func(word string) bool { return !functionWords[word] })
}

// pieces returns the stretches of c between the dates and times of s.
func (d *document) pieces(s *sentence, c span) []string {
	var found []string
	for _, mark := range append(slices.Clip(s.marks), span{c.to, c.to}) {
		if end := min(mark.from, c.to); end > c.from {
			found = append(found, d.text[c.from:end])
		}
		c.from = max(c.from, mark.to)
	}
	return found
}

// remainder returns the first words of c that are no date or time.
func (d *document) remainder(s *sentence, c span) string {
	for _, piece := range d.pieces(s, c) {
		for cell := range strings.SplitSeq(piece, "|") {
			cell = trimName(cell)
			if strings.IndexFunc(cell, unicode.IsLetter) >= 0 && !hasPrefix(cell, "(", "（") {
				return closed(cell)
			}
		}
	}
	return ""
}

// closed cuts a name at a bracket that a date or a time has left open.
func closed(name string) string {
	if at := strings.LastIndexAny(name, "(（"); at > 0 && !strings.ContainsAny(name[at:], ")）") {
		return trimName(name[:at])
	}
	return name
}

var danglers = set("on at from is are for in and the of by to every this")

// trimName drops the bullets, numbers, separators and dangling words around a name.
func trimName(name string) string {
	if rest := strings.TrimLeft(name, "0123456789０１２３４５６７８９"); hasPrefix(rest, ". ", ") ", "\u3000", "．") {
		name = rest
	}
	words := strings.Fields(strings.TrimLeft(strings.TrimRight(name, separators+"(（．"), separators+")）．"))
	for len(words) > 0 && danglers[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	return strings.TrimRight(strings.Join(words, " "), separators)
}

// isVague reports whether a name is one word that could be any event's.
func isVague(name string) bool {
	name = strings.TrimLeft(name, "0123456789 ")
	hits := findHits(lowerASCII(name))
	return len(hits) == 1 && hits[0].cue.any(vague) && hits[0].to-hits[0].from == len(name) || fields[lowerASCII(name)] != noField
}

// subject returns the subject without its dates and stock endings.
func (d *document) subject() string {
	s, best := &d.sentences[0], ""
	for _, piece := range d.pieces(s, s.span) {
		piece = trimName(strings.TrimPrefix(strings.TrimPrefix(piece, "'s"), "’s"))
		if len(piece) > len(best) {
			best = piece
		}
	}
	if isFiller(best) {
		best = d.quote(0)
	}
	for _, ending := range []string{"のお知らせ", "のご案内", "について", "の件"} {
		best = strings.TrimSuffix(best, ending)
	}
	return best
}

func shorten(name string) string {
	name = squeeze(name)
	if runes := []rune(name); len(runes) > longestTitle {
		return strings.TrimSpace(string(runes[:longestTitle]))
	}
	return name
}
