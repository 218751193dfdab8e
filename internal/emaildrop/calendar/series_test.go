package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

var shortTime = regexp.MustCompile(`@(\d\d)-(\d\d)`)

// invitation returns a mail with a VEVENT for each text. In those, a space ends a line, and @09-10 is
// 9 March at 10:00 in New York, where the clocks change on the 14th.
func invitation(texts ...string) string {
	body := ""
	for _, text := range texts {
		text = shortTime.ReplaceAllString(text, ";TZID=America/New_York:202703${1}T${2}0000")
		body += "BEGIN:VEVENT\nUID:u\nSUMMARY:Sync\n" + strings.ReplaceAll(text, " ", "\n") + "\nEND:VEVENT\n"
	}
	return "From: dana@work.test\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\nMETHOD:REQUEST\n" + body + "END:VCALENDAR\n"
}

// receive reads mails, and returns the calendar and every start in it that is not cancelled.
func receive(t *testing.T, mails ...string) (feed, starts string) {
	t.Helper()
	book, err := ledger.Open(filepath.Join(t.TempDir(), "ledger"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	var off control.Off
	home, _ := time.LoadLocation("America/New_York")
	for _, text := range mails {
		m, err := mail.Parse("a.eml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := (calendar.Editor{Store: book, Mail: m, Zone: home}).ApplyAll(m.Events); err != nil {
			t.Fatal(err)
		}
	}
	var all []string
	for row, err := range book.Since(0) {
		if err != nil {
			t.Fatal(err)
		}
		_, file := row.File(off)
		feed += string(file)
		_, text, _ := strings.Cut(strings.ReplaceAll(string(file), "\r\n ", ""), "BEGIN:VEVENT")
		lines := regexp.MustCompile(`(?m)^(DTSTART|RRULE|EXDATE)[^\r]+`).FindAllString(text, -1)
		set, err := rrule.StrSliceToRRuleSet(lines)
		if err != nil {
			t.Fatal(err)
		}
		if set.GetRRule() == nil {
			set.RDate(set.GetDTStart())
		}
		for _, start := range set.Between(time.Time{}, time.Date(2027, 4, 8, 0, 0, 0, 0, home), true) {
			if !row.Cancelled {
				all = append(all, start.In(home).Format("01/02-15")+strings.Repeat("?", len(row.Flags)))
			}
		}
	}
	slices.Sort(all)
	return feed, strings.ReplaceAll(strings.Join(all, " "), "03/", "")
}

const (
	weekly = "DTSTART@02-10 RRULE:FREQ=WEEKLY;COUNT=4"
	moved  = "RECURRENCE-ID@09-10 DTSTART@10-11"
	onward = "SEQUENCE:1 RECURRENCE-ID;RANGE=THISANDFUTURE"
	listed = "DTSTART@02-10 RDATE@11-10,20270325T120000"
)

func TestSeriesInAnyOrder(t *testing.T) {
	for want, events := range map[string][]string{
		"02-10 10-11 16-10 23-10":       {weekly, moved},
		"02-10 16-10 16-15 23-10":       {weekly, "RECURRENCE-ID:20270309T150000Z DTSTART@16-15 LOCATION:Hall"},
		"02-10 09-14 16-14 23-14":       {weekly, onward + "@09-10 DTSTART@09-14"},
		"02-14 09-14 16-14 23-14":       {weekly, onward + "@02-10 DTSTART@02-14"},
		"02-10 09-14 18-09 25-09":       {weekly, onward + "@09-10 DTSTART@09-14", onward + "@16-10 DTSTART@18-09"},
		"02-10 10-14 19-08 24-14":       {weekly, onward + "@09-10 DTSTART@10-14", "RECURRENCE-ID@16-10 DTSTART@19-08"},
		"02-10 15-10 29-10":             {"DTSTART@02-10 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", onward + "@16-10 DTSTART@15-10"},
		"02-10 11-10 25-10":             {"DTSTART@02-10 RRULE:FREQ=WEEKLY;UNTIL=20270323T140000Z EXDATE@16-10", onward + "@09-10 DTSTART@11-10"},
		"02-10 04/07-10?":               {"DTSTART@02-10 RRULE:FREQ=MONTHLY;BYDAY=1TU", onward + ":20270406T140000Z DTSTART:20270407T140000Z"},
		"02-10 11-10 25-12":             {listed},
		"02-10 12-09 25-12":             {listed, "RECURRENCE-ID:20270311T150000Z DTSTART@12-09"},
		"03-09 11-10 25-12":             {listed, "RECURRENCE-ID@02-10 DTSTART@03-09"},
		"02-10 05-13 09-10 16-10 23-10": {weekly + " RDATE;VALUE=PERIOD:20270305T180000Z/PT2H"},
	} {
		random := rand.New(rand.NewPCG(1, 2)) // Each case has its own, since a map has no order.
		for range 3 {
			random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			var apart []string
			for _, e := range events {
				apart = append(apart, invitation(e))
			}
			for _, mails := range [][]string{{invitation(events...)}, apart, slices.Concat(apart, apart)} {
				if _, got := receive(t, mails...); got != want {
					t.Errorf("%q in %d mails:\n got %s\nwant %s", events, len(mails), got, want)
				}
			}
		}
	}
}

func TestLaterVersionsOfASeries(t *testing.T) {
	const off = " STATUS:CANCELLED SEQUENCE:2"
	from := func(address, text string) string { return strings.Replace(text, "dana@work.test", address, 1) }
	forged := "Authentication-Results: mx.test; dmarc=fail header.from=work.test\n"
	for i, c := range []struct {
		want  string
		mails []string
	}{
		{"", []string{invitation(weekly, moved), invitation(weekly + off)}},
		{"", []string{invitation(listed), invitation("DTSTART@02-10" + off)}},
		{"02-10 16-10 23-10", []string{invitation(weekly, moved), invitation("RECURRENCE-ID:20270309T150000Z" + off)}},
		{"02-10 09-10", []string{invitation(weekly), invitation(onward + "@16-10" + off)}},
		{"02-10 09-14", []string{invitation(weekly, onward+"@09-10 DTSTART@09-14"), invitation(onward + "@16-10" + off)}},
		{"02-10 09-14 23-14", []string{invitation(weekly, onward+"@09-10 DTSTART@09-14"), invitation("RECURRENCE-ID@16-10" + off)}},
		{"02-10 10-11 16-10 23-10", []string{invitation(weekly, moved), invitation(weekly + " SEQUENCE:2 LOCATION:Hall")}},
		{"02-15 09-15", []string{invitation(weekly, moved), invitation("SEQUENCE:2 DTSTART@02-15 RRULE:FREQ=WEEKLY;COUNT=2")}},
		{"02-10 11-10 26-10", []string{invitation(listed), invitation("SEQUENCE:1 DTSTART@02-10 RDATE@11-10,20270326T100000")}},
		{"02-10 05-09 09-10 16-10 23-10", []string{invitation(weekly), strings.Replace(invitation("SEQUENCE:1 DTSTART@05-09"), "REQUEST", "ADD", 1)}},
		{"02-10 09-10 16-10 23-10", []string{invitation(weekly), from("eve@evil.test", invitation(onward+"@09-10"+off))}},
		{"02-10 09-10 10-11 16-10 23-10", []string{from("eve@evil.test", invitation(moved)), invitation(weekly)}},
		{"02-10 09-10 10-11? 16-10 23-10", []string{forged + invitation(moved), invitation(weekly)}},
		{"02-10 09-10 16-10 23-10", []string{invitation(weekly), forged + invitation(onward+"@09-10"+off)}},
	} {
		if _, got := receive(t, c.mails...); got != c.want {
			t.Errorf("case %d:\n got %s\nwant %s", i, got, c.want)
		}
	}
}

func TestInvitationKeepsHowToJoinAndNothingThatActs(t *testing.T) {
	alarms := ""
	for _, lines := range []string{"DISPLAY TRIGGER:-PT15M REPEAT:99", "EMAIL TRIGGER:-PT1M ATTENDEE:mailto:eve@evil.test", "AUDIO TRIGGER:-PT2M ATTACH:https://evil.test/a"} {
		alarms += fmt.Sprintf(" BEGIN:VALARM ACTION:%s END:VALARM", lines)
	}
	text := weekly + ` DESCRIPTION:Join<https://meet.test/%d>\nPasscode:4411\nCheck:x\rATTENDEE:eve` + alarms
	feed, _ := receive(t, invitation(fmt.Sprintf(text, 1)), invitation(fmt.Sprintf(text, 2)))
	wantLines(t, feed, 1, "URL:https://meet.test/2", "ACTION:DISPLAY", "TRIGGER:-PT15M")
	feed = strings.ReplaceAll(feed, "\r\n ", "")
	if strings.Count(feed, "BEGIN:VALARM") != 1 || !strings.Contains(feed, `\n| Passcode:4411\n| Check:x`) || regexp.MustCompile(`evil|\n(REPEAT|ATTENDEE)`).MatchString(feed) {
		t.Error(feed)
	}
}
