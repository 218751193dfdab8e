package calendar

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// This file deals with a change that fits no entry by any clue. If one of the sender's entries
// resembles it, leaving that one firm would be worse than asking, so both become tentative.

// byLikeness is the evidence of such a doubt, in the words of the log.
const byLikeness clue = "some of its words"

// resembling returns the one coming entry of the sender's that e has most words in common with.
// If sameDay is set, it must be on e's day.
func (ed Editor) resembling(e event.Event, sameDay bool) (match, error) {
	org := organisation(ed.Mail.From)
	keys := []string{dayKey(org, e.Start)}
	if !sameDay {
		keys = append(keys, senderKey(org))
	}
	found, err := ed.findAll(keys...)
	if err != nil || ed.forged() || ed.Mail.Forwards {
		return match{}, err
	}
	old, stated := oldStart(e)
	found = keep(found, func(en *Entry) bool {
		open := en.Repeat == "" && !en.Cancelled && !ed.over(en) && !ed.claimed[en.UID] && !ed.Mail.Date.Before(en.Sent)
		placed := (!sameDay || en.fallsOn(e.Start)) && (!stated || e.ByWeekday || en.fallsOn(old))
		placed = placed && (en.fallsOn(e.Start) || !rules.OtherKinds(en.Title, e.Title) && rules.NamesDuty(en.Title) == rules.NamesDuty(e.Title))
		return open && placed && ed.voice(en, false).who != "" && !ed.otherBooking(e, en) && likeness(en, e.Title+" "+e.Quote) > 0
	})
	found = best(found, func(en Entry) int { return count(en.fallsOn(e.Start)) })
	found = best(found, func(en Entry) int { return likeness(&en, e.Title+" "+e.Quote) })
	if len(found) != 1 {
		return match{}, nil
	}
	return match{entries: found, clue: byLikeness, voice: ed.voice(&found[0], false)}, nil
}

// likeness counts the words of an entry's name that a text has. In Japanese, it counts pairs of characters.
func likeness(en *Entry, text string) int {
	words := en.Title
	if en.Unnamed {
		words += " " + en.Quote
	}
	own := slices.DeleteFunc(telling(words), func(word string) bool { return !rules.Tells(word) || slices.Contains(ornaments, word) })
	n := event.Shared(own, telling(text))
	name := []rune(japaneseStandIns.Replace(plainName(en.Title)))
	for k := 1; k < len(name); k++ {
		n += count(isIdeograph(name[k-1]) && isIdeograph(name[k]) && strings.Contains(text, string(name[k-1:k+1])))
	}
	return n
}

// isIdeograph reports whether r is a katakana or a kanji.
func isIdeograph(r rune) bool { return r >= 'ァ' && r <= '\u9fff' }

// addOrDoubt adds an event whose mail speaks of a change, and casts doubt on the entry that it may replace.
func (ed Editor) addOrDoubt(e event.Event) (Outcome, error) {
	if day(e.Start) == (dates.Stamp{}) || e.Repeat != "" || e.Offered || further.MatchString(e.Quote) && e.Action == event.Add {
		return ed.add(e)
	}
	m, err := ed.resembling(e, e.Action == event.Add && !e.Revises && !ed.lone)
	if err != nil {
		return Outcome{}, err
	}
	if len(m.entries) == 0 {
		return ed.add(e)
	}
	en := &m.entries[0]
	stays := en.fallsOn(e.Start) && (!e.Start.HasTime || en.AllDay || en.on(e.Start) == e.Start)
	if stays && (e.Start.HasTime || e.Location == "" || e.Location == en.Location) || rules.ForOthers(en.event(), e) && !stays {
		return ed.add(e)
	}
	if e.Unnamed {
		e.Title = en.Title
	}
	ed.evidence = m.evidence()
	e.Flags = slices.DeleteFunc(slices.Clone(e.Flags), func(flag string) bool { return flag == newDate })
	e.Action, e.Doubtful = event.Move, stays // With only a new place, there is nothing to add.
	return ed.doubt(m.entries, e)
}

// cancelLoosely casts doubt on the entry that a cancellation resembles, on the day that it names.
func (ed Editor) cancelLoosely(e event.Event) (Outcome, error) {
	m, err := ed.resembling(e, true)
	if err != nil {
		return Outcome{}, err
	}
	if len(m.entries) == 0 {
		return ignore(e, "its sender has no such event to cancel")
	}
	ed.evidence = m.evidence()
	return ed.doubt(m.entries, e)
}

// doubtDayOfSeries flags one day of a series, if all that a later mail says is another time for it.
func (ed Editor) doubtDayOfSeries(neighbours []Entry, en *Entry, e event.Event) error {
	if !ed.lone || en.AllDay || en.Repeat != "" || e.Offered || e.UID != "" || ed.forged() || further.MatchString(strings.ReplaceAll(strings.ToLower(e.Quote), "next ", "")) {
		return nil
	}
	series := keep(neighbours, func(old *Entry) bool {
		return old.Repeat != "" && !old.AllDay && !old.startsLike(en) && ed.mayBeOne(old, en) && ed.voice(old, false).sure && ed.Mail.Date.After(old.Sent)
	})
	if len(series) != 1 {
		return nil
	}
	e.Action, e.Was, e.Doubtful = event.Move, day(e.Start), true
	_, err := ed.doubt(series, e)
	return err
}
