package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file reads the changes that have no verb such as "moved": corrections, and forms with an old and a new date.

var (
	labelNoun = `(?: (?:appointment|booking|reservation|flight|departure|start|date|time|and|&|slot|schedule)|/time)*`
	oldLabel  = regexp.MustCompile(`^[^\pL\d]*(?:(?:old|previous|previously|original|originally|former|was|wrong|incorrect)` + labelNoun + ` ?[:|\t]|(?:変更前|誤|旧)(?:の?日[時程])?[：:】）)\s\x{3000}])`)
	newLabel  = regexp.MustCompile(`^[^\pL\d]*(?:(?:new|now|updated|revised|correct|corrected|rescheduled(?: to| for)?)` + labelNoun + ` ?[:|\t]|(?:変更後|正|新|新しい|振替)(?:の?日[時程]?)?[：:】）)\s\x{3000}])`)
	// corrects matches the words that take back an earlier date or time.
	corrects = regexp.MustCompile(`^correction\b|\b(?:i|we) meant\b(?: to (?:say|write))?|\bshould (?:have (?:said|been|read)|read|say)\b|\b(?:correct|right) (?:date|time) is\b|` +
		`\bmake (?:it|that)\b|正しくは|ではなく|の誤りで|の間違いで`)
	correctionWords = []string{"correct", "meant", "should ", "right ", "make ", "正しくは", "ではなく", "の誤り", "の間違い"}
)

// correction returns the change that sentence i makes, and whether it is a correction or the old half of one.
func (d *document) correction(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if len(s.marks) == 0 || i == 0 {
		return nil, false
	}
	text := d.lower[s.from:s.to]
	head := text[:min(len(text), longestLabel)]
	if strings.ContainsAny(head, ":|\t：】）) \u3000") && hasLabelWord(head) {
		if oldLabel.MatchString(head) && d.labelled(i, newLabel) != nil {
			return nil, true
		}
		if at := newLabel.FindStringIndex(head); at != nil {
			return d.corrected(i, span{s.from, s.from + at[1]}, d.labelled(i, oldLabel))
		}
	}
	if e, ok := d.arrow(i); ok {
		return []draft{e}, true
	}
	if !s.cues.any(cancelled|moved) && (len(s.mentions) > 0 || d.reply || d.revises()) && d.contrasts(s) {
		return d.corrected(i, span{s.from, s.from}, nil)
	}
	if !slices.ContainsFunc(correctionWords, func(word string) bool { return strings.Contains(text, word) }) || s.cues.any(cancelled|moved|unable) {
		return nil, false
	}
	at := corrects.FindStringIndex(text)
	if at == nil || hedge.MatchString(text[:at[0]]) && !strings.Contains(text, "i said") || hasSuffix(text, "?", "？") || hasPrefix(text[at[1]:], " to ") {
		return nil, false
	}
	if hasPrefix(text[at[0]:], "make") && !hasSuffix(d.lead(s, s.from+at[0]), "let's", "let’s", ",") && at[0] > 0 {
		return nil, false // "We can make it on Friday" corrects nothing.
	}
	return d.corrected(i, span{s.from + at[0], s.from + at[1]}, nil)
}

// arrow reads "20 March → 27 March" as a move, in a mail that speaks of a change. Elsewhere it is a journey or a period.
func (d *document) arrow(i int) (draft, bool) {
	s := &d.sentences[i]
	if len(s.mentions) != 2 {
		return draft{}, false
	}
	old, m := s.mentions[0], s.mentions[1]
	gap := d.text[old.To:max(old.To, m.From)]
	pointed := slices.ContainsFunc([]string{"→", "⇒", "->", "=>"}, func(sign string) bool { return strings.Contains(gap, sign) })
	if !pointed || !d.revises() && !strings.Contains(d.lower[:d.sentences[0].to], "change") || daysBetween(d.now, m.Day) < 0 {
		return draft{}, false
	}
	e := d.draft(i, m, d.timings(i, m)[0])
	e.Action, e.Was = event.Move, old.Start
	return e, true
}

// contrast matches the words that set a date against an earlier one: "on the 16th, not the 9th".
var contrast = regexp.MustCompile(`\binstead\b(?: of (?:the )?§|[^a-z]*(?:§|$| at| on|same time))|(?:\brather than|[,(–—§-] ?(?:and )?not) (?:on |at )?(?:the )?(?:§|\d)`)

// contrasts reports whether s states one date or time in place of another.
func (d *document) contrasts(s *sentence) bool {
	text := d.lower[s.from:s.to]
	if !strings.Contains(text, "instead") && !strings.Contains(text, "not ") && !strings.Contains(text, "rather than") {
		return false
	}
	masked, _ := d.masked(s)
	return contrast.MatchString(masked) && !hedge.MatchString(text) && !unsettled.MatchString(text) && !s.cues.any(unable|trade)
}

// hasLabelWord saves the search for a label in most lines.
func hasLabelWord(head string) bool {
	return hasPrefix(strings.TrimLeft(head, bullets+"【（("), "old", "prev", "orig", "former", "was", "wrong", "incorrect", "new", "now", "updated",
		"revised", "correct", "resched", "変更", "誤", "旧", "正", "新", "振替")
}

// labelled returns the nearest line to sentence i that has a label and a date or time.
func (d *document) labelled(i int, label *regexp.Regexp) *sentence {
	for _, j := range []int{i - 1, i + 1, i - 2, i + 2, i - 3, i + 3} {
		if j > 0 && j < len(d.sentences) && len(d.sentences[j].marks) > 0 && label.MatchString(d.lower[d.sentences[j].from:d.sentences[j].to]) {
			return &d.sentences[j]
		}
	}
	return nil
}

// corrected returns the new date or time in sentence i. words is what marks it as new, and old is the
// line with the old one, if there is one.
func (d *document) corrected(i int, words span, old *sentence) ([]draft, bool) {
	s := &d.sentences[i]
	isOld := func(m dates.Mention) bool { return d.isOld(s, spanOf(m.Period)) }
	var e draft
	if k := slices.IndexFunc(s.mentions, func(m dates.Mention) bool { return !isOld(m) }); k >= 0 {
		m := s.mentions[k]
		t := d.timings(i, m)[0]
		if p, ok := d.newTime(s, s.span, m.Day); ok && (!m.Start.HasTime || m.To <= words.from) {
			t = timing{p, i}
		}
		if daysBetween(d.now, m.Day) < 0 {
			return nil, false
		}
		if old != nil && t.sentence != i && d.sentences[t.sentence].from == old.from {
			t = timing{m.Period, i}
		}
		e = d.draft(i, m, t)
		e.Revises, e.EitherHalf = true, t.EitherHalf
		if j := slices.IndexFunc(s.mentions, isOld); j >= 0 && !s.mentions[j].WeekdayAlone {
			e.Was = s.mentions[j].Start
		}
	} else if retimed, ok := d.retimed(i, words); ok {
		e = retimed
		e.About = ""
		if !s.cues.any(noun) {
			e.Title, e.named = shorten(d.subject()), false
		}
		if name := d.topic(s, s.marks[0]); !e.named && name != "" && !isStock(name) && !aspect.MatchString(lowerASCII(name)) && !corrects.MatchString(lowerASCII(name)) {
			e.Title, e.named = shorten(name), true
		}
	} else {
		return nil, false
	}
	if old != nil && len(old.mentions) > 0 {
		e.Action, e.Was = event.Move, d.timings(d.index(old), old.mentions[0])[0].Start
	}
	if words.from == words.to {
		return []draft{e}, true
	}
	if !strings.ContainsAny(e.Title, " ") && strings.Contains(lowerASCII(d.text[words.from:words.to]), lowerASCII(e.Title)) ||
		words.from == s.from && s.line && d.name(s, s.span) == e.Title && len(s.marks) > 0 && s.marks[0].from-words.to < 4 {
		e.Title, e.named, e.kind = shorten(d.subject()), false, "" // The label is no name.
		if labelled := d.near(i, titleField); labelled != nil {
			e.Title, e.named = shorten(d.text[labelled.value:labelled.to]), true
		}
	}
	return []draft{e}, true
}

var (
	restored = regexp.MustCompile(` (?:is|are|has been) (?:back on|still on|reinstated|going ahead(?: after all| as planned))(?:[ ,]+(?:after all|as planned))?[.! ]*$|予定(?:通り|どおり)(?:に)?(?:実施|開催|行い)(?:し|いたし)?ます。?$`)
	heldAt   = regexp.MustCompile(` (?:will be|is being|is) (?:held |played )?(?:at|in) | will take place (?:at|in) `)
	newVenue = regexp.MustCompile(`change of (?:venue|location|room|place)|(?:venue|location|room|field) change|new (?:venue|location|room)`)
)

// withoutVerb returns the follow-up in a sentence that has no word such as "moved" or "cancelled": that an
// event is on after all, or where it is held in a mail about a change of venue.
func (d *document) withoutVerb(i int) (draft, bool) {
	s := &d.sentences[i]
	text, subject := d.lower[s.from:s.to], d.lower[:d.sentences[0].to]
	if i == 0 || len(s.times) > 0 || s.cues.any(moved|cancelled) {
		return draft{}, false
	}
	var at []int
	onAgain := slices.ContainsFunc([]string{"back on", "still on", "reinstated", "going ahead", "予定"}, func(word string) bool { return strings.Contains(text, word) })
	if onAgain {
		at = restored.FindStringIndex(text)
	} else if s.cues.any(happens|future) && (strings.Contains(subject, "change") || strings.Contains(subject, "new ")) && newVenue.MatchString(subject) {
		at = heldAt.FindStringIndex(text)
	}
	if at == nil || hedge.MatchString(text) || d.introduced(i) || len(s.mentions) > 0 && s.mentions[0].DayWritten && onAgain {
		return draft{}, false
	}
	e := d.adjustment(i, span{s.from + at[0], s.from + at[1]})
	if onAgain {
		e.Restores = true
		return e, e.About != "" || d.reply
	}
	e.Location = englishPlace("at " + d.text[s.from+at[1]:s.to])
	return e, e.Location != ""
}
