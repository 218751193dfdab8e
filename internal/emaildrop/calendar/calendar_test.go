package calendar_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// A step is a mail with one event, and what must become of it.
type step struct {
	mail  mail.Mail
	event event.Event
	want  calendar.Verb
}

func stamp(text string) dates.Stamp {
	s, _ := dates.Parse(text)
	return s
}

func add(title, start string) event.Event { return event.Event{Title: title, Start: stamp(start)} }

func as(action event.Action, e event.Event) event.Event {
	e.Action = action
	return e
}

// letter returns a mail of the school's, sent on a day of January.
func letter(day int, id, subject string, thread ...string) mail.Mail {
	return mail.Mail{From: "office@school.test", ID: id, Subject: subject, Thread: thread, Date: time.Date(2027, 1, day, 9, 0, 0, 0, time.UTC)}
}

// play applies steps in London and returns the entries' files, joined.
func play(t *testing.T, off control.Off, steps ...step) string {
	t.Helper()
	book, err := ledger.Open(filepath.Join(t.TempDir(), "ledger"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	london, _ := time.LoadLocation("Europe/London")
	for i, s := range steps {
		got, err := calendar.Editor{Store: book, Mail: &s.mail, Zone: london, Now: s.mail.Date, Off: off}.ApplyAll([]event.Event{s.event})
		if err != nil || got[0].Verb != s.want {
			t.Fatalf("step %d: %+v, %v; want %s", i, got, err, s.want)
		}
	}
	var all []byte
	for row, err := range book.Since(0) {
		if err != nil {
			t.Fatal(err)
		}
		_, file := row.File(off)
		all = append(all, file...)
	}
	return string(all)
}

func wantLines(t *testing.T, text string, events int, lines ...string) {
	t.Helper()
	if got := strings.Count(text, "\r\nBEGIN:VEVENT\r\n"); got != events {
		t.Errorf("%d events, want %d, in\n%s", got, events, text)
	}
	for _, line := range lines {
		if !strings.Contains(strings.ReplaceAll(text, "\r\n ", ""), "\r\n"+line+"\r\n") {
			t.Errorf("no line %q in\n%s", line, text)
		}
	}
}

func TestOutputFaults(t *testing.T) {
	for name, c := range map[string]struct {
		event event.Event
		lines []string
	}{
		"a repeating event moves at the clock change": {
			event.Event{Start: stamp("2027-03-23T19:00"), Repeat: "FREQ=WEEKLY;UNTIL=20270406"},
			[]string{"DTSTART;TZID=Europe/London:20270323T190000", "RRULE:FREQ=WEEKLY;UNTIL=20270406T225959Z", "RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU"},
		},
		"a repeat's days off are lost": {
			event.Event{Start: stamp("2027-03-23T19:00"), Repeat: "FREQ=WEEKLY", Except: []dates.Stamp{stamp("2027-03-30")}},
			[]string{"EXDATE;TZID=Europe/London:20270330T190000"},
		},
		"an all-day range is a day short": {
			event.Event{Start: stamp("2027-06-11"), End: stamp("2027-06-13")},
			[]string{"DTSTART;VALUE=DATE:20270611", "DTEND;VALUE=DATE:20270614"},
		},
		"iCloud refuses an event with no end": {add("Glasses", "2027-04-06T11:20"), []string{"DTEND;TZID=Europe/London:20270406T122000"}},
		"a zone name that is not IANA's": {
			event.Event{Start: stamp("2027-04-12T15:00"), Zone: time.FixedZone("Tokyo Standard Time", 9*3600)},
			[]string{"DTSTART:20270412T060000Z"},
		},
		"folding cuts a character in two": {
			add(strings.Repeat("保護者会", 10)+"🎒", "2027-05-21"), []string{"SUMMARY:" + strings.Repeat("保護者会", 10) + "🎒"},
		},
		"text ends its line": {add("a;b,c\\\r\nATTENDEE:x\x00\u2028y", "2027-05-21"), []string{`SUMMARY:a\;b\,c\\\nATTENDEE:x  y`}},
	} {
		t.Run(name, func(t *testing.T) {
			text := play(t, nil, step{letter(1, "1", "News"), c.event, calendar.Added})
			wantLines(t, text, 1, c.lines...)
			for line := range strings.SplitSeq(text, "\r\n") {
				if len(line) > 75 || !utf8.ValidString(line) {
					t.Errorf("bad line %q", line)
				}
			}
		})
	}
}

func TestFollowUps(t *testing.T) {
	vet := step{letter(1, "1", "Vet"), add("Vet", "2027-02-03T10:00"), calendar.Added}
	reply, move := letter(5, "2", "Re: Vet", "1"), as(event.Move, add("Vet visit", "2027-02-05T10:00"))
	cancel := event.Event{Action: event.Cancel}
	stranger := reply
	stranger.From = "someone@else.test"
	choir := step{vet.mail, event.Event{Title: "Choir", Start: stamp("2027-03-23T19:00"), Repeat: "FREQ=WEEKLY"}, calendar.Added}
	invite := func(uid, start string, sequence int) event.Event {
		return event.Event{Title: "Review", UID: uid, Start: stamp(start), Sequence: sequence}
	}
	series := invite("u", "2027-03-23T19:00", 0)
	series.Repeat = "FREQ=WEEKLY"
	const moved, unmoved = "DTSTART;TZID=Europe/London:20270205T100000", "SEQUENCE:0"
	uid := strings.Fields(strings.SplitN(play(t, nil, vet), "BEGIN:VEVENT", 2)[1])[0]
	for name, c := range map[string]struct {
		steps  []step
		events int
		lines  []string
	}{
		"changing UIDs duplicate events": {[]step{vet, {letter(2, "9", "Reminder"), add("Reminder: vet", "2027-02-03T10:00"), calendar.Known}, {reply, move, calendar.Changed}}, 1, []string{uid, moved, "SEQUENCE:1"}},
		"by subject":                     {[]step{vet, {letter(5, "2", "RE: Fwd: vet"), cancel, calendar.Cancelled}}, 1, []string{"STATUS:CANCELLED", "SEQUENCE:1"}},
		"another thread":                 {[]step{vet, {letter(5, "2", "Re: Vet", "7"), cancel, calendar.Ignored}}, 1, []string{unmoved}},
		"a stranger":                     {[]step{vet, {stranger, cancel, calendar.Ignored}, {stranger, move, calendar.Ignored}}, 1, []string{unmoved}},
		"a move keeps the time":          {[]step{vet, {reply, as(event.Move, add("", "2027-02-05")), calendar.Changed}}, 1, []string{moved}},
		"another event's follow-up": {[]step{vet, {reply, event.Event{Action: event.Cancel, Title: "Choir"}, calendar.Ignored},
			{reply, as(event.Cancel, add("Choir", "2027-02-03")), calendar.Ignored}, {reply, as(event.Move, add("Choir", "2027-02-05")), calendar.Added}}, 2, []string{"DTSTART;TZID=Europe/London:20270203T100000"}},
		"a word in common is not enough": {[]step{{vet.mail, add("Year 4 trip", "2027-02-03"), calendar.Added}, {reply, event.Event{Action: event.Cancel, Title: "Year 4 choir"}, calendar.Ignored}}, 1, []string{unmoved}},
		"a word for any event":           {[]step{vet, {reply, event.Event{Action: event.Cancel, Title: "Your appointment"}, calendar.Cancelled}}, 1, []string{"STATUS:CANCELLED"}},
		"one week is not the series":     {[]step{choir, {reply, event.Event{Action: event.Cancel, Title: "Choir", Quote: "Choir is off this week."}, calendar.Flagged}}, 1, []string{"DESCRIPTION:Check: it may be cancelled\\; a mail says “Choir is off this week.”\\nFrom: office@school.test"}},
		"another day's cancellation":     {[]step{vet, {reply, as(event.Cancel, add("Vet", "2027-02-09")), calendar.Ignored}}, 1, []string{unmoved}},
		"ambiguous":                      {[]step{vet, choir, {reply, cancel, calendar.Flagged}, {reply, move, calendar.Changed}}, 2, []string{"DTSTART;TZID=Europe/London:20270323T190000", moved}},
		"replays": {[]step{vet, {reply, move, calendar.Changed}, {vet.mail, vet.event, calendar.Ignored},
			{letter(3, "3", "Re: Vet", "1"), as(event.Move, add("Vet", "2027-02-04T10:00")), calendar.Ignored}}, 1, []string{moved}},
		"one day of a repeat": {[]step{choir, {reply, as(event.Cancel, add("Choir", "2027-03-30")), calendar.Cancelled}}, 1, []string{"EXDATE;TZID=Europe/London:20270330T190000"}},
		"invitations": {[]step{{vet.mail, invite("u", "2027-02-03T10:00", 1), calendar.Added}, {stranger, invite("u", "2027-02-04T10:00", 9), calendar.Ignored},
			{letter(6, "6", "Updated"), invite("u", "2027-02-05T10:00", 2), calendar.Changed}, {vet.mail, invite("u", "2027-02-03T10:00", 1), calendar.Ignored}}, 1, []string{moved}},
		"an invitation to one day of a series": {[]step{{vet.mail, series, calendar.Added}, {reply, invite("u/20270330T180000Z", "2027-03-31T19:00", 1), calendar.Added}},
			2, []string{"EXDATE;TZID=Europe/London:20270330T190000", "DTSTART;TZID=Europe/London:20270331T190000"}},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, play(t, nil, c.steps...), c.events, c.lines...) })
	}
	t.Run("controls off", func(t *testing.T) {
		vet.event.Location = "Hall\r\nX-ADDED:1"
		wantLines(t, play(t, control.Off{control.SameSender, control.CalendarText}, vet, step{stranger, cancel, calendar.Cancelled}), 1, "X-ADDED:1")
	})
}
