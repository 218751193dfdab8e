package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// A draft is an event before the mail's repetitions are merged.
type draft struct {
	event.Event
	named   bool // its title is from its own words
	subject bool // it comes from the subject
	due     bool // it is a deadline
	leg     bool // it is a flight or a train

	dated, timed int // the sentences of its date and of its time
	at           int // where its time is written

	kind  string // the noun by which its own sentence calls it
	label string // what a line such as "What:" calls it
	list  int    // of a line of a list or a table: its paragraph
	item  string // and its words besides the date and time
}

// drafts returns the events of each sentence.
func (d *document) drafts() []draft {
	var found []draft
	for i := range d.sentences {
		s := &d.sentences[i]
		if s.cues.any(aside) || s.field == asideField || len(s.mentions) > 0 && d.inHeader(i) {
			continue
		}
		if series, ok := d.seriesWithGaps(i); ok {
			found = append(found, series...)
		} else if changes, ok := d.followUp(i); ok {
			found = append(found, changes...)
		} else if series, ok := d.series(i); ok {
			found = append(found, series...)
		} else {
			found = append(found, d.offers(i, d.eachDate(i))...)
		}
	}
	found = slices.DeleteFunc(found, func(e draft) bool { return d.sentences[e.dated].bound && e.Action == event.Add && e.Repeat == "" })
	found = append(d.stays(d.legs(found)), d.accepted...)
	if d.reply && (slices.ContainsFunc(found, func(e draft) bool { return !e.subject }) || d.all.any(unable|moved|cancelled)) {
		// A thread's subject may be out of date, so drop the event that it announces.
		found = slices.DeleteFunc(found, func(e draft) bool { return e.subject && e.Action == event.Add })
	}
	return dropOvertaken(d.inContext(found))
}

// inHeader reports whether sentence i is in the header of a mail that was pasted in.
func (d *document) inHeader(i int) bool {
	s := &d.sentences[i]
	if s.field == headerField || hasSuffix(d.lower[s.from:s.to], "wrote:") {
		return true
	}
	return i > 0 && s.line && i+1 < len(d.sentences) && d.sentences[i+1].field == headerField &&
		len(s.mentions) == 1 && daysBetween(d.now, s.mentions[0].Day) <= 1
}

// dated returns the events on one date of sentence i.
func (d *document) dated(i int, m dates.Mention) []draft {
	s := &d.sentences[i]
	c := d.cues(d.clause(s, spanOf(m.Period)))
	switch {
	case d.stale(m, c), d.sells(s), parcels.cues(d.lower[s.from:s.to]) != 0 && !s.cues.any(noun|deadline):
		return nil
	case d.isDeadline(s, m, c):
		return d.deadline(i, m)
	case d.incidental(s, m, c):
		return nil
	}
	timings := d.timings(i, m)
	if i == 0 && d.reply && timings[0].sentence == 0 && (!m.DayWritten || m.Day == d.now.Date()) {
		return nil // "tomorrow" was written on another day
	}
	var found []draft
	for _, t := range timings {
		if d.announces(i, m, t, c) && !d.over(t.Period) {
			found = append(found, split(d.draft(i, m, t))...)
		}
	}
	return found
}

// parcels are the words of a delivery notice.
var parcels = newLexicon(map[cue]string{1: `your_package your_parcel your_shipment out_for_delivery お荷物 配達予定`})

// stale reports whether m is in the past, by the calendar or by its clause's tense.
func (d *document) stale(m dates.Mention, c cue) bool {
	const farthest = 300 // days; a date without a year beyond it is last year's
	ahead := daysBetween(d.now, m.Day)
	text := d.lower[m.From:m.To]
	monthless := strings.Contains(text, "日") && !strings.ContainsAny(text, "月/") || hasPrefix(text, "the ") && len(text) <= len("the 22nd")
	doubtful := !m.YearWritten && (!m.DayWritten || monthless || ahead == 0 || ahead > farthest/2)
	return ahead < 0 || !m.YearWritten && ahead > farthest || doubtful && c.any(past) && !c.any(future|happens)
}

// over reports whether p started before the mail was written.
func (d *document) over(p dates.Period) bool {
	return p.Start.HasTime && p.Zone == "" && !instant(p.Start).After(instant(d.now))
}

// incidental reports whether m is a date of commerce, a fallback or a refusal, or opening hours.
func (d *document) incidental(s *sentence, m dates.Mention, c cue) bool {
	lead := d.lead(s, m.From)
	after := strings.TrimLeft(d.lower[m.To:max(m.To, min(m.To+24, s.to))], " ")
	toFriday := hasPrefix(after, "to ", "-", "–", "through ") && len(weekdaysIn(after)) > 0 || hasPrefix(after, "-fri", "–fri", "-sat", "–sat")
	workWeek := !m.DayWritten && (daysBetween(m.Day, m.End) >= 3 || toFriday) && !c.any(noun)
	fallback := c.any(unsure) && (!c.any(noun|happens) && !m.Start.HasTime || hasSuffix(lead, "rain date", "rain date is", "rain date:", "予備日は", "予備日：", "場合は", "場合"))
	absent := hasPrefix(strings.TrimLeft(lead, bullets), "no ") && daysOff.cues(lead) == 0 && !s.line
	routine := !m.Start.HasTime && len(s.times) == 0 && !c.any(noun) && hasAny(d.lower[s.from:s.to], "通常", "平常", "予定通り", "予定どおり", "as planned", "as usual", "as normal", "normal school day")
	preparing := (!c.any(noun) || hasPrefix(after, "以降", "まで")) && otherDays.cues(d.lower[m.From:m.To]) != 0
	return absent || routine || preparing || c.any(trade) && !c.any(noun|happens) || c.any(trade) && !c.any(happens) && !m.Start.HasTime && !s.line ||
		c.any(unable) || workWeek || fallback || hasSuffix(lead, " not", "week of", "instead of", "rather than", " after", "week commencing", "week beginning", "w/c", "w/b", "雨天時は", "雨天時", "雨天順延", "予備日")
}

// announces reports whether the words around m show that it is the date of an event.
func (d *document) announces(i int, m dates.Mention, t timing, c cue) bool {
	s := &d.sentences[i]
	today := m.Day == d.now.Date()
	timed := &d.sentences[t.sentence]
	switch {
	case d.all.any(advert) && !s.cues.any(noun) && s.field != whenField:
		return false
	case s.accepts, m.DayWritten && d.turningPoint(s, spanOf(m.Period)) != "":
		return true
	case t.Start.HasTime:
		tied := t.sentence == i || m.DayWritten || t.sentence == i+1 && d.opensWithMark(timed)
		return tied && !today || (s.cues | timed.cues | d.sentences[0].cues).any(noun|happens) || s.field == whenField
	case today && m.End == none:
		return false
	case !m.DayWritten:
		return c.any(noun) && (c.any(happens) || c.any(future) && !c.any(vague) || s.line && i > 0) && !hasPrefix(d.text[m.To:], "'s", "’s")
	case s.field == whenField, c.any(noun | happens), s.cues.any(happens), d.diaryName(i, m) != "" && !d.sentences[0].cues.any(trade):
		return true
	case !s.line && c.any(future) && d.cues(d.heading(i)).any(noun):
		return true
	case s.line && i > 0:
		return d.inList(i) || (d.sentences[0].cues|d.sentences[i-1].cues).any(noun|happens) && !d.sentences[i-1].cues.any(trade)
	}
	equated := hasSuffix(d.lead(s, m.From), " is", " are", " will be", "は") || hasPrefix(d.text[m.To:], " is ", "は") && c.any(future)
	return equated && !d.sentences[0].cues.any(trade)
}

// inList reports whether sentence i is one of several lines with a date and a name.
func (d *document) inList(i int) bool {
	dated := func(s sentence) bool { return s.line && len(s.mentions) > 0 }
	return !d.sentences[0].cues.any(trade) && d.remainder(&d.sentences[i], d.sentences[i].span) != "" &&
		(isItem(d.text[d.sentences[i].from:d.sentences[i].to]) || i > 1 && dated(d.sentences[i-1]) || slices.ContainsFunc(d.sentences[i+1:min(i+2, len(d.sentences))], dated))
}

// draft returns the event at time t on date m of sentence i.
func (d *document) draft(i int, m dates.Mention, t timing) draft {
	e := draft{Event: event.Event{Start: t.Start, End: t.End, Zone: zone(t.Zone), Quote: d.quote(i)}, subject: i == 0, dated: i, timed: t.sentence, at: t.From}
	if t.sentence != i {
		e.Quote = d.quote(min(i, t.sentence)) + " " + d.quote(max(i, t.sentence))
	}
	if t.Start.Date() != m.Day {
		e.Start, e.End, e.Zone = m.Day, none, nil
		e.Flags = append(e.Flags, "the time is at or after the midnight that ends this day")
	}
	if m.WeekdayConflict {
		e.Flags = append(e.Flags, "the weekday in the mail does not fit the date, which is a "+instant(m.Day).Weekday().String())
	}
	if doubt := d.timeDoubt(i, t); doubt != "" {
		e.Flags = append(e.Flags, doubt)
	}
	e.ByWeekday = m.WeekdayAlone
	e.Title, e.named = d.title(i, spanOf(m.Period), t)
	if name := d.diaryName(i, m); name != "" && t.sentence == i && len(d.sentences[i].marks) == 1 {
		e.Title, e.named = shorten(name), true
	}
	if name := d.closure(&d.sentences[i], spanOf(m.Period)); name != "" {
		e.Title, e.named = shorten(name), true
	} else if off := d.underDaysOff(i); off != "" && e.named && d.opensWithMark(&d.sentences[i]) && daysOff.cues(lowerASCII(e.Title)) == 0 {
		e.Title = shorten(e.Title + " (" + off + ")")
	}
	e.Location = d.place(i, t)
	timed := &d.sentences[t.sentence]
	e.kind = kindOf(d.name(timed, spanOf(t.Period)))
	if labelled := d.near(i, titleField); labelled != nil {
		e.label = d.text[labelled.value:labelled.to]
	}
	if e.named && (timed.line && timed.field == noField || isItem(d.text[timed.from:timed.to])) {
		e.list = timed.paragraph
		e.item = strings.Join(event.Words(strings.Join(d.pieces(timed, timed.span), " ")), " ")
	}
	return e
}

func (d *document) quote(i int) string {
	return squeeze(d.text[d.sentences[i].from:d.sentences[i].to])
}

// squeeze puts a text on one line with single spaces.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
