package mail

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

const (
	icalDay  = "20060102"
	icalTime = "20060102T150405"
)

var (
	icalDuration = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?$`)
	rulePart     = regexp.MustCompile(`^(FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)|(COUNT|INTERVAL|WKST|BY[A-Z]+)=[A-Z0-9,+-]+|UNTIL=\d{8})$`)
)

// addEvents adds the events that m does not have yet, since an invitation often comes both inline and attached.
func (m *Mail) addEvents(events []event.Event) {
	if len(events) == 0 {
		return
	}
	type key struct {
		action                                  event.Action
		uid, title, place, zone, repeats, notes string
		start, end                              dates.Stamp
		sequence                                int
		extra                                   bool
	}
	seen := map[key]bool{}
	m.Events = slices.DeleteFunc(append(m.Events, events...), func(e event.Event) bool {
		k := key{e.Action, e.UID, e.Title, e.Location, e.Zone.String(), e.Repeat, e.Notes, e.Start, e.End, e.Sequence, e.Extra}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// drop reports what was not used, each kind once.
func (m *Mail) drop(reports ...string) {
	for _, report := range reports {
		if !slices.Contains(m.Dropped, report) {
			m.Dropped = append(m.Dropped, report)
		}
	}
}

// properties are those of one iCalendar component, by name.
type properties map[string]*ics.BaseProperty

func (p properties) text(name string) string {
	if p[name] == nil {
		return ""
	}
	return oneLine(p[name].Value)
}

// all returns the properties of a name that may come many times.
func (p properties) all(name string) (list []*ics.BaseProperty) {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if rest, ok := strings.CutPrefix(key, name); ok && strings.Trim(rest, "0123456789") == "" {
			list = append(list, p[key])
		}
	}
	return list
}

func parameter(p *ics.BaseProperty, name string) string {
	// A parameter may be there in two spellings, and the same one must win each time.
	for _, key := range slices.Sorted(maps.Keys(p.ICalParameters)) {
		if strings.EqualFold(key, name) {
			return strings.Trim(strings.Join(p.ICalParameters[key], ","), `"`)
		}
	}
	return ""
}

// invitations returns the events of an unfolded iCalendar object. It parses line by line, so that one
// bad line does not lose an event; whole is false if an event was lost anyway. Times in UTC are
// converted to the zone home.
func invitations(text, subject string, home *time.Location, zoneWork *int) (events []event.Event, whole bool) {
	var (
		calendar = properties{}
		open     = []properties{calendar}
		found    []properties
		zones    = zoneSet{defined: map[string][]properties{}, known: map[zoneYear]*time.Location{}, work: zoneWork}
	)
	for line := range strings.Lines(text) {
		p := readProperty(strings.TrimSpace(line))
		if p == nil {
			continue
		}
		top, name, kind := open[len(open)-1], strings.ToUpper(p.IANAToken), strings.ToUpper(p.Value)
		switch {
		case name == "BEGIN" && kind != "VCALENDAR":
			open = append(open, properties{})
			if kind == "STANDARD" || kind == "DAYLIGHT" {
				zones.define(top.text("TZID"), open[len(open)-1])
			}
		case name == "END" && len(open) > 1:
			open = open[:len(open)-1]
			if kind == "VEVENT" {
				found = append(found, top)
			}
			if kind == "VALARM" && strings.EqualFold(top.text("ACTION"), "DISPLAY") && top["TRIGGER"] != nil {
				parent := open[len(open)-1]
				parent["TRIGGER"+strconv.Itoa(len(parent))] = top["TRIGGER"]
			}
		case name == "EXDATE", name == "RDATE", name == "CONFERENCE": // these may come many times
			top[name+strconv.Itoa(len(top))] = p
		default:
			top[name] = p
		}
	}
	method := strings.ToUpper(calendar.text("METHOD"))
	if !slices.Contains([]string{"", "PUBLISH", "REQUEST", "ADD", "CANCEL"}, method) {
		return nil, true // a guest's answer or proposal changes nothing
	}
	whole = len(open) == 1 && len(found) > 0
	var changes []event.Event // These go last, so that each finds its series.
	for _, p := range found {
		e, ok := invitation(p, zones, home, method == "CANCEL")
		e.Title = cmp.Or(e.Title, subject)
		e.Quote = event.FromInvitation + e.Title
		switch {
		case !ok:
			whole = false
		case p["RECURRENCE-ID"] != nil:
			changes = append(changes, e)
		case method == "ADD": // RFC 5546 has it add a date to a series.
			events = append(events, extraDate(e, e.Start, e.End))
		default:
			events = append(events, withExtraDates(e, p, zones)...)
		}
	}
	return append(events, changes...), whole
}

func invitation(p properties, zones zoneSet, home *time.Location, cancelled bool) (event.Event, bool) {
	e := event.Event{Title: p.text("SUMMARY"), Location: p.text("LOCATION"), UID: p.text("UID"), Notes: p.text("DESCRIPTION")}
	e.Sequence = number(p.text("SEQUENCE"))
	description := plainDescription(p["DESCRIPTION"])
	e.Link, e.Details, e.Alarms = joiningLink(p, description), shortened(description), alarms(p)
	if cancelled || strings.EqualFold(p.text("STATUS"), "CANCELLED") {
		e.Action = event.Cancel
	}
	if id := p.text("RECURRENCE-ID"); id != "" {
		e.UID += "/" + id // so that it does not replace the whole series
		e.Onward = strings.EqualFold(parameter(p["RECURRENCE-ID"], "RANGE"), "THISANDFUTURE")
		_, e.DateZone = zones.stamp(p["RECURRENCE-ID"])
	}
	e.Start, e.Zone = zones.stamp(p["DTSTART"])
	if e.Start == (dates.Stamp{}) {
		return e, e.Action == event.Cancel && e.UID != ""
	}
	if id := tzid(p["DTSTART"]); id != "" && e.Start.HasTime && e.Zone == nil {
		e.Flags = append(e.Flags, "the invitation's time zone is unknown: "+oneLine(id))
	}
	e.End, e.EndZone = zones.stamp(p["DTEND"])
	if days, rest, ok := duration(p.text("DURATION")); ok && p["DTEND"] == nil {
		end := e.Start.In(cmp.Or(e.Zone, time.UTC)).AddDate(0, 0, days)
		e.End, e.EndZone = stampOf(end.Add(rest), e.Start.HasTime), e.Zone
	}
	if !e.Start.HasTime && e.End != (dates.Stamp{}) { // iCalendar ends on the day after
		e.End = stampOf(e.End.In(time.UTC).AddDate(0, 0, -1), false)
	}
	dropBadEnd(&e)
	rule, kept := p.text("RRULE"), true
	if local := fromUTC(e, home); rule == "" || local.Start.Date() == e.Start.Date() { // a rule names the days of its own zone
		e = local
	}
	if rule != "" && (p["RECURRENCE-ID"] == nil || e.Onward) { // Some programs copy the rule to each changed date.
		e.Repeat = repeat(rule, e)
		e.Except, kept = exceptions(p, zones, e.Zone)
		kept = kept && e.Repeat != ""
	}
	if !kept {
		e.Flags = append(e.Flags, notAllKept)
	}
	return e, true
}

const notAllKept = "the invitation repeats in a way that is not all kept"

// duration reads a length of time. Its days are apart, because a day is not always 24 hours.
func duration(text string) (days int, rest time.Duration, ok bool) {
	m := icalDuration.FindStringSubmatch(text)
	if m == nil {
		return 0, 0, false
	}
	n := func(i int) int { return number(m[i]) }
	return 7*n(1) + n(2), time.Duration(3600*n(3)+60*n(4)+n(5)) * time.Second, true
}

// fromUTC converts e to home's offset if it is in UTC. Programs write times in UTC, but people expect local ones.
func fromUTC(e event.Event, home *time.Location) event.Event {
	if e.Zone != time.UTC {
		return e
	}
	_, offset := e.Start.In(time.UTC).In(home).Zone()
	e.Zone = fixedZone(offset)
	e.Start = stampOf(e.Start.In(time.UTC).In(e.Zone), true)
	if e.EndZone == time.UTC {
		e.End, e.EndZone = stampOf(e.End.In(time.UTC).In(e.Zone), true), e.Zone
	}
	return e
}

// exceptions returns the days of an event's EXDATEs in its own zone, and whether all could be read.
func exceptions(p properties, zones zoneSet, own *time.Location) (days []dates.Stamp, all bool) {
	const most = 1000
	all = true
	for _, list := range p.all("EXDATE") {
		one := *list
		for one.Value = range strings.SplitSeq(list.Value, ",") {
			s, zone := zones.stamp(&one)
			if s == (dates.Stamp{}) || len(days) == most {
				all = false
				continue
			}
			if zone != nil && own != nil {
				s = stampOf(s.In(zone).In(own), false)
			}
			days = append(days, s.Date())
		}
	}
	slices.SortFunc(days, func(a, b dates.Stamp) int { return a.In(time.UTC).Compare(b.In(time.UTC)) })
	return days, all
}

// dropBadEnd clears an end that does not follow the start.
func dropBadEnd(e *event.Event) {
	zone := cmp.Or(e.Zone, e.EndZone, time.UTC)
	if e.End.HasTime != e.Start.HasTime || !e.End.In(cmp.Or(e.EndZone, zone)).After(e.Start.In(zone)) {
		e.End, e.EndZone = dates.Stamp{}, nil
	}
}

// repeat returns rule with its UNTIL as a last day, or "" if it is not a sound rule.
func repeat(rule string, e event.Event) string {
	parts := strings.Split(strings.Trim(strings.ToUpper(rule), ";"), ";")
	for i, part := range parts {
		if until, ok := strings.CutPrefix(part, "UNTIL="); ok && len(until) > len(icalDay) {
			t, err := time.Parse(icalTime, strings.TrimSuffix(until, "Z"))
			if err != nil {
				return ""
			}
			if e.Zone != nil && strings.HasSuffix(until, "Z") {
				t = t.In(e.Zone)
			}
			if t.Hour()*60+t.Minute() < e.Start.Hour*60+e.Start.Minute {
				t = t.AddDate(0, 0, -1)
			}
			parts[i] = "UNTIL=" + t.Format(icalDay)
		}
		if !rulePart.MatchString(parts[i]) {
			return ""
		}
	}
	rule = strings.Join(parts, ";")
	if strings.Contains(rule, "FREQ=") {
		return rule
	}
	return ""
}

func stampOf(t time.Time, hasTime bool) dates.Stamp {
	s := dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day()}
	if hasTime {
		s.HasTime, s.Hour, s.Minute = true, t.Hour(), t.Minute()
	}
	return s
}
