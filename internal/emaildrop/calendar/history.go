package calendar

import (
	"bufio"
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fields are the values in a [File] that emaildrop writes, in a form that is the same however an app spells them.
type Fields map[string]string

// A History is what emaildrop remembers of an entry's file on a server. A value there that is in
// neither Seen nor Tried is the user's.
type History struct {
	Seen  Fields   `json:",omitzero"` // what the server last held
	Tried Fields   `json:",omitzero"` // what it was sent, if no answer came
	Kept  []string `json:",omitzero"` // the fields that the user changed in a way that an entry cannot hold
}

const (
	statusCancelled = "CANCELLED"
	statusTentative = "TENTATIVE"
	statusConfirmed = "CONFIRMED"
)

// fieldLines gives each field's properties. Apple's map pin overrules LOCATION, so it goes with that.
var fieldLines = map[string][]string{
	"title": {"SUMMARY"}, "place": {"LOCATION", "X-APPLE-STRUCTURED-LOCATION"}, "description": {"DESCRIPTION", "X-ALT-DESC"},
	"time": {"DTSTART", "DTEND", "DURATION"}, "repeat": {"RRULE"}, "skipped": {"EXDATE"}, "dates": {"RDATE"},
	"status": {"STATUS"}, "link": {"URL"}, "alarms": nil,
}

var fieldNames = slices.Sorted(maps.Keys(fieldLines))

func (f *File) fields() Fields {
	e := f.event
	when := e.first("DTSTART").value + " in an unknown zone to " + e.first("DTEND").value
	if span, ok := f.span(e); ok {
		when = span.Start.UTC().Format(utcLayout) + " " + span.End.UTC().Format(utcLayout) + " " + strconv.FormatBool(span.AllDay)
	}
	rule := slices.DeleteFunc(strings.Split(e.text("RRULE"), ";"), func(part string) bool { return part == "INTERVAL=1" || part == "WKST=MO" })
	slices.Sort(rule)
	all := Fields{
		"title": plain(e.text("SUMMARY")), "place": plain(e.text("LOCATION")), "description": plain(e.text("DESCRIPTION")),
		"time": when, "repeat": strings.Join(rule, ";"), "status": strings.ToUpper(e.text("STATUS")), "link": e.text("URL"),
		"skipped": strings.Join(f.days(e, "EXDATE"), " "), "dates": strings.Join(f.days(e, "RDATE"), " "), "alarms": e.alarms(),
	}
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	return all
}

// alarms returns when and how an event's alarms go off.
func (c *component) alarms() string {
	var all []string
	for _, part := range c.parts {
		when := part.text("TRIGGER")
		if before := strings.TrimPrefix(when, "-"); durationOf.MatchString(before) && (before != when || length(before) == 0) {
			when = length(before).String()
		}
		all = append(all, part.text("ACTION")+":"+when)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// plain returns a text with single spaces between its words.
func plain(text string) string {
	return strings.Join(strings.Fields(strings.Map(printable, text)), " ")
}

// ours returns the file that emaildrop writes for an entry that is not deleted.
func (en Entry) ours() *File {
	en.ByUser.Deleted = false
	_, data := en.File(nil)
	f, _ := ParseFile(data, time.UTC) // Write escapes every text, so its files always parse.
	return f
}

// FormerFields returns the fields that were uploaded for an entry in state 1, which knew no tentative status.
// It spells out the description of that time, so that today's may change.
func (en Entry) FormerFields() Fields {
	fields := en.ours().fields()
	if !en.Cancelled {
		delete(fields, "status")
	}
	var lines []string
	if en.Quote != "" {
		lines = append(lines, "“"+en.Quote+"”")
	}
	for _, flag := range en.Flags {
		lines = append(lines, "Check: "+flag)
	}
	if en.From != "" {
		lines = append(lines, "From: "+en.From)
	}
	fields["description"] = plain(strings.Join(lines, " "))
	return fields
}

// formerRemarks are the starts of the flags of state 1 that are no reason for doubt.
var formerRemarks = []string{"this changes one date of a repeating event", "the time is that of the earlier mail", forgedChange}

// SortFormerFlags turns those flags of state 1 that must not make an entry tentative into remarks.
func (en *Entry) SortFormerFlags() {
	var doubts []string
	for _, flag := range en.Flags {
		if slices.ContainsFunc(formerRemarks, func(start string) bool { return strings.HasPrefix(flag, start) }) {
			en.Remarks = append(en.Remarks, flag)
		} else {
			doubts = append(doubts, flag)
		}
	}
	en.Flags = doubts
}

// Try notes that a file which emaildrop made is about to be sent.
func (h *History) Try(data []byte) {
	if f, err := ParseFile(data, time.UTC); err == nil {
		h.Tried = f.fields()
	}
}

// Confirm notes that the server took what was tried.
func (h *History) Confirm() { h.Seen, h.Tried = h.Tried, nil }

// stale returns the fields that the server holds otherwise than they should be.
func (h *History) stale(ours Fields) (names []string) {
	for _, name := range fieldNames {
		confirmed := name == "status" && ours[name] == "" && h.Seen[name] == statusConfirmed
		if ours[name] != h.Seen[name] && !confirmed && !slices.Contains(h.Kept, name) {
			names = append(names, name)
		}
	}
	return names
}

// Outdated reports whether the server may lack something of an entry.
func (h *History) Outdated(en Entry) bool {
	return h.Tried != nil || len(h.stale(en.ours().fields())) > 0
}

// Merge writes an entry's news into the server's file, which Learn must have read. All else in it stays.
func (h *History) Merge(en Entry, theirs *File) (data []byte, changed bool) {
	ours := en.ours()
	stale := h.stale(ours.fields())
	if len(stale) == 0 {
		return nil, false
	}
	if slices.Contains(stale, "time") {
		theirs.retime(en.Shown())
		stale = append(stale, "skipped", "dates", "repeat") // They hold the time of day too.
	}
	for _, name := range stale {
		if !slices.Contains(h.Kept, name) {
			theirs.event.replace(ours.event, fieldLines[name]...)
		}
	}
	if slices.Contains(stale, "alarms") { // They are still the invitation's, or they would be in Kept.
		theirs.event.parts = ours.event.parts
	}
	theirs.cancelDays(en.Shown())
	sequence, _ := strconv.Atoi(theirs.event.text("SEQUENCE"))
	next := property{name: "SEQUENCE", value: strconv.Itoa(max(sequence+1, en.Shown().Sequence))}
	theirs.event.replace(&component{lines: []property{next, ours.event.first("DTSTAMP")}}, "SEQUENCE", "DTSTAMP", "LAST-MODIFIED")
	theirs.addZones(ours)
	return theirs.bytes(), true
}

// retime keeps the days that the user changed tied to a series whose time changes.
func (f *File) retime(series Entry) {
	for _, c := range f.root.parts {
		if c.isOneDay() {
			start := series.startsOn(f.days(c, "RECURRENCE-ID"))[0]
			id, _ := parseProperty("RECURRENCE-ID" + series.moment(start, series.Zone))
			c.replace(&component{lines: []property{id}}, id.name)
		}
	}
}

// cancelDays cancels the days that the user changed and that are now off, which apps would go on showing.
func (f *File) cancelDays(series Entry) {
	cancelled := &component{lines: []property{{name: "STATUS", value: statusCancelled}}}
	skipped := f.days(f.event, "EXDATE")
	for _, c := range f.root.parts {
		if c.isOneDay() && (series.Cancelled || slices.Contains(skipped, f.days(c, "RECURRENCE-ID")[0])) {
			c.replace(cancelled, "STATUS")
		}
	}
}

// addZones copies the time zones that the file lacks from another.
func (f *File) addZones(from *File) {
	for _, zone := range from.root.parts {
		same := func(c *component) bool { return c.name == zone.name && c.text("TZID") == zone.text("TZID") }
		if zone.name == "VTIMEZONE" && !slices.ContainsFunc(f.root.parts, same) {
			f.root.parts = slices.Insert(f.root.parts, 0, zone)
		}
	}
}

func (f *File) bytes() []byte {
	var b bytes.Buffer
	w := writer{out: bufio.NewWriter(&b)}
	w.component(f.root)
	_ = w.out.Flush() // A buffer cannot fail.
	return b.Bytes()
}
