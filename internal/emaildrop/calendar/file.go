package calendar

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

// A File is one event's iCalendar file, as a calendar app may have rewritten it. It keeps every line
// as it was, which a library's round trip would not, so that what emaildrop does not know survives.
type File struct {
	root  *component
	event *component     // the VEVENT that replaces no day of a repeat
	home  *time.Location // of times that name no zone
}

type component struct {
	name  string
	lines []property
	parts []*component
}

// A property is one unfolded line.
type property struct{ name, parameters, value string }

const deepestComponent = 8

var (
	unfolder    = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")
	unescaper   = strings.NewReplacer(`\\`, `\`, `\;`, ";", `\,`, ",", `\n`, "\n", `\N`, "\n")
	zoneID      = regexp.MustCompile(`(?i);TZID=(?:"([^"]*)"|([^;]*))`)
	durationOf  = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?$`)
	errNotEvent = errors.New("it is not an iCalendar event")
)

// ParseFile reads an event's file.
func ParseFile(data []byte, home *time.Location) (*File, error) {
	open := []*component{{}}
	for line := range strings.Lines(unfolder.Replace(strings.TrimPrefix(string(data), "\ufeff"))) {
		p, ok := parseProperty(strings.TrimRight(line, "\r\n"))
		last := open[len(open)-1]
		switch {
		case !ok:
		case p.name == "BEGIN" && len(open) > deepestComponent, p.name == "END" && len(open) == 1:
			return nil, errNotEvent
		case p.name == "BEGIN":
			part := &component{name: strings.ToUpper(p.value)}
			last.parts = append(last.parts, part)
			open = append(open, part)
		case p.name == "END":
			open = open[:len(open)-1]
		default:
			last.lines = append(last.lines, p)
		}
	}
	if len(open) > 1 || len(open[0].parts) != 1 {
		return nil, errNotEvent
	}
	root := open[0].parts[0]
	at := slices.IndexFunc(root.parts, func(c *component) bool { return c.name == "VEVENT" && !c.isOneDay() })
	if at < 0 {
		return nil, errNotEvent
	}
	return &File{root, root.parts[at], home}, nil
}

// parseProperty splits a line at its first colon that is not in quotes.
func parseProperty(line string) (p property, ok bool) {
	quoted := false
	for i := range len(line) {
		quoted = quoted != (line[i] == '"')
		if line[i] == ':' && !quoted {
			name, _, _ := strings.Cut(line[:i], ";")
			return property{strings.ToUpper(name), line[len(name):i], line[i+1:]}, name != "" && name == strings.TrimSpace(name)
		}
	}
	return p, false
}

func (c *component) isOneDay() bool { return c.name == "VEVENT" && c.first("RECURRENCE-ID").name != "" }

func (c *component) first(name string) property {
	for _, p := range c.lines {
		if p.name == name {
			return p
		}
	}
	return property{}
}

func (c *component) text(name string) string { return unescaper.Replace(c.first(name).value) }

// replace swaps the component's lines that have any of the names for those of another.
func (c *component) replace(from *component, names ...string) {
	c.lines = slices.DeleteFunc(c.lines, func(p property) bool { return slices.Contains(names, p.name) })
	for _, p := range from.lines {
		if slices.Contains(names, p.name) {
			c.lines = append(c.lines, p)
		}
	}
}

func (w *writer) component(c *component) {
	w.line("BEGIN:" + c.name)
	for _, p := range c.lines {
		w.line(p.name + p.parameters + ":" + p.value)
	}
	for _, part := range c.parts {
		w.component(part)
	}
	w.line("END:" + c.name)
}

// moment reads a date or a time. It fails for a zone that it does not know.
func (f *File) moment(p property) (t time.Time, allDay, ok bool) {
	zone, layout := f.home, localLayout
	switch id := zoneID.FindStringSubmatch(p.parameters); {
	case len(p.value) == len(dayLayout):
		zone, layout = time.UTC, dayLayout
	case strings.HasSuffix(p.value, "Z"):
		zone, layout = time.UTC, utcLayout
	case id != nil:
		zone = namedZone(id[1] + id[2])
	}
	if zone == nil {
		return t, false, false
	}
	t, err := time.ParseInLocation(layout, p.value, zone)
	return t, layout == dayLayout, err == nil
}

// namedZone returns the zone that an app means, or nil. Some put a prefix before its IANA name.
func namedZone(id string) *time.Location {
	const longest = 100
	if len(id) > longest {
		return nil
	}
	for name := id; name != ""; _, name, _ = strings.Cut(name, "/") {
		if zone := location(name); zone != time.UTC || name == "UTC" {
			return zone
		}
	}
	return ics.WindowsTimezoneToIANA(id)
}

// span reads when an event is.
func (f *File) span(event *component) (Span, bool) {
	start, allDay, ok := f.moment(event.first("DTSTART"))
	end := start.Add(length(event.first("DURATION").value))
	if p := event.first("DTEND"); ok && p.name != "" {
		end, _, ok = f.moment(p)
	}
	if allDay && !end.After(start) {
		end = start.AddDate(0, 0, 1)
	}
	return Span{allDay, start, end, zoneName(start), zoneName(end)}, ok
}

func length(duration string) (d time.Duration) {
	units := []time.Duration{0, 7 * 24 * time.Hour, 24 * time.Hour, time.Hour, time.Minute, time.Second}
	for i, digits := range durationOf.FindStringSubmatch(duration) {
		n, _ := strconv.Atoi(digits) // A part that is left out counts as zero.
		d += time.Duration(n) * units[i]
	}
	return d
}

// days returns the days, where the event is, that a component's properties of one name give.
func (f *File) days(c *component, name string) (days []string) {
	start, _, _ := f.moment(f.event.first("DTSTART"))
	for _, p := range c.lines {
		if p.name != name {
			continue
		}
		for value := range strings.SplitSeq(p.value, ",") {
			t, allDay, ok := f.moment(property{name, p.parameters, value})
			if ok && !allDay {
				value = t.In(start.Location()).Format(dayLayout)
			}
			days = append(days, value[:min(len(value), len(dayLayout))])
		}
	}
	slices.Sort(days)
	return slices.Compact(days)
}

// ownDays returns the days of the repeat that have a VEVENT of their own.
func (f *File) ownDays() (all []OwnDay) {
	for _, c := range f.root.parts {
		span, ok := f.span(c)
		if ok && c.isOneDay() {
			title := cmp.Or(c.text("SUMMARY"), f.event.text("SUMMARY"))
			all = append(all, OwnDay{f.days(c, "RECURRENCE-ID")[0], title, c.text("LOCATION"), span, c.text("STATUS") == statusCancelled})
		}
	}
	return all
}
