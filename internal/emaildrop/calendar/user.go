package calendar

import (
	"iter"
	"slices"
	"strings"
	"time"
)

// UserChanges are what the user did to an entry. They lie over the entry's other fields, which go on
// saying what the mails said. So a reminder still finds its event, and no mail can undo a change.
type UserChanges struct {
	Count    int       `json:",omitzero"` // how often the user changed the entry
	Modified time.Time `json:",omitzero"`

	Deleted   bool     `json:",omitzero"`
	Settled   []string `json:",omitzero"` // the flags that the user has accepted
	Tentative bool     `json:",omitzero"`

	// A nil field was left alone.
	Cancelled                            *bool   `json:",omitzero"`
	Title, Location, Description, Repeat *string `json:",omitzero"`
	Time                                 *Span   `json:",omitzero"`

	Length  time.Duration   `json:",omitzero"` // set instead of Time if only the end was changed
	Skipped map[string]bool `json:",omitzero"` // days of a repeat that were taken out (true) or put back
	Days    []OwnDay        `json:",omitzero"`

	// What the mails said when the user changed the time, the place or the repeat. A difference shows a later change.
	MailStart    time.Time `json:",omitzero"`
	MailLocation string    `json:",omitzero"`
	MailRepeat   string    `json:",omitzero"`
}

// A Span is when an event is. Its fields are as in [Entry].
type Span struct {
	AllDay        bool `json:",omitzero"`
	Start, End    time.Time
	Zone, EndZone string `json:",omitzero"`
}

// An OwnDay is one day of a repeat that the user changed in a calendar app.
type OwnDay struct {
	Day             string // the day that it replaces, such as 20270405
	Title, Location string
	Time            Span
	Cancelled       bool `json:",omitzero"`
}

const (
	flagPrefix   = "Check: "
	ownTentative = "you marked it as tentative"
)

// Shown returns the entry as the user sees it, with their changes applied.
func (en Entry) Shown() Entry {
	u := en.ByUser
	if u.Count == 0 {
		return en
	}
	shown := en
	shown.Sequence += u.Count
	if u.Modified.After(en.Modified) {
		shown.Modified = u.Modified
	}
	overlay(&shown.Cancelled, u.Cancelled)
	overlay(&shown.Title, u.Title)
	overlay(&shown.Location, u.Location)
	overlay(&shown.Repeat, u.Repeat)
	if u.Time != nil {
		shown.setSpan(*u.Time)
	} else if u.Length > 0 && (!en.AllDay || u.Length%(24*time.Hour) == 0) {
		shown.End = en.Start.Add(u.Length)
	}
	shown.Except = shown.startsOn(en.skippedDays())
	shown.Flags = slices.DeleteFunc(slices.Concat(en.Flags, en.conflicts()), func(flag string) bool { return slices.Contains(u.Settled, flag) })
	if u.Tentative {
		shown.Flags = append(shown.Flags, ownTentative)
	}
	return shown
}

func overlay[T any](field, own *T) {
	if own != nil {
		*field = *own
	}
}

func (en *Entry) setSpan(s Span) {
	en.AllDay, en.Start, en.End, en.Zone, en.EndZone = s.AllDay, s.Start, s.End, s.Zone, s.EndZone
}

// conflicts returns a flag for each field that a mail has changed since the user did.
func (en *Entry) conflicts() (flags []string) {
	u := en.ByUser
	if u.Time != nil && !en.Start.Equal(u.MailStart) && !en.Start.Equal(u.Time.Start) {
		flags = append(flags, "you changed the time, and a later mail moves it to "+en.wall().String())
	}
	if u.Location != nil && en.Location != u.MailLocation && en.Location != *u.Location {
		flags = append(flags, "you changed the place, and a later mail gives “"+en.Location+"”")
	}
	if u.Repeat != nil && en.Repeat != u.MailRepeat && en.Repeat != *u.Repeat {
		flags = append(flags, "you changed how it repeats, and a later mail changes that too: “"+en.Quote+"”")
	}
	return flags
}

// dayOf returns the day that a moment falls on where the entry is.
func (en *Entry) dayOf(t time.Time) string { return t.In(en.zone()).Format(dayLayout) }

// skippedDays returns the days that a mail or the user took out of the repeat. They are kept as days
// so that they stay out when the time of the series changes.
func (en *Entry) skippedDays() (days []string) {
	for _, start := range en.Except {
		if _, own := en.ByUser.Skipped[en.dayOf(start)]; !own {
			days = append(days, en.dayOf(start))
		}
	}
	for day, skipped := range en.ByUser.Skipped {
		if skipped {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return days
}

// startsOn returns the entry's time of day on each of some days.
func (en *Entry) startsOn(days []string) (starts []time.Time) {
	hour, minute, second := en.Start.In(en.zone()).Clock()
	for _, text := range days {
		d, _ := time.Parse(dayLayout, text) // dayOf wrote it
		starts = append(starts, time.Date(d.Year(), d.Month(), d.Day(), hour, minute, second, 0, en.zone()))
	}
	return starts
}

// Doubtful reports whether a shown entry is tentative.
func (en *Entry) Doubtful() bool { return len(en.Flags) > 0 && !en.Cancelled }

// asShown applies the user's changes to entries, and leaves out the deleted ones.
func asShown(entries iter.Seq2[Entry, error]) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for en, err := range entries {
			if !en.ByUser.Deleted && !yield(en.Shown(), err) {
				return
			}
		}
	}
}

// shownDescription returns the user's own description, if there is one, with the doubts under it.
func (en Entry) shownDescription() string {
	if en.ByUser.Description == nil {
		return en.description()
	}
	text := *en.ByUser.Description
	for _, flag := range en.Flags {
		text += "\n" + flagPrefix + flag
	}
	return strings.TrimSpace(text)
}

// ownDays writes the days of a repeat that the user changed.
func (w *writer) ownDays(series Entry) {
	for _, own := range series.ByUser.Days {
		was := series.startsOn([]string{own.Day})[0]
		if series.Repeat == "" || slices.ContainsFunc(series.Except, was.Equal) {
			continue
		}
		day := Entry{AllDay: own.Time.AllDay} // It has no zone, so its times are written in UTC.
		w.line("BEGIN:VEVENT")
		w.line("UID:" + series.UID)
		w.line("DTSTAMP:" + series.Modified.UTC().Format(utcLayout))
		w.line("RECURRENCE-ID" + series.moment(was, series.Zone))
		w.line("DTSTART" + day.moment(own.Time.Start, ""))
		w.line("DTEND" + day.moment(own.Time.End, ""))
		w.text("SUMMARY", own.Title)
		w.text("LOCATION", own.Location)
		if own.Cancelled || series.Cancelled {
			w.line("STATUS:CANCELLED")
		}
		w.line("END:VEVENT")
	}
}
