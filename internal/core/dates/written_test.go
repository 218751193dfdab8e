package dates

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func stamp(t *testing.T, s string) Stamp {
	t.Helper()
	want, ok := Parse(s)
	if !ok {
		t.Fatalf("Parse(%q) failed", s)
	}
	return want
}

func TestWritten(t *testing.T) {
	for _, c := range []struct{ text, yes, no string }{
		{"Dinner on April 5, 2031 at 7pm", "2031-04-05 2031-04-05T19:00", "2031-04-05T07:00 2031-04-05T00:00 2032-04-05 2031-05-04"},
		{"April 5", "2030-04-05 2031-04-05", "2032-04-05 2029-04-05"},
		{"March 10", "2030-03-10 2031-03-10", "2032-03-10"},
		{"tomorrow at 8", "2031-03-11T08:00 2031-03-11T20:00", "2031-03-10T08:00"},
		{"tomorrow at 08:00 or 10:30", "2031-03-11T08:00 2031-03-11T10:30", "2031-03-11T20:00 2031-03-11T22:30"},
		{"next Thursday", "2031-03-13 2031-03-20", "2031-03-27 2031-03-06"},
		{"来週木曜日", "2031-03-20", "2031-03-13"},
		{"April 5, 3-5pm", "2031-04-05T15:00 2031-04-05T17:00", "2031-04-05T16:00 2031-04-05T03:00"},
		{"from May 6th to May 9th 2033", "2033-05-06 2033-05-09", "2033-05-07 2031-05-06"},
		{"6-9 May 2033", "2033-05-06 2033-05-09", "2033-05-08"},
		{"on 2031-04-05 at 12:00 for one hour", "2031-04-05T12:00 2031-04-05T13:00", "2031-04-05T12:30"},
		{"Book 2031-04-05 with Ann at 23:30, two hours long", "2031-04-05T23:30 2031-04-06T01:30", "2031-04-05T01:30"},
		{"Is 12:00 on 2031-04-05 free? Then book 12:00 for one hour. I leave at 15:00.", "2031-04-05T13:00", "2031-04-05T15:00"},
		{"A 2 hour long slot on 2031-04-05 at 10:00 or at 16:00", "2031-04-05T12:00 2031-04-05T18:00", "2031-04-05T14:00"},
		{"a week after 5 April 2031", "2031-04-05 2031-04-12", "2031-04-06"},
		{"03/04/2031", "2031-03-04 2031-04-03", ""},
		{"03/04/2031 and 25/04/2031", "2031-04-03", "2031-03-04"},
		{"03/04/2031 and 04/25/2031", "2031-03-04", "2031-04-03"},
		{"2031-03-04", "2031-03-04", "2031-04-03"},

		// A time belongs to one date.
		{"On April 5 the doors open at 6pm.", "2031-04-05T18:00", ""},
		{"At 6pm the doors open, as always on April 5.", "2031-04-05T18:00", ""},
		{"The fair is on April 5. My shift ends at 6pm.", "2031-04-05", "2031-04-05T18:00"},
		{"The fair is on April 5.\nMy shift ends at 6pm.", "", "2031-04-05T18:00"},
		{"On April 5 Dr. Oda speaks at 6pm", "2031-04-05T18:00", ""},
		{"April 5 at 9 a.m. My shift ends at 6pm.", "2031-04-05T09:00", "2031-04-05T18:00"},
		{"April 5 at 9am and April 6 at 2pm", "2031-04-05T09:00 2031-04-06T14:00", "2031-04-05T14:00 2031-04-06T09:00"},
		{"April 5 and April 6 at 2pm", "2031-04-06T14:00", "2031-04-05T14:00"},
		{"On April 5 we rehearse the whole play at 2pm, and April 6 is free", "2031-04-05T14:00", "2031-04-06T14:00"},
		{"April 5 is free so the 2pm show is April 6", "2031-04-06T14:00", "2031-04-05T14:00"},
		{"On April 5 we visit at 3 schools", "", "2031-04-05T15:00"},
		{"4月5日は休みです。開店は10時です。", "", "2031-04-05T10:00"},
		{"## April 5\n\n- 09:00 Welcome\n- 14:00 Tour\n\n## April 6\n- 11:00 Close\n## Notes\nDesk shuts 17:00",
			"2031-04-05T09:00 2031-04-05T14:00 2031-04-06T11:00", "2031-04-05T11:00 2031-04-06T14:00 2031-04-06T17:00"},
		{"日時：4月5日（土）\n場所：体育館\n受付：13時30分", "2031-04-05T13:30", ""},
		{"April 5\n" + strings.Repeat("text\n", headingReach) + "Close 6pm", "", "2031-04-05T18:00"},
		{"Date: Sat, 5 Apr 2031 08:00:00 +0000\nCall me at 6pm", "2031-04-05T08:00", "2031-04-05T18:00"},

		// Tool results.
		{`{"start":"2031-04-05T10:00:31.5Z","end":"2031-04-05 11:00:00"}`, "2031-04-05T10:00 2031-04-05T11:00", "2031-04-05T23:00"},
		{`[{"time":"14:00","day":"2031-04-05"},{"time":"16:00","day":"2031-04-06"}]`,
			"2031-04-05T14:00 2031-04-06T16:00", "2031-04-05T16:00 2031-04-06T14:00"},
		{`{"body":"Agenda\nApril 5\n14:00 Tour"}`, "2031-04-05T14:00", ""},
		{"- day: '2031-04-05'\n  time: '14:00'\n- time: '16:00'\n  day: '2031-04-06'", "2031-04-05T14:00", "2031-04-05T16:00"},
	} {
		for want, list := range map[bool]string{true: c.yes, false: c.no} {
			for s := range strings.FieldsSeq(list) {
				if _, _, got := Written(c.text, stamp(t, s), now); got != want {
					t.Errorf("Written(%q, %s) = %t", c.text, s, got)
				}
			}
		}
	}
}

func TestWrittenSpan(t *testing.T) {
	const text = "Hello. On April 5 the doors open at 6pm. Bye."
	start, end, _ := Written(text, stamp(t, "2031-04-05T18:00"), now)
	if got := text[start:end]; got != "April 5 the doors open at 6pm" {
		t.Errorf("got %q", got)
	}
}

func TestWrittenWithoutNow(t *testing.T) {
	const text = "April 5, 2031 is off, so come tomorrow at 3pm or on April 7."
	for s, want := range map[string]bool{"2031-04-05": true, "2031-04-05T15:00": false, "2031-04-07": false} {
		if _, _, got := Written(text, stamp(t, s), time.Time{}); got != want {
			t.Errorf("Written(%s) = %t", s, got)
		}
	}
	if _, _, ok := Written(text, Stamp{}, time.Time{}); ok {
		t.Error("the zero Stamp is written")
	}
}

// Every spelling of a stamp grounds that stamp, and none that differs in one field.
func TestWrittenSpellings(t *testing.T) {
	days := []string{
		"2006-01-02", "2006/1/2", "2006.01.02", "January 2, 2006", "Jan 2 2006", "2 January 2006",
		"Mon, 02 Jan 2006", "Monday, January 2, 2006", "02-Jan-2006", "2006年1月2日",
	}
	clocks := []string{"%s 15:04", "%s at 3:04pm", "%s, 3:04 PM", "3.04pm on %s", "%s 15:04:00", "%s 15h04", "%s 15時04分", "%s\n- 15:04 talk"}
	frames := []string{"%s", "See you %s, then.", `{"when":"%s"}`, "予定は%sです。"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 5000 {
		at := time.Date(1990, 1, 1, 0, random.IntN(60*365*wholeDay), 0, 0, time.UTC)
		before, after, _ := strings.Cut(pick(clocks), "%s")
		text := fmt.Sprintf(pick(frames), at.Format(before)+at.Format(pick(days))+at.Format(after))
		day, minute := dateOf(at), at.Hour()*hour+at.Minute()
		for s, want := range map[Stamp]bool{
			day: true, day.at(minute): true,
			day.add(0, 1): false, day.add(-1, 0): false, day.add(12, 0): false, day.add(0, -1).at(minute): false,
			day.at(minute + 1): false, day.at(minute - hour): false,
		} {
			if _, _, got := Written(text, s, now); got != want {
				t.Fatalf("Written(%q, %s) = %t", text, s, got)
			}
		}
	}
}
