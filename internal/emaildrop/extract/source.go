package extract

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// A source is one part of a mail, with what can be read from it without a model.
type source struct {
	subject  string
	text     string // the subject, then the part's text
	opts     dates.Options
	mentions []dates.Mention
	stated   []event.Event // what the rules find in the mail
}

func newSource(part mail.Part, dayFirst bool, stated []event.Event) *source {
	s := &source{subject: part.Subject, text: part.Subject + "\n\n" + part.Text, stated: stated}
	s.opts = dates.Options{Now: part.Date, DayFirst: dayFirst}
	s.mentions = dates.Find(s.text, s.opts)
	return s
}

// likeliest picks the likeliest reading where the mail is ambiguous: the year of "2 October", or the
// order of 03/04. argfence accepts any reading, so without this the model would get to choose.
func (s *source) likeliest(stamp dates.Stamp) dates.Stamp {
	best := stamp
	for _, m := range s.mentions {
		for _, day := range []dates.Stamp{m.Start, m.End} {
			same := day.Month == stamp.Month && day.Day == stamp.Day
			swapped := m.Ambiguous && int(day.Month) == stamp.Day && day.Day == int(stamp.Month)
			switch {
			case same && day.Year == stamp.Year:
				return stamp
			case (same || swapped) && m.DayWritten && (day.Year == stamp.Year || !m.YearWritten):
				best.Year, best.Month, best.Day = day.Year, day.Month, day.Day
			}
		}
	}
	return best
}

// past reports whether e was over by the day on which the mail was written.
func (s *source) past(e event.Event) bool {
	return e.Repeat == "" && format(cmp.Or(e.End, e.Start), time.DateOnly) < s.opts.Now.Format(time.DateOnly)
}

// complete fills in from the mail what e lacks, and what a model is never asked for.
//
// An event with no time, or whose time was refused, takes the one that its
// sentence gives. If several fit as well, it lasts all day and says so.
func (s *source) complete(e event.Event) event.Event {
	spots := s.spots(e)
	if len(spots) == 0 {
		if from, to, ok := dates.Written(s.text, e.Start, s.opts.Now); ok {
			e.Quote = s.quote(dates.Period{From: from, To: from}, dates.Period{From: to - 1, To: to - 1})
		}
		return s.confirm(tidyEnd(e))
	}
	at := spots[0]
	switch {
	case !e.Start.HasTime && slices.ContainsFunc(spots, func(o spot) bool { return o.Start != at.Start }):
		e.Flags = append(e.Flags, "The mail gives several times for this day; check which one applies.")
	case !e.Start.HasTime || e.Start == at.Start || e.Start == at.End:
		e.Start, e.End = at.Start, cmp.Or(at.End, e.End)
	}
	e.Quote = at.quote
	e = s.confirm(tidyEnd(e))
	if at.Zone != "" && e.Zone == nil {
		e.Flags = append(e.Flags, "The mail gives this time in "+at.Zone+".")
	}
	return e
}

// withoutHours reports false if e only describes a place's opening hours. If e has a day of its own
// and only its time came from opening hours, the time is removed.
func (s *source) withoutHours(e event.Event) (event.Event, bool) {
	if !rules.OpeningHours(e.Quote) || slices.ContainsFunc(s.stated, func(r event.Event) bool { return r.Start == e.Start }) {
		return e, true
	}
	e.Quote, _, _ = strings.Cut(e.Quote, gap)
	e.Start, e.End = e.Start.Date(), dates.Stamp{}
	return e, !rules.OpeningHours(e.Quote) && !rules.OpeningHours(e.Title)
}

// tidyEnd drops an end that cannot go with the start.
func tidyEnd(e event.Event) event.Event {
	if !e.Start.HasTime {
		e.End = e.End.Date()
	}
	if e.End.String() <= e.Start.String() {
		e.End = dates.Stamp{}
	}
	return e
}

// A spot is a place where the mail writes a day, or a time of that day.
type spot struct {
	dates.Period
	quote string
}

// spots returns the places that fit e best: by its time, then by the words of its title.
func (s *source) spots(e event.Event) (best []spot) {
	top, title := 0, words(strings.ToLower(e.Title))
	for _, m := range s.mentions {
		periods := m.Times
		if m.Start.HasTime || len(periods) == 0 || m.End != (dates.Stamp{}) {
			periods = append([]dates.Period{m.Period}, periods...)
		}
		for _, p := range periods {
			if p.Start.Date() != e.Start.Date() {
				continue
			}
			at := spot{p, s.quote(m.Period, p)}
			switch score := at.fit(e.Start, title, p.From >= len(s.subject)); {
			case score > top || best == nil:
				top, best = score, []spot{at}
			case score == top:
				best = append(best, at)
			}
		}
	}
	return best
}

// fit is higher the likelier it is that an event was read from this spot.
func (at spot) fit(start dates.Stamp, title []string, inBody bool) int {
	const body, timed, word, sameEnd, sameStart = 1, 2, 4, 1 << 10, 1 << 11
	score, quote := 0, strings.ToLower(at.quote)
	add := func(points int, holds bool) {
		if holds {
			score += points
		}
	}
	add(sameStart, start.HasTime && at.Start == start)
	add(sameEnd, start.HasTime && at.End == start)
	for _, w := range title {
		add(word, inBody && strings.Contains(quote, w))
	}
	add(timed, at.Start.HasTime)
	add(body, inBody)
	return score
}

// confirm copies to e what the rules found for the same event: its repeat, zones and doubts, and its
// title if e has none.
func (s *source) confirm(e event.Event) event.Event {
	i := slices.IndexFunc(s.stated, func(r event.Event) bool {
		return (r.Start == e.Start || r.Repeat != "" && r.Start.Date() == e.Start) && sameWords(r.Quote, e.Quote)
	})
	if i < 0 {
		i = slices.IndexFunc(s.stated, func(r event.Event) bool { return r.Start == e.Start && e.Start.HasTime })
	}
	if i >= 0 {
		r := s.stated[i]
		e.Title, e.Zone, e.EndZone, e.Flags = cmp.Or(e.Title, r.Title), r.Zone, r.EndZone, slices.Concat(e.Flags, r.Flags)
		if r.Repeat != "" {
			e.Repeat, e.Start, e.End = r.Repeat, r.Start, r.End
		}
	}
	e.Title = cmp.Or(e.Title, s.subject, e.Quote)
	return e
}

// covers reports whether kept already accounts for e: as the same event, as
// the last of its repeats, or as the one that it moves or cancels.
func covers(kept, e event.Event) bool {
	if kept.Doubtful && !kept.Announces {
		return false
	}
	if kept.Action != event.Add {
		sameDay := e.Start.Date() == kept.Start.Date() || e.Start.Date() == kept.Was.Date()
		sameTime := e.Start.HasTime && (e.Start == kept.Start || e.Start == kept.Was)
		return sameDay && sameWords(kept.Quote, e.Quote) || sameTime && rules.SameName(kept.Title, e.Title, true)
	}
	if strings.Contains(kept.Repeat, "UNTIL="+format(e.Start, "20060102")) {
		return sameWords(kept.Quote, e.Quote)
	}
	return kept.Start == e.Start && !rules.Distinct(kept, e)
}

// sameWords reports whether one text holds the other, letter case and spacing aside.
func sameWords(a, b string) bool {
	a, b = strings.ToLower(oneLine(a)), strings.ToLower(oneLine(b))
	return strings.Contains(a, b) || strings.Contains(b, a)
}

// words splits a title at spaces, and trims the punctuation around each word.
func words(title string) (list []string) {
	for w := range strings.FieldsSeq(title) {
		w = strings.TrimFunc(w, unicode.IsPunct)
		if w != "" {
			list = append(list, w)
		}
	}
	return list
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
