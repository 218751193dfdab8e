package rules

import (
	"regexp"
	"slices"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file reads warnings, such as "We may have to postpone the fair". They only ever flag an event.

const (
	// doubtWords leave open whether the verb after them will come true.
	doubtWords = `may|might|could|possibl[ey]|probably|likely|perhaps|maybe|consider(?:ing|ed)?|thinking (?:of|about)|looking (?:at|into)|` +
		`(?:risk|chance|possibility|danger|talk) of|(?:whether|(?:risk|chance|possibility|possible|likely) that)(?: \S+){0,8}?`
	// linkWords may stand between a doubt or a speaker and its verb.
	linkWords = `(?:['’](?:ll|re|m|ve))?(?: (?:well|also|still|now|yet|just|unfortunately|sadly|we|i|it|are|am|will|shall|must|be|being|get|` +
		`have|having|need|needs|going|forced|decide|decided|to|a))* `
	// putOffVerbs speak of nothing but an event's date. The other moveVerbs have wider meanings.
	putOffVerbs = `postpon(?:e|ed|ing|ement)|reschedul(?:e|ed|ing)|rearrang(?:e|ed|ing)`
	moveVerbs   = putOffVerbs + `|mov(?:e|ed|ing)|delay(?:ed|ing)?|defer(?:red|ring)?|shift(?:ed|ing)?|push(?:ed|ing)?|(?:bring|bringing|brought)(?: \S+){0,4} forward|` +
		`put(?:ting)?(?: \S+){0,4} (?:off|back)|chang(?:e|ing) (?:of |the )(?:date|day|time)|cancel|call(?: \S+){0,4} off|` +
		`(?:start|begin) (?:late|later|early|earlier)`
)

var (
	doubtedMove = regexp.MustCompile(`\b(?:` + doubtWords + `)` + linkWords + `(` + moveVerbs + `)\b`)
	doubtedDate = regexp.MustCompile(`\bthe (?:date|day|time) (?:of|for) .*\b(?:` + doubtWords + `)` + linkWords + `(changed?)\b`)
	askedMove   = regexp.MustCompile(`\b(` + putOffVerbs + `|moved|moving|delayed)\b.*\?`)
	plannedMove = regexp.MustCompile(`\b(?:we|i)` + linkWords + `(` + putOffVerbs + `)\b`)
	// readersChoice matches the end of the words before a change that the reader is free to make.
	readersChoice = regexp.MustCompile(`\byou(?: \S+){0,4}$|^\W*(?:need|want) to$`)
	moveStems     = []string{"postpon", "reschedul", "rearrang", "mov", "delay", "defer", "shift", "push", "forward", " off", " back", "chang", "cancel", " late", " earl"}
)

// warning returns the events that sentence i says may move, and whether it is such a warning.
func (d *document) warning(i int) ([]draft, bool) {
	s := &d.sentences[i]
	verb, ok := d.warnedOf(s)
	if !ok || readersChoice.MatchString(d.lead(s, verb.from)) || d.statesRule(s, verb) || s.cues.any(trade) && !s.cues.any(noun) {
		return nil, false
	}
	if d.namesNewDate(s, verb) {
		e, ok := d.move(i, verb)
		e.Doubtful, e.Announces = true, true
		return []draft{e}, ok
	}
	var found []draft
	for _, m := range s.mentions {
		for _, e := range d.dated(i, m) {
			e.Action, e.Was, e.Doubtful, e.Announces = event.Move, e.Start, true, true
			found = append(found, e)
		}
	}
	if found != nil {
		return found, true
	}
	isAboutEvent := s.cues.any(noun) || hasSuffix(d.lead(s, verb.from), "it may be", "it might be") || hasPrefix(d.lower[verb.to:s.to], " it")
	e := d.adjustment(i, verb)
	e.Doubtful = true
	return []draft{e}, isAboutEvent
}

// warnedOf returns the verb of a move that s doubts, asks about, or announces with no new date.
func (d *document) warnedOf(s *sentence) (span, bool) {
	text := d.lower[s.from:s.to]
	if s.cues.any(cancelled) || !hasAny(text, moveStems...) {
		return span{}, false
	}
	for _, pattern := range []*regexp.Regexp{doubtedMove, doubtedDate, askedMove, plannedMove} {
		at := pattern.FindStringSubmatchIndex(text)
		if at == nil || slices.ContainsFunc(s.mentions, func(m dates.Mention) bool { return m.From <= s.from+at[0] && s.from+at[0] < m.To }) {
			continue // In "the fair on 3 May moved", May is a month.
		}
		verb := span{s.from + at[2], s.from + at[3]}
		// Other rules read a question or a statement that gives the new date or time.
		isUnread := !d.namesNewDate(s, verb) && len(s.times) == 0 && (pattern == askedMove || !s.cues.any(moved))
		return verb, pattern == doubtedMove || pattern == doubtedDate || isUnread
	}
	return span{}, false
}

// namesNewDate reports whether s gives a date to which the verb moves something.
func (d *document) namesNewDate(s *sentence, verb span) bool {
	return slices.ContainsFunc(s.mentions, func(m dates.Mention) bool {
		return m.From >= verb.to && (hasSuffix(d.lead(s, m.From), " to", " until", " for", " from") || hasPrefix(d.lower[m.From:], "from ", "until "))
	})
}
