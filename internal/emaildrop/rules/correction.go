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
	// revision matches a subject or an opening which says that the mail replaces an earlier one.
	revision = regexp.MustCompile(`\b(?:correction|corrected|rescheduled|rebooked|moved|typo|wrong (?:date|day|time)|new (?:date|time|venue|location)|` +
		`(?:date|time|schedule|venue|location|room|flight) (?:has )?changed?|change (?:of|to|in) |(?:has|have) (?:been )?(?:changed|modified|amended|updated))|変更(?:の|を承|しました|いたしました|とな|にな|完了|[】\s]|$)|訂正|誤りが|延期の`)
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

// hasLabelWord saves the search for a label in most lines.
func hasLabelWord(head string) bool {
	return hasPrefix(strings.TrimLeft(head, bullets+"【（(*"), "old", "prev", "orig", "former", "was", "wrong", "incorrect", "new", "now", "updated",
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
	} else {
		return nil, false
	}
	if old != nil && len(old.mentions) > 0 {
		e.Action, e.Was = event.Move, d.timings(d.index(old), old.mentions[0])[0].Start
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

// inContext marks the drafts with what the mail as a whole says of them.
func (d *document) inContext(found []draft) []draft {
	starts := map[dates.Stamp]bool{}
	for k := range found {
		e := &found[k]
		e.Unnamed = !e.named && e.kind == "" && (!e.subject || kindOf(e.Title) == "")
		if !e.subject {
			starts[e.Start] = true
		}
	}
	if len(starts) == 1 && d.revises() {
		for k := range found {
			found[k].Revises = found[k].Action == event.Add
		}
	}
	if len(starts) == 0 && d.reply {
		return append(found, d.acceptance()...)
	}
	return found
}

// revises reports whether the subject or the opening of the mail says that it replaces an earlier one.
func (d *document) revises() bool {
	const opening = 4 // sentences
	for i := range min(len(d.sentences), opening) {
		s := &d.sentences[i]
		text := d.lower[s.from:s.to]
		if i == 0 && d.reply || !s.cues.any(moved) && !slices.ContainsFunc(revisionWords, func(word string) bool { return strings.Contains(text, word) }) {
			continue
		}
		if revision.MatchString(text) && !hedge.MatchString(text) && !unsettled.MatchString(text) && !strings.Contains(text, "no change") {
			return true
		}
	}
	return false
}

var revisionWords = []string{"correct", "change", "typo", "wrong", "rebooked", "modified", "amended", "updated", "訂正", "誤り"}

// acceptance returns the date that a reply agrees to, as in "Sunday at 10 it is". It announces nothing by itself.
func (d *document) acceptance() []draft {
	for i := 1; i < len(d.sentences); i++ {
		s := &d.sentences[i]
		text := d.lower[s.from:s.to]
		if len(s.mentions) != 1 || s.cues.any(unable|cancelled) || !bargaining.cues(text).any(accepting) || hedge.MatchString(text) {
			continue
		}
		e := d.draft(i, s.mentions[0], d.timings(i, s.mentions[0])[0])
		e.Action, e.Accepts = event.Move, true
		return []draft{e}
	}
	return nil
}
