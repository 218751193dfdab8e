package rules

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file weighs each event against the rest of its mail.

// passing is the flag of a day that the mail mentions, with no sign that the reader has a part in it.
const passing = "the mail gives this day, but nothing to attend or do on it"

// inSetting returns e with the subject before its title, if that says too little alone, as "Ceremony"
// or "Biology" does. all are the events of the mail.
func (d *document) inSetting(e draft, all []draft) draft {
	const mostWords, mostLetters, mostEvents = 5, 14, 12
	if e.Action != event.Add || e.due || e.leg || !e.named || e.subject || len(all) > mostEvents {
		return e
	}
	s, subject := &d.sentences[e.dated], unwrapped(d.subject())
	nounless := kindOf(e.Title) == "" && !isStock(e.Title) && d.closure(s, s.span) == "" && !hasSuffix(lowerASCII(e.Title), "day", "week", "night")
	if nounless && !s.line && !e.Start.HasTime && e.End == none && e.Repeat == "" && !s.cues.any(noun) && len(all) > 1 && !turning.MatchString(lowerASCII(e.Title)) && startsSomething(d.lower[s.from:s.to]) {
		e.Flags = append(slices.Clip(e.Flags), passing)
		return e
	}
	short := len(strings.Fields(subject)) <= mostWords && (!isJapanese(subject) || utf8.RuneCountInString(subject) <= mostLetters)
	if !short || isStock(subject) || kindOf(subject) == "" || hasAny(subject, " and ", "&", ",", "、", "・") || event.Shared(singular(subject), singular(e.Title)) > 0 {
		return e
	}
	// The subject may be about another of the mail's events.
	elsewhere := slices.ContainsFunc(all, func(o draft) bool {
		return !o.due && o.Start.Date() != e.Start.Date() && event.Shared(singular(subject), singular(o.Title)) > 0
	})
	oneDay := !slices.ContainsFunc(all, func(o draft) bool { return !o.due && o.Start.Date() != e.Start.Date() })
	part := oneDay && stages.cues(lowerASCII(e.Title)) != 0 && len(strings.Fields(e.Title)) == 1
	if part || nounless && !elsewhere && d.sentences[e.timed].line {
		e.Title = shorten(subject + ": " + e.Title)
	}
	return e
}

// stages are the nouns for one part of a larger event.
var stages = newLexicon(map[cue]string{1: `ceremony reception 開会式 閉会式`})

// startsSomething reports whether a sentence only says that a state of affairs begins or ends.
func startsSomething(lower string) bool {
	return hasAny(lower, " starts on ", " begins on ", " start on ", " begin on ", "満了", "期限")
}
