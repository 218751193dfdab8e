package tnef

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

// A Meeting is a request to meet, or the cancellation of one.
type Meeting struct {
	method string
	lines  []string // of its VEVENT
}

var escaper = strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\r", "", "\n", `\n`)

// Calendar returns the meeting as unfolded iCalendar, so that it is read like any other invitation.
// Outlook shows the mail's text as its description.
func (m *Meeting) Calendar(text string) string {
	const most = 64 << 10
	lines := slices.Concat([]string{"BEGIN:VCALENDAR", "METHOD:" + m.method, "BEGIN:VEVENT"}, m.lines)
	lines = append(lines, "DESCRIPTION:"+escaper.Replace(text[:min(len(text), most)]), "END:VEVENT", "END:VCALENDAR")
	return strings.Join(lines, "\n")
}

func (m *Meeting) add(format string, args ...any) {
	m.lines = append(m.lines, fmt.Sprintf(format, args...))
}

// methods has the classes of message that announce or cancel a meeting. A guest's answer is not among them.
var methods = map[string]string{
	"ipm.appointment":                "PUBLISH",
	"ipm.schedule.meeting.request":   "REQUEST",
	"ipm.microsoft schedule.mtgreq":  "REQUEST",
	"ipm.schedule.meeting.canceled":  "CANCEL",
	"ipm.microsoft schedule.mtgcncl": "CANCEL",
}

const (
	dayLayout   = "20060102"
	localLayout = "20060102T150405"
)

// meeting returns the meeting that a message is about, if any, and adds to missed what it leaves out.
func (c *contents) meeting(missed *[]string) *Meeting {
	m, p := &Meeting{method: methods[strings.ToLower(c.text(tagClass, attClass))]}, c.properties
	if m.method == "" {
		return nil
	}
	m.add("UID:%s", escaper.Replace(uid(p[lidObjectID].data)))
	m.add("SEQUENCE:%d", p.number(lidSequence))
	m.add("SUMMARY:%s", escaper.Replace(cmp.Or(c.text(tagTopic, 0), c.text(tagSubject, attSubject))))
	m.add("LOCATION:%s", escaper.Replace(c.text(lidLocation, 0)))
	start, end, written := p.moment(lidStart, tagStart), p.moment(lidEnd, tagEnd), c.timeWriter()
	if start.IsZero() { // The oldest programs give only the sender's clock time.
		start, end = c.date(attStart), c.date(attEnd)
		written = func(t time.Time) string { return ":" + t.Format(localLayout) }
	}
	if !start.IsZero() {
		m.add("DTSTART%s", written(start))
		m.add("DTEND%s", written(end))
	}
	if was := p.moment(lidReplaces); !was.IsZero() {
		m.add("RECURRENCE-ID%s", written(was))
	} else if pattern := p[lidRecurrence].data; len(pattern) > 0 && !m.repeat(pattern) {
		*missed = append(*missed, "some dates of a repeating meeting in winmail.dat")
	}
	if p.number(lidAlarmSet) != 0 {
		m.add("BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT%dM\nEND:VALARM", p.number(lidAlarmAhead))
	}
	return m
}

// timeWriter returns a function that writes the parameters and the value of a time of the meeting.
func (c *contents) timeWriter() func(time.Time) string {
	zone := cmp.Or(c.zone(lidRepeatZone), c.zone(lidZone))
	return func(t time.Time) string {
		switch {
		case c.properties.number(lidAllDay) != 0: // It starts at the sender's midnight, which is the nearest one.
			return ";VALUE=DATE:" + t.In(cmp.Or(zone, time.UTC)).Add(13*time.Hour).Format(dayLayout)
		case zone == nil:
			return ":" + t.Format(localLayout) + "Z"
		}
		return ";TZID=" + zone.String() + ":" + t.In(zone).Format(localLayout)
	}
}

// zone returns the zone whose Windows name a property gives, or nil.
func (c *contents) zone(name key) *time.Location {
	r := reader{rest: c.properties[name].data}
	r.take(6)
	return ics.WindowsTimezoneToIANA(c.decode(r.take(2*r.uint16()), "utf-16le"))
}

// uid returns the UID that Outlook gives a meeting in iCalendar, so that the two forms find each other.
func uid(objectID []byte) string {
	const date, data = 16, 40 // where these fields start
	if len(objectID) < data {
		return ""
	}
	if foreign, ok := bytes.CutPrefix(objectID[data:], []byte("vCal-Uid\x01\x00\x00\x00")); ok {
		return string(bytes.TrimRight(foreign, "\x00"))
	}
	return fmt.Sprintf("%X00000000%X", objectID[:date], objectID[date+4:])
}

var weekdays = []string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}

func weekdayList(bits uint32) string {
	var days []string
	for i, name := range weekdays {
		if bits>>i&1 == 1 {
			days = append(days, name)
		}
	}
	return strings.Join(days, ",")
}

// repeat adds the rule of a RecurrencePattern, and reports whether it holds all the dates.
func (m *Meeting) repeat(pattern []byte) bool {
	const daily, weekly, monthly, nthWeekday, monthEnd = 0, 1, 2, 3, 4
	const endsOnDate, endsAfterCount, lastOfMonth, minutesInDay = 0x2021, 0x2022, 5, 24 * 60
	r := reader{rest: pattern}
	r.take(6)
	kind, calendar := r.uint16(), r.uint16()
	r.take(4)
	period := r.uint32()
	r.take(4)
	rule := "FREQ=MONTHLY"
	switch kind {
	case daily:
		rule, period = "FREQ=DAILY", period/minutesInDay
	case weekly:
		rule = "FREQ=WEEKLY;BYDAY=" + weekdayList(r.uint32())
	case monthly:
		rule += fmt.Sprintf(";BYMONTHDAY=%d", r.uint32())
	case monthEnd:
		r.take(4)
		rule += ";BYMONTHDAY=-1"
	case nthWeekday:
		days, n := weekdayList(r.uint32()), int(r.uint32())
		if n == lastOfMonth {
			n = -1
		}
		rule += fmt.Sprintf(";BYDAY=%s;BYSETPOS=%d", days, n)
	}
	ends, count, weekStart := r.uint32(), r.uint32(), r.uint32()
	day := func() string { return since1601(60 * int64(r.uint32())).Format(dayLayout) }
	var skipped []string
	for n := r.uint32(); n > 0 && !r.failed; n-- {
		skipped = append(skipped, day())
	}
	moved := r.uint32()
	r.take(4*int(moved) + 4)
	rule += fmt.Sprintf(";INTERVAL=%d;WKST=%s", period, weekdays[weekStart%7])
	switch last := day(); ends {
	case endsOnDate:
		rule += ";UNTIL=" + last
	case endsAfterCount:
		rule += fmt.Sprintf(";COUNT=%d", count)
	}
	const lastSolar = 5 // The calendars up to this one differ only in how they number years.
	if r.failed || kind > monthEnd || calendar > lastSolar || period == 0 {
		return false
	}
	m.add("RRULE:%s", rule)
	if len(skipped) > 0 {
		m.add("EXDATE;VALUE=DATE:%s", strings.Join(skipped, ","))
	}
	return moved == 0
}
