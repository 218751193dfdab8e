package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// This file names the events that no known noun names, from the shape of their sentence.

// numbered matches a name that only counts, such as "Rd 3" or 「2回目」.
var numbered = regexp.MustCompile(`^(?i:(?:` + counters + `)\.? ?#?\d+|第?\d+(?:回目?|日目|戦|節))$`)

// counters are the words that a serial number follows.
const counters = `round|rd|week|wk|game|match|session|lesson|class|day|part|module|dose|visit|heat|leg`

// inSeries returns the title of a line that has only a group or a number for a name. It takes the rest
// from the heading of its list, and from whom the line says that they play.
func (d *document) inSeries(i int, own string) string {
	s := &d.sentences[i]
	for _, piece := range d.pieces(s, s.span) {
		if name := trimName(piece); name != own && hasPrefix(name, "v ", "v. ", "vs ", "vs. ") {
			own += " " + name
		}
	}
	h := d.heading(i)
	for top := i; h.to == 0 && top > 1 && i-top < mostInDay && d.sentences[top-1].line && len(d.sentences[top-1].mentions) > 0; top-- {
		h = d.heading(top - 1)
	}
	if d.cues(h).any(cancelled) || strings.Contains(d.lower[h.from:h.to], "no ") {
		h = span{} // It is a gap in the list.
	}
	return cmp.Or(trimName(d.text[h.from:h.to]), d.subject()) + ": " + own
}

// japaneseSubject matches the X of 「20日に予定していたXは」, in a text with a mark for each date.
var japaneseSubject = regexp.MustCompile(`(?:^|[、§])(?:に?(?:開催|実施)?を?予定(?:して|されて)(?:いた|おりました|いました)|に?予定の|の)?([^、§はがをに]{2,14})(?:は|につきましては|については)`)

// japaneseTopic returns what a Japanese sentence is about, if it says so with は.
func (d *document) japaneseTopic(s *sentence) string {
	if !strings.Contains(d.text[s.from:s.to], "は") {
		return ""
	}
	for _, match := range japaneseSubject.FindAllStringSubmatch(strings.Join(d.pieces(s, s.span), mark), -1) {
		name := strings.TrimLeft(match[1], bullets)
		if !isStock(name) && strings.TrimSpace(aspect.ReplaceAllString(name, "")) != "" && !hasSuffix(name, "で", "て", "と", "回", "年", "月", "週", "日", "度", "方", "場合", "時", "際") {
			return name
		}
	}
	return ""
}

// gist returns the words of a sentence besides its dates, such as the "pick Mum up from the station" of
// "Could you pick Mum up from the station on Sunday at 2?". It is empty if they say nothing in particular.
func (d *document) gist(s *sentence) string {
	const mostWords, mostLetters = 9, 24
	best, main := "", s.span
	if comma := s.from + strings.IndexByte(d.lower[s.from:s.to], ','); comma >= s.from && d.inCause(s, comma) {
		main.from = comma
	}
	for _, piece := range d.pieces(s, main) {
		if isJapanese(piece) {
			piece = strings.TrimLeft(piece, "にはでの、からより")
			piece = string([]rune(piece)[:min(len([]rune(piece)), mostLetters)])
		}
		words := strings.Fields(trimName(piece))
		for len(words) > 0 && isEmptyWord(words[0]) {
			words = words[1:]
		}
		words = words[:min(len(words), mostWords)]
		for len(words) > 0 && isEmptyWord(words[len(words)-1]) {
			words = words[:len(words)-1]
		}
		if name := trimName(strings.Join(words, " ")); len(name) > len(best) && !strings.Contains(best, " ") {
			best = name
		}
	}
	if len(strings.Fields(best)) < 2 && (!strings.ContainsAny(best, "をが") || !isJapanese(best)) || isStock(best) {
		return ""
	}
	return best
}

// isEmptyWord reports whether a word could stand in a sentence about any event.
func isEmptyWord(word string) bool {
	word = strings.ReplaceAll(lowerASCII(strings.Trim(word, separators)), "’", "'")
	if isJapanese(word) {
		return false
	}
	return functionWords[word] || requests[word] || courtesies[word] || word == "you're" ||
		slices.ContainsFunc(findHits(word), func(h hit) bool { return h.cue.any(happens | future) })
}

// Tells reports whether an English word in lower case can help to tell one event from another.
func Tells(word string) bool {
	return len(word) > 2 && isLower(word[0]) && !functionWords[word] && !functionWords[word+"s"] && !isCalendarName(word) && !duties.cues(word).any(lastDay|task)
}

// isTimeLabel reports whether a name is only the label of a time, such as 「受付時間」.
func isTimeLabel(name string) bool {
	return hasSuffix(name, "時間", "時刻") && len(name) <= len("チェックイン時間") || timeLabels[lowerASCII(name)]
}

var timeLabels = set("arrival_time check-in_time report_time meeting_time your_slot time_slot arrival_window")

// sectionHeading returns the short line that stands alone, right above the paragraph that sentence i opens.
func (d *document) sectionHeading(i int) string {
	const mostWords = 4
	if i < 2 || d.sentences[i].line {
		return ""
	}
	above, name := &d.sentences[i-1], d.quote(i-1)
	if !above.line || above.field != noField || len(above.marks) > 0 || len(strings.Fields(name)) > mostWords || isCourtesy(lowerASCII(name)) || hasSuffix(name, ",", "へ") || isStock(name) {
		return ""
	}
	return trimName(name)
}

// seriesKind returns the "seminars" of a subject such as "Research seminars, autumn term", which says
// what each line of a list is.
func (d *document) seriesKind() string {
	s := &d.sentences[0]
	for _, h := range d.hitsIn(s.span) {
		word := d.lower[h.from:h.to]
		if one, plural := strings.CutSuffix(word, "s"); plural && h.cue.any(noun) && kindOf(one) != "" && daysOff.cues(word) == 0 && !hasAny(d.lower[:s.to], " and ", "&", "holiday") {
			return d.text[d.nameStart(0, h.from):h.to]
		}
	}
	return ""
}
