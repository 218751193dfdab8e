package calendar

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func weeklyEntry() Entry {
	start := time.Date(2027, time.March, 23, 19, 0, 0, 0, location("Europe/London"))
	return Entry{
		UID: "u", Title: "Choir; altos, too", Location: "Hall", Quote: "Choir is on Tuesdays.", Repeat: "FREQ=WEEKLY;UNTIL=20270413",
		Alarms: []time.Duration{time.Hour}, Start: start, End: start.Add(time.Hour), Zone: "Europe/London", EndZone: "Europe/London",
	}
}

func mustParse(t *testing.T, data []byte) *File {
	t.Helper()
	f, err := ParseFile(data, location("Europe/London"))
	if err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	return f
}

func TestAnAppsSpellingIsNoEdit(t *testing.T) {
	for _, respelling := range [][]string{
		{"\r\n", "\n"},
		{"DTSTART;TZID=Europe/London:20270323T190000", "DTSTART:20270323T190000Z"},
		{";TZID=Europe/London", `;TZID="GMT Standard Time"`},
		{";TZID=Europe/London", ";TZID=/mozilla.org/20050126_1/Europe/London"},
		{"DTEND;TZID=Europe/London:20270323T200000", "DURATION:PT60M"},
		{"RRULE:FREQ=WEEKLY;", "RRULE:INTERVAL=1;FREQ=WEEKLY;"},
		{"SUMMARY:Choir", "summary;ALTREP=\"cid:a\":Ch\r\n oir"},
		{"-PT60M", "-PT1H"},
	} {
		en := weeklyEntry()
		_, data := en.File(nil)
		h := History{Seen: en.ours().fields()}
		respelt := strings.ReplaceAll(string(data), respelling[0], respelling[1])
		edited := h.Learn(&en, mustParse(t, []byte(respelt)))
		if respelt == string(data) || len(edited) > 0 || h.Outdated(en) {
			t.Errorf("%q counts as an edit of %v", respelling[1], edited)
		}
	}
}

func TestOnlyAnInvitationsAlarmsGoWithItsCancellation(t *testing.T) {
	for trigger, kept := range map[string]bool{"-PT60M": false, "-PT5M": true} {
		en := weeklyEntry()
		_, data := en.File(nil)
		h := History{Seen: en.ours().fields()}
		theirs := mustParse(t, bytes.Replace(data, []byte("-PT60M"), []byte(trigger), 1))
		h.Learn(&en, theirs)
		en.Cancelled = true
		if merged, _ := h.Merge(en, theirs); bytes.Contains(merged, []byte(trigger)) != kept {
			t.Errorf("with %s:\n%s", trigger, merged)
		}
	}
}

// In any order of mails, edits, lost answers and exchanges, a field is the user's last value if they
// ever set it, and else the last mail's.
func TestTheUsersFieldsAlwaysWin(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		en := weeklyEntry()
		_, server := en.File(nil)
		h := History{Seen: en.ours().fields()}
		own := map[string]string{}
		exchange := func(answered bool) {
			theirs := mustParse(t, server)
			en.ByUser.Count += len(h.Learn(&en, theirs))
			if data, changed := h.Merge(en, theirs); changed {
				h.Try(data)
				server = data
				if answered {
					h.Confirm()
				}
			}
		}
		for step := range 12 {
			text := strings.Repeat("x", step+1)
			switch random.IntN(6) {
			case 0:
				en.Title = text
			case 1:
				en.Location = text
			case 2, 3:
				p := property{name: []string{"SUMMARY", "LOCATION"}[random.IntN(2)], value: "own" + text}
				f := mustParse(t, server)
				f.event.replace(&component{lines: []property{p}}, p.name)
				server, own[p.name] = f.bytes(), p.value
			default:
				exchange(random.IntN(2) == 0)
			}
		}
		exchange(true)
		want := map[string]string{"SUMMARY": en.Title, "LOCATION": en.Location}
		maps.Copy(want, own)
		for name, value := range want {
			if got := []string{mustParse(t, server).event.text(name), en.ours().event.text(name)}; !slices.Equal(got, []string{value, value}) {
				t.Errorf("seed %d: the server and the feed have %s %q, want %q", seed, name, got, value)
			}
		}
	}
}

// Whatever a server holds, the entry can still be written, and what is sent back can be read again.
func FuzzServerFile(f *testing.F) {
	_, data := weeklyEntry().File(nil)
	f.Add(data)
	f.Add(bytes.Replace(data, []byte("END:VEVENT"), []byte("EXDATE:1,2\nEND:VEVENT\nBEGIN:VEVENT\nRECURRENCE-ID:\nDTSTART:20270101\nEND:VEVENT"), 1))
	f.Add([]byte("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;TZID=Nowhere:20270101T100000\nRRULE:x\\nATTENDEE:y\nEND:VEVENT\nEND:VCALENDAR"))
	f.Fuzz(func(t *testing.T, data []byte) {
		theirs, err := ParseFile(data, time.UTC)
		if err != nil {
			return
		}
		en := weeklyEntry()
		h := History{Seen: en.ours().fields()}
		h.Learn(&en, theirs)
		en.ByUser.Count++
		en.Start, en.Cancelled = en.Start.Add(time.Minute), true
		if ours := en.ours(); ours == nil || ours.event.first("ATTENDEE").name != "" {
			t.Fatal("the server's text left its property")
		}
		if merged, changed := h.Merge(en, theirs); changed {
			mustParse(t, merged)
		}
	})
}

func TestAFeedOfAnySizeHoldsEachEventOnce(t *testing.T) {
	en := weeklyEntry()
	en.Quote = strings.Repeat("x", 1<<20)
	for _, events := range []int{2, 9} {
		var feed bytes.Buffer
		err := Write(&feed, func(yield func(Entry, error) bool) {
			for n := 0; n < events && yield(en, nil); {
				n++
			}
		}, nil)
		if got := bytes.Count(feed.Bytes(), []byte("END:VEVENT")); err != nil || got != events {
			t.Errorf("%d of %d events, and %v", got, events, err)
		}
	}
}
