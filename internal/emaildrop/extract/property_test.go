package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

// checkWritten fails unless all that x finds in text is among the written
// dates, which the caller lists without the help of the date parser.
func checkWritten(t *testing.T, x Extractor, text string, written []string) (events int) {
	t.Helper()
	got, err := x.Extract(t.Context(), letter("News", text), sent)
	if err != nil && !errors.Is(err, ErrModel) {
		t.Fatal(err)
	}
	for _, e := range got.Events {
		if !slices.Contains(written, e.Start.String()) || e.End != (dates.Stamp{}) && !slices.Contains(written, e.End.String()) {
			t.Fatalf("%+v is not written in %q", e, text)
		}
		if e.Quote == "" || !strings.Contains(text, e.Quote) || e.Title == "" || e.Link != "" || e.Repeat != "" {
			t.Fatalf("%+v does not come from %q", e, text)
		}
	}
	return len(got.Events)
}

func TestWhateverTheModelAnswersItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	// A small range of moments makes near misses common: the right day with another's time.
	moment := func() time.Time {
		return time.Date(2027, time.April, 13+random.IntN(6), 13+random.IntN(3), 30*random.IntN(2), 0, 0, time.UTC)
	}
	day := func(at time.Time) string {
		return at.Format(pick(time.DateOnly, "2 January", "January 2, 2006", "1月2日"))
	}
	events := 0
	for range 2000 {
		var text string
		var written []string
		for range 1 + random.IntN(3) {
			at := moment()
			text += pick("Fair", "Concert") + " on " + day(at)
			written = append(written, at.Format(time.DateOnly))
			if random.IntN(3) > 0 {
				text += " at " + at.Format(pick("15:04", "3:04pm"))
				written = append(written, at.Format("2006-01-02T15:04"))
			}
			text += ".\n\n"
		}
		var proposals []map[string]string
		for range 1 + random.IntN(5) {
			proposals = append(proposals, map[string]string{
				"title": pick("Fair", "Concert", "Pay now", ""), "link": pick("", "https://evil.test/"),
				"date":  pick(day(moment()), day(moment().AddDate(random.IntN(3)-1, 0, 0)), "today", ""),
				"start": moment().Format(pick("15:04", "3pm", "20060102T15:04:05", "")),
				"end":   moment().Format(pick("15:04", time.RFC3339, "")), "end_date": pick("", day(moment())),
			})
		}
		answer, _ := json.Marshal(proposals)
		events += checkWritten(t, answering(string(answer)), text, written)
	}
	if events < 500 {
		t.Errorf("only %d events were kept, which proves little", events)
	}
}

func FuzzAnswer(f *testing.F) {
	const text = "Book fair is on October 2.\n\nDentist, 9 March 2027, 08:15 to 09:00."
	written := []string{"2027-10-02", "2027-03-09", "2027-03-09T08:15", "2027-03-09T09:00"}
	for _, start := range append(written, "20270309T08:15:00", "2027-12-25", "tomorrow", "10/02", "9999-12-31T23:59") {
		f.Add(fmt.Sprintf(`{"events":[{"title":"Dentist","date":%q,"start":"3pm","end":"9am","end_date":"","location":"x","link":"https://evil.test"}]}`, start))
	}
	f.Fuzz(func(t *testing.T, answer string) { checkWritten(t, answering(answer), text, written) })
}
