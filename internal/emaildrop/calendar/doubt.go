package calendar

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// These notes flag a doubt on an entry. They are fixed texts, so that a forged mail cannot put its own
// words into another sender's entry.
const (
	forgedChange = "a mail that failed its sender's authentication would change this event, and was not believed"
	forgedEntry  = "the mail failed its sender's authentication, so it may be forged"
	lookAlike    = "the sender announced a like event for this time, and both are kept"
	mayBe        = "it may be "
	deleted      = "you deleted the event"
	newDate      = "this is a new date, but no event was found to move; look for the old one"
	unsureMove   = "this may be the new date of another event, and both are kept"

	secondInvitation = "several invitations have this title, time and place; they may be for different people"
)

// mostFlags bounds what a busy thread can add to an entry. The log has the rest.
const mostFlags = 10

// forged reports whether the mail may not be from its sender.
func (ed Editor) forged() bool { return ed.Mail.Unauthentic && !ed.Off.Has(control.SenderAuth) }

// flag leaves entries as they are, and adds a note for the reader. It does not record the mail's date
// or thread, so a doubtful mail cannot affect what later mails may do.
func (ed Editor) flag(note string, entries ...Entry) (Outcome, error) {
	for _, en := range entries {
		notes := &en.Flags
		if note == forgedChange {
			notes = &en.Remarks // A forger must not be able to make an event tentative.
		}
		if en.Cancelled || len(*notes) >= mostFlags || slices.Contains(*notes, note) {
			continue
		}
		*notes = append(slices.Clip(*notes), note)
		en.Modified = ed.Now
		en.Sequence++
		if err := ed.Store.Save(en); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{Verb: Flagged, Title: entries[0].Title, Start: entries[0].wall(), Zone: entries[0].zone(), Reason: note, Evidence: ed.evidence}, nil
}

// singleOut makes an entry of its own of the day of a series that a follow-up casts doubt on: the day
// that it names, or else the next one. The rest of the series then stays firm. Other entries are returned as they are.
func (ed Editor) singleOut(series Entry, e event.Event) (Entry, error) {
	// The user's own changes and later invitations apply to the series, so such a one is kept whole.
	if series.Repeat == "" || series.Cancelled || series.ByUser.Count > 0 || series.invited() || forGood.MatchString(e.Quote) {
		return series, nil
	}
	on, found := oldStart(e)
	const reach = 31 // days
	for n := 0; !found && n < reach; n++ {
		t := cmp.Or(ed.Mail.Date, ed.Now).In(series.zone()).AddDate(0, 0, n)
		on = dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day()}
		found = series.fallsOn(on) && (n > 0 || series.AllDay || series.on(on).In(series.zone()).After(t))
	}
	if !found {
		return series, nil
	}
	one := series
	one.Start = series.on(on).In(series.zone())
	one.End = one.Start.Add(series.End.Sub(series.Start))
	one.UID, one.Sequence, one.Repeat, one.Except = digest(series.UID, startKey(&one)), 0, "", nil
	if series.leavesOut(on) {
		// It has been singled out before, or else is off already.
		earlier, err := ed.Store.Find(one.From, one.UID)
		one.Cancelled = true
		return append(earlier, one)[0], err
	}
	series.Except = append(slices.Clip(series.Except), one.Start)
	series.Sequence++
	series.Modified = ed.Now
	return one, errors.Join(ed.Store.Save(series), ed.Store.Save(one, one.Keys()...))
}

// mayChange returns the note for an entry that a follow-up may have moved or cancelled.
func mayChange(e event.Event) string {
	const longest = 300
	change := "moved"
	if e.Action == event.Cancel {
		change = "cancelled"
	}
	return mayBe + change + "; a mail says “" + inert.Shorten(e.Quote, longest) + "”"
}

// sure reports whether a follow-up plainly says that this very entry is moved or off.
func (ed Editor) sure(e event.Event, en *Entry, c clue) bool {
	if ed.Off.Has(control.SureCancel) {
		return true
	}
	old, stated := oldStart(e)
	otherTime := old.HasTime && !en.AllDay && !old.In(cmp.Or(e.Zone, en.zone())).Equal(en.on(old).In(en.zone()))
	switch {
	case e.Doubtful:
		return false
	case c == byBooking && e.About == "":
		return true
	case e.Action == event.Move && e.About != "":
		return en.isCalled(e.About, stated)
	case e.Action == event.Move:
		// "The game dinner has moved" holds the word "game", and leaves the game where it is.
		own := telling(en.Title)
		return event.Shared(own, telling(e.Title)) < len(own) || e.Unnamed || rules.SameName(plainName(e.Title), plainName(en.Title), true)
	}
	return !otherTime && en.isCalled(e.About, stated)
}

var (
	// complement matches what follows the main noun of an English name.
	complement = regexp.MustCompile(`(?i) (?:at|for|from|in|of|on|to|with)(?: .*|$)`)
	// mainNoun matches the last word of a name, or its last two characters in Japanese.
	mainNoun = regexp.MustCompile(`(?:[\p{Han}\p{Katakana}ー]{1,2}|\p{Hiragana}{2}|[\p{Latin}]{2,})[^\pL]*$`)
	owner    = regexp.MustCompile(`\pL+['’]s\b`)
	several  = regexp.MustCompile(`(?i) and |[,&+/、・と]`)
	// idle matches words that do not help to tell one event from another.
	idle = regexp.MustCompile(`\b(?:this|scheduled|planned|upcoming|morning|afternoon|evening|following|below)\b|\b(?:matinee|performance|showing|screening|meeting|edition) of\b|下記|以下|(?:開催|実施)?(?:を|に)?予定(?:して|されて)?(?:いた|おりました)?|の(?:開催|実施)$|^[ごお]|[のに][ごお]?`)
)

// isCalled reports whether a name refers to the entry itself, and not to something related such as
// "the bus to the game". Unless dated says that the entry's day was given too, the entry must already
// hold every word of the name.
func (en *Entry) isCalled(name string, dated bool) bool {
	if a := flightNumber(name); a != "" && a == flightNumber(en.Title+" "+en.Quote) && strings.HasPrefix(name, "flight") {
		return true
	}
	for _, number := range en.Bookings {
		name = strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), strings.ToLower(number), " ")
	}
	name = standIns.ReplaceAllString(idle.ReplaceAllString(name, " "), " ")
	all := telling(name)
	if len(all) == 0 {
		return true
	}
	titles := en.Title
	if en.Unnamed {
		titles += " " + en.Quote
	}
	if !several.MatchString(en.Subject) {
		titles += " " + en.Subject
	}
	own := telling(owner.ReplaceAllString(titles, ""))
	known := telling(en.Title + " " + en.Subject + " " + en.Location + " " + en.Quote)
	main := telling(mainNoun.FindString(strings.TrimSpace(complement.ReplaceAllString(name, ""))))
	if event.Shared(main, own) < len(main) {
		return false
	}
	// When the day matches, "the soccer game" means the entry "game". But "the game at Oak Park" may be another event.
	title, added := telling(en.Title), telling(complement.FindString(name))
	fuller := dated && len(main) > 0 && event.Shared(title, all) == len(title) && event.Shared(added, known) == len(added)
	return fuller || event.Shared(all, known) == len(all)
}
