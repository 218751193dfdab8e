package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file reads the follow-ups that take more than one sentence.

var (
	// revision matches a subject or an opening which says that the mail replaces an earlier one.
	revision = regexp.MustCompile(`\b(?:correction|corrected|rescheduled|rebooked|moved|typo|wrong (?:date|day|time|week|month)|new (?:date|time|venue|location)|` +
		`(?:date|time|schedule|venue|location|room|flight) (?:has )?changed?|change (?:of|to|in) |(?:has|have) (?:been )?(?:changed|modified|amended|updated))|変更(?:の|を承|しました|いたしました|とな|にな|完了|[】\s]|$)|訂正|誤りが|延期の`)
	// negated matches the words which say that nothing has changed.
	negated = regexp.MustCompile(`\bno change|(?:\bnot|n['’]t|\bnever)(?: been)? (?:moved|changed|rescheduled)|変更(?:は|が)?(?:ありま|ございま|な[いし])`)
	// pointer matches a name that stands for the details which the mail gives elsewhere.
	pointer = regexp.MustCompile(`\b(?:below|following)\b|^(?:the |this |your )?(?:appointment|booking|reservation|event|session|visit)(?: \S*\d\S*| with .*)?$|下記|以下|^ご?予約$`)
	// replacement matches the words which show that a date in a cancellation is a new one.
	replacement = regexp.MustCompile(`\b(?:new|instead|next|rebooked|replacement|make-?up|other|remaining|still)\b|代わり|振替|次回|新た`)
)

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
	if below := d.cancelledBelow(found); below != nil {
		return below
	}
	if len(starts) == 1 && d.revises() {
		for k := range found {
			found[k].Revises = found[k].Action == event.Add
		}
	}
	if len(starts) == 0 && d.reply {
		found = append(found, d.acceptance()...)
	}
	return d.withHints(found)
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
		if revision.MatchString(text) && !hedge.MatchString(text) && !unsettled.MatchString(text) && !negated.MatchString(text) {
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

// cancelledBelow reads a mail that says "the appointment below is cancelled", and then gives it in the
// form of an announcement. It returns nil for any other mail.
func (d *document) cancelledBelow(found []draft) []draft {
	var said, details []draft
	for _, e := range found {
		switch {
		case e.Action == event.Cancel && e.Start == none && (e.subject || pointer.MatchString(e.About)):
			said = append(said, e)
		case e.Action == event.Add && !e.subject && e.Repeat == "":
			details = append(details, e)
		case !e.subject:
			return nil
		}
	}
	plain := slices.ContainsFunc(said, func(e draft) bool {
		return !e.Doubtful && (pointer.MatchString(e.About) || len(details) == 1 && SameName(e.About, lowerASCII(details[0].Title), true))
	})
	if !plain || len(details) != 1 || !d.sentences[details[0].dated].line || replacement.MatchString(d.lower[:d.sentences[details[0].dated].to]) {
		return nil
	}
	details[0].Action = event.Cancel
	return details
}
