package rules

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// topic returns the X of "X is on Friday" and 「Xは金曜日です」, given where the date is.
func (d *document) topic(s *sentence, date span) string {
	const mostWords = 6
	lead := d.lead(s, date.from)
	if name := trimName(d.text[s.from : s.from+len(lead)]); hasSuffix(lead, ":", " -", " –", " —") && s.field == noField &&
		len(strings.Fields(name)) <= mostWords && !isStock(name) && !d.cues(span{s.from, date.from}).any(future|past|happens) {
		return name // "Plant swap: 9 May"
	}
	if rest, found := strings.CutPrefix(d.text[min(date.to, s.to):s.to], "は"); found && hasSuffix(rest, "です。", "となります。") {
		name := strings.TrimSuffix(strings.TrimSuffix(rest, "です。"), "となります。")
		if isJapanese(name) && !strings.ContainsAny(name, "、がを0123456789") {
			return name // 「20日は午前授業です。」
		}
	}
	for _, link := range []string{"、", " the", " on", " by", " from", " other", " every"} {
		lead = strings.TrimSuffix(lead, link)
	}
	for _, verb := range []string{" is", " are", " is due", " are due", " meets", " meet", " run", " will meet", " will run", " will be", " will be held", " starts", " begins", " runs", " takes place", " will take place", "は"} {
		if before, found := strings.CutSuffix(lead, verb); found && !hasSuffix(before, "年", "回", "月") {
			end := s.from + len(before)
			start := d.nameStart(s.from, end)
			for _, joint := range []string{" with the ", " with ", " at the "} { // "Storytime with the author"
				if strings.HasSuffix(d.lower[s.from:start], joint) && start < end {
					start = d.nameStart(s.from, start-len(joint))
				}
			}
			for _, part := range []string{"first day of ", "last day of "} {
				if strings.HasSuffix(d.lower[s.from:start], part) {
					start -= len(part)
				}
			}
			return strings.TrimSpace(d.text[start:end])
		}
	}
	return ""
}

// purpose matches the "jury service" of "report for jury service".
var purpose = regexp.MustCompile(`(?:(?:booked(?: in)?|down|scheduled|confirmed|report|registered|set|enrolled|§) for|(?:coming|come|you|invited|going|goes|go) to|[Cc]onfirming) (?:an? |the |your |his |her |its |their )?([\pL\d&'’ -]{3,40}?)(?: on| at| with| in| this| next|,)? ?(?:§|\.|$|with |at )`)

// bookedFor returns what s says that someone is booked for, if it does.
func (d *document) bookedFor(s *sentence) string {
	const mostMarks = 3
	if len(s.marks) > mostMarks || s.line && !s.cues.any(future|happens) {
		return ""
	}
	match := purpose.FindStringSubmatch(strings.Join(d.pieces(s, s.span), mark))
	if match == nil || functionWords[lowerASCII(strings.Fields(match[1] + " a")[0])] && !isUpper(match[1][0]) || isStock(match[1]) {
		return ""
	}
	return strings.TrimSpace(match[1])
}

// auxiliaries stand between a name and the verb that moves or cancels it.
var auxiliaries = set("is are was were has have had been be being will now also sadly unfortunately")

// writers are the words by which a sender speaks of themselves.
var writers = set("we i we've we’ve i've i’ve we're we’re i'm i’m")

// changed returns the X of "X has been cancelled" and 「Xは中止」, which need be no known kind of event.
func (d *document) changed(s *sentence) string {
	if !s.cues.any(moved | cancelled) {
		return ""
	}
	verb := d.firstHit(s.span, moved|cancelled)
	name := cmp.Or(d.japaneseTopic(s), d.actor(s, verb), d.object(s, verb), d.antecedent(s, verb))
	if hasSuffix(lowerASCII(name), "date", "time", "start", "sorry", "日", "時間", "日時", "日程", "今回") {
		return ""
	}
	return name
}

// object returns the X of "we have cancelled X".
func (d *document) object(s *sentence, verb span) string {
	if !slices.ContainsFunc(strings.Fields(d.lead(s, verb.from)), func(word string) bool { return writers[word] }) {
		return ""
	}
	rest := d.pieces(s, span{verb.to, s.to})
	if len(rest) == 0 || !hasPrefix(rest[0], " ") {
		return ""
	}
	return openingName(rest[0])
}

var (
	// openingClause matches a clause, with the words that bring up a topic and the mark that ends it.
	openingClause = regexp.MustCompile(`(?i)\s*((?:there(?:['’]s| is| will be) )?no |about |regarding |concerning |as for |re:? )?(.+?)([,:;—–]| - )`)
	// courtesies are the words of a clause that greets, regrets or gives a cause.
	courtesies = set(`sorry apologies afraid alas hi hello hey dear all everyone folks parents morning afternoon thanks yes ok okay well oh
		news update note notice important urgent fyi nb ps however therefore anyway luck worries given owing since after following
		rain weather forecast snow illness regrettably actually finally`)
)

// antecedent returns the X of "No X, it is cancelled" and "X: it has moved".
func (d *document) antecedent(s *sentence, verb span) string {
	before := strings.Join(d.pieces(s, span{s.from, verb.from}), "")
	for _, clause := range openingClause.FindAllStringSubmatch(before, -1) {
		opener, text, mark := clause[1], clause[2], clause[3]
		// A single word before a comma may just be the reader's name. Take it for an event's name only in a
		// cancellation, because a move of an unknown event would add a false one.
		if opener == "" && mark == "," && !s.cues.any(cancelled) {
			continue
		}
		words := strings.Fields(lowerASCII(text))
		if slices.ContainsFunc(words, func(word string) bool { return courtesies[word] || auxiliaries[word] }) {
			continue
		}
		if name := openingName(text); name != "" {
			return name
		}
	}
	return ""
}

// openingName returns the name that a text starts with, without its article.
func openingName(text string) string {
	var name []string
	for i, word := range strings.Fields(text) {
		bare := strings.TrimRight(word, separators)
		if lower := lowerASCII(bare); i == 0 && (lower == "the" || lower == "our" || lower == "your") {
			continue
		} else if functionWords[lower] || lower == "due" || lower == "because" {
			break
		}
		name = append(name, bare)
		if bare != word {
			break
		}
	}
	return strings.Join(name, " ")
}

// actor returns the name that stands before a verb.
func (d *document) actor(s *sentence, verb span) string {
	end := verb.from
	if len(s.marks) > 0 && s.marks[0].from < end && !d.opensWithMark(s) {
		end = s.marks[0].from
	}
	lead := strings.TrimSuffix(strings.TrimSuffix(d.lead(s, end), "は"), " on")
	for space := strings.LastIndexByte(lead, ' '); space >= 0 && auxiliaries[lead[space+1:]]; space = strings.LastIndexByte(lead, ' ') {
		lead = lead[:space]
	}
	end = s.from + len(lead)
	from := s.from
	for _, mark := range s.marks {
		if mark.from < end {
			from = min(mark.to, end)
		}
	}
	return strings.TrimSpace(d.text[d.nameStart(from, end):end])
}

// nounPhrase returns the name around the event noun within c that is nearest to a place.
func (d *document) nounPhrase(s *sentence, c, at span) string {
	best, distance := span{}, math.MaxInt
	hits := d.hitsIn(c)
	for k, h := range hits {
		if k+1 < len(hits) && hits[k+1].cue == venue && hits[k+1].from == h.to+1 && d.text[h.to] == ' ' {
			continue // A lecture theatre is no lecture.
		}
		gap := max(at.from-h.to, 2*(h.from-at.to), 0)
		if h.cue.any(vague) {
			gap += longestSentence // any better noun wins
		}
		if h.cue.any(noun) && (gap < distance || best.to > 0 && h.from-best.to <= 1) {
			best, distance = h.span, min(gap, distance)
		}
	}
	if best.to == 0 || hasSuffix(d.lower[:best.from], "組") { // 2年1組教室 is a room
		return ""
	}
	for _, mark := range s.marks {
		if mark.to <= best.from {
			c.from = max(c.from, mark.to)
		} else if mark.from >= best.to {
			c.to = min(c.to, mark.from)
		}
	}
	for _, ending := range []string{" day", " night", " week", " tea", " evening"} {
		if end := best.to + len(ending); end <= c.to && d.lower[best.to:end] == ending && wordEnd(d.lower, best.to+1) == end {
			best.to = end
		}
	}
	for best.to < c.to {
		r, size := utf8.DecodeRuneInString(d.text[best.to:])
		if !inJapaneseName(r) {
			break
		}
		best.to += size
	}
	return d.text[d.nameStart(c.from, best.from):best.to]
}

// nameStart returns where the name starts that goes on at text[end], but not before from.
func (d *document) nameStart(from, end int) int {
	const mostWords = 5
	start := end
	for start > from {
		r, size := utf8.DecodeLastRuneInString(d.text[from:start])
		if !inJapaneseName(r) {
			break
		}
		start -= size
	}
	if hasSuffix(d.text[:min(end+len("会"), len(d.text))], "会") && end-start <= len("大") { // もちつき大会
		start = from + len(strings.TrimRightFunc(d.text[from:start], func(r rune) bool {
			return unicode.Is(unicode.Hiragana, r) && !strings.ContainsRune("はがをにでのとへらてりすた", r)
		}))
	}
	if start < end || end < len(d.text) && d.text[end] >= utf8.RuneSelf {
		return start
	}
	for range mostWords {
		before := strings.TrimRight(d.lower[min(from, start):start], " ")
		word := before[strings.LastIndexByte(before, ' ')+1:]
		if word == "" || functionWords[strings.ReplaceAll(word, "’", "'")] || hasSuffix(word, "、", ",", ":", ";", "-", "—", "–", "*", "•", ".", ")") || word == "'s" || word == "’s" {
			break
		}
		start = from + len(before) - len(strings.TrimLeft(word, `"(`))
	}
	return start
}

func inJapaneseName(r rune) bool {
	return r == 'ー' || r >= '々' && unicode.In(r, unicode.Han, unicode.Katakana)
}
