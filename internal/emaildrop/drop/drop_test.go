package drop

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMaildirInTheInboxIsPointedOut(t *testing.T) {
	var log strings.Builder
	f := Folder{Dir: t.TempDir(), Log: slog.New(slog.NewTextHandler(&log, nil))}
	if err := errors.Join(os.MkdirAll(f.path(inbox, "School", "cur"), 0o700), f.Once(t.Context())); err != nil || !strings.Contains(log.String(), "folder=School") {
		t.Errorf("got %v, and the log %q", err, &log)
	}
}

func TestTheLogGivesStartsInTheUsersZone(t *testing.T) {
	var log strings.Builder
	f := Folder{Dir: t.TempDir(), Log: slog.New(slog.NewTextHandler(&log, nil))}
	f.Now = func() time.Time { return time.Date(2027, time.January, 2, 0, 0, 0, 0, time.UTC) }
	const berlin = "DTSTART;TZID=Europe/Berlin:"
	for n, test := range []struct{ fields, verb, start string }{
		{"UID:a\nSUMMARY:Talk\n" + berlin + "20270114T100000", "added", "2027-01-14T09:00Z"},
		{"UID:a\nSUMMARY:Talk\nSEQUENCE:1\n" + berlin + "20270115T003000", "changed", "2027-01-14T23:30Z"},
		{"UID:b\nSUMMARY:Fair\nDTSTART;VALUE=DATE:20270120", "added", "2027-01-20"},
	} {
		log.Reset()
		text := "BEGIN:VCALENDAR\nBEGIN:VEVENT\n" + test.fields + "\nEND:VEVENT\nEND:VCALENDAR\n"
		err := errors.Join(os.MkdirAll(f.path(inbox), 0o700), os.WriteFile(f.path(inbox, fmt.Sprint(n, ".ics")), []byte(text), 0o600), f.Once(t.Context()))
		if got := log.String(); err != nil || !strings.Contains(got, "msg="+test.verb) || !strings.Contains(got, "start="+test.start+" ") {
			t.Errorf("want %s at %s; got %v, and the log %q", test.verb, test.start, err, got)
		}
	}
}

// BenchmarkOnce puts one mail of each shape into a new calendar.
func BenchmarkOnce(b *testing.B) {
	const header = "From: ann@school.example\nDate: Mon, 10 May 2027 09:00:00 +0100\nContent-Type: text/%s; charset=utf-8\n\n"
	for name, shape := range map[string]struct{ kind, layout string }{
		"English":  {"plain", "The club meets on 2 January 2006 at 15:04 in the hall.\n"},
		"Japanese": {"plain", "いつもご協力ありがとうございます。懇談会は2006年1月2日 15時から体育館で行います。\n\n"},
		"HTML":     {"html", `<table><tr><td style="padding:9px;color:gray"><p>The club meets on 2 January 2006 at 15:04.</table>`},
		"calendar": {"calendar", "BEGIN:VEVENT\nSUMMARY:Talk\nDTSTART;TZID=Europe/London:20060102T150405\nEND:VEVENT\n"},
	} {
		for _, events := range []int{500, 5000} {
			var text strings.Builder
			fmt.Fprintf(&text, header, shape.kind)
			for n := range events {
				text.WriteString(time.Date(2027, time.June, 1+n, 16, 0, 0, 0, time.UTC).Format(shape.layout))
			}
			b.Run(fmt.Sprint(name, "/", events), func(b *testing.B) {
				for b.Loop() {
					f := Folder{Dir: b.TempDir()}
					if err := errors.Join(os.Mkdir(f.path(inbox), 0o700), os.WriteFile(f.path(inbox, "a.eml"), []byte(text.String()), 0o600), f.Once(b.Context())); err != nil {
						b.Fatal(err)
					}
					if written, _ := os.ReadDir(f.path(outbox)); len(written) != events+1 {
						b.Fatalf("%d files in the outbox", len(written))
					}
				}
			})
		}
	}
}
