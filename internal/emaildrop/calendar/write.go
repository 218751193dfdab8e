package calendar

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/control"
)

const (
	dayLayout   = "20060102"
	localLayout = "20060102T150405"
	utcLayout   = "20060102T150405Z"
	lineOctets  = 75
)

// Write writes entries as one calendar. Their time zones must be written first, so it holds the events
// back meanwhile, or iterates twice if they are too many.
// It never writes METHOD, ORGANIZER or ATTENDEE, because those make a calendar program send mail.
func Write(out io.Writer, entries iter.Seq2[Entry, error], off control.Off) error {
	entries = asShown(entries)
	const mostHeld = 8 << 20
	var held bytes.Buffer
	early := writer{bufio.NewWriterSize(&held, 512), off}
	since := map[string]int{} // each zone's first year
	for en, err := range entries {
		if err != nil {
			return err
		}
		if held.Len() < mostHeld {
			early.event(en)
			early.ownDays(en)
		}
		for _, zone := range []string{en.written(en.Zone), en.written(en.EndZone)} {
			since[zone] = min(en.Start.Year(), cmp.Or(since[zone], en.Start.Year()))
		}
	}
	delete(since, "")
	w := writer{bufio.NewWriter(out), off}
	w.line("BEGIN:VCALENDAR")
	w.line("VERSION:2.0")
	w.line("PRODID:-//argfence//emaildrop//EN")
	for _, zone := range slices.Sorted(maps.Keys(since)) {
		w.timezone(zone, since[zone])
	}
	_ = early.out.Flush() // A buffer cannot fail.
	if held.Len() < mostHeld {
		_, _ = held.WriteTo(w.out)
		entries = func(func(Entry, error) bool) {} // None is left to write.
	}
	for en, err := range entries {
		if err != nil {
			return err
		}
		w.event(en)
		w.ownDays(en)
	}
	w.line("END:VCALENDAR")
	return w.out.Flush()
}

// File returns the name and content of a calendar that holds the entry alone.
func (en Entry) File(off control.Off) (name string, content []byte) {
	var b bytes.Buffer
	_ = Write(&b, func(yield func(Entry, error) bool) { yield(en, nil) }, off) // neither side can fail
	return en.UID + ".ics", b.Bytes()
}

// written returns the zone that a time is written in. A bare offset becomes
// UTC, which every calendar knows, unless a repeat's weekdays depend on it.
func (en Entry) written(zone string) string {
	if en.Repeat == "" && !strings.Contains(zone, "/") {
		return ""
	}
	return zone
}

type writer struct {
	out *bufio.Writer // keeps its first error for Flush
	off control.Off
}

var plainLink = regexp.MustCompile(`^https?://[!-~]+$`)

func (w *writer) event(en Entry) {
	w.line("BEGIN:VEVENT")
	w.line("UID:" + en.UID)
	w.line("DTSTAMP:" + en.Modified.UTC().Format(utcLayout))
	w.line("SEQUENCE:" + strconv.Itoa(en.Sequence))
	w.line("DTSTART" + en.moment(en.Start, en.Zone))
	w.line("DTEND" + en.moment(en.End, en.EndZone))
	if rule := en.rule(); rule != "" {
		w.line("RRULE:" + rule)
	}
	for _, start := range en.Except {
		w.line("EXDATE" + en.moment(start, en.Zone))
	}
	w.text("SUMMARY", en.Title)
	w.text("LOCATION", en.Location)
	w.text("DESCRIPTION", en.shownDescription())
	if plainLink.MatchString(en.Link) {
		w.line("URL:" + en.Link)
	}
	if en.Cancelled {
		w.line("STATUS:CANCELLED")
	}
	if en.Doubtful() {
		w.line("STATUS:TENTATIVE")
	}
	w.alarms(en)
	w.line("END:VEVENT")
}

// alarms writes reminders that only show the title. An event that is off or in doubt disturbs nobody.
func (w *writer) alarms(en Entry) {
	if en.Cancelled || en.Doubtful() {
		return
	}
	for _, before := range en.Alarms {
		w.line("BEGIN:VALARM")
		w.line("ACTION:DISPLAY")
		w.line("TRIGGER:-PT" + strconv.Itoa(int(before.Minutes())) + "M")
		w.text("DESCRIPTION", cmp.Or(en.Title, "Event"))
		w.line("END:VALARM")
	}
}

// moment returns the parameters and value of a date or time.
func (en Entry) moment(t time.Time, zone string) string {
	zone = en.written(zone)
	switch {
	case en.AllDay:
		return ";VALUE=DATE:" + t.Format(dayLayout)
	case zone == "":
		return ":" + t.UTC().Format(utcLayout)
	}
	return ";TZID=" + zone + ":" + t.In(location(zone)).Format(localLayout)
}

var (
	plainRule = regexp.MustCompile(`^[A-Z]+=[A-Z0-9,+-]+(;[A-Z]+=[A-Z0-9,+-]+)*$`)
	lastDay   = regexp.MustCompile(`UNTIL=\d{8}\b`)
)

// rule returns the entry's RRULE. For an event with a time, UNTIL must be a time in UTC and not a day.
func (en Entry) rule() string {
	if !plainRule.MatchString(en.Repeat) {
		return ""
	}
	return lastDay.ReplaceAllStringFunc(en.Repeat, func(until string) string {
		last, err := time.ParseInLocation("UNTIL="+dayLayout, until, en.zone())
		if err != nil || en.AllDay {
			return until
		}
		return "UNTIL=" + last.AddDate(0, 0, 1).Add(-time.Second).UTC().Format(utcLayout)
	})
}

func (en Entry) description() string {
	var lines []string
	if en.Quote != "" {
		lines = append(lines, "“"+en.Quote+"”")
	}
	for _, flag := range en.Flags {
		lines = append(lines, flagPrefix+flag)
	}
	for _, remark := range en.Remarks {
		lines = append(lines, "Note: "+remark)
	}
	if en.From != "" {
		lines = append(lines, "From: "+en.From)
	}
	// The sender's lines are marked, so that none can pass for one of those above.
	for line := range strings.Lines(en.Details) {
		lines = append(lines, "| "+strings.TrimSuffix(line, "\n"))
	}
	return strings.Join(lines, "\n")
}

var escaper = strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\r\n", `\n`, "\n", `\n`, "\r", `\n`)

// text writes a text property. It escapes the value, so that a mail cannot end the line and add properties.
func (w *writer) text(name, value string) {
	if value == "" {
		return
	}
	if !w.off.Has(control.CalendarText) {
		value = strings.Map(printable, escaper.Replace(value))
	}
	w.line(name + ":" + value)
}

// printable replaces what a reader might take for a line's end, or what would reorder the text.
func printable(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
		return ' '
	}
	return r
}

// line writes a content line, folded between characters.
func (w *writer) line(s string) {
	for room := lineOctets; len(s) > room; room = lineOctets - 1 {
		cut := room
		for cut > room-utf8.UTFMax && !utf8.RuneStart(s[cut]) {
			cut--
		}
		_, _ = w.out.WriteString(s[:cut] + "\r\n ")
		s = s[cut:]
	}
	_, _ = w.out.WriteString(s + "\r\n")
}
