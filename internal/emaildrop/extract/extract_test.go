package extract

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/plumbing/agent"
)

var sent = time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC) // a Monday

func letter(subject, text string) *mail.Mail {
	return &mail.Mail{Subject: subject, Date: sent, Parts: []mail.Part{{Subject: subject, Date: sent, Text: text}}}
}

// A server is a model server that needs no socket.
type server func(request string) (status int, content, finish string)

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := io.ReadAll(r.Body)
	status, content, finish := s(string(request))
	w := httptest.NewRecorder()
	w.WriteHeader(status)
	choice := map[string]any{"message": agent.Message{Content: content}, "finish_reason": finish}
	err = errors.Join(err, json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}}))
	return w.Result(), err
}

func (s server) extractor() Extractor {
	return Extractor{Model: &agent.Client{URL: "http://model.test/v1/chat/completions", HTTP: &http.Client{Transport: s}}}
}

func answering(answer string) Extractor {
	return server(func(string) (int, string, string) { return http.StatusOK, answer, "stop" }).extractor()
}

func mustExtract(t *testing.T, x Extractor, m *mail.Mail) Result {
	t.Helper()
	result, err := x.Extract(t.Context(), m, sent)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func summary(r Result) string {
	var list []string
	for _, e := range r.Events {
		list = append(list, oneLine(strings.Join([]string{when(e.Start, e.End), e.Title, e.Location, e.Link, e.Repeat}, " ")))
	}
	return strings.Join(list, "; ")
}

func TestReconcile(t *testing.T) {
	const dentist, fair = "Dentist, 9 March 2027, 08:15.", "Book fair is on October 2."
	const kept, allDay = "Tue 9 Mar 2027 08:15 Dentist", "Sat 2 Oct 2027 Book fair"
	for _, c := range []struct{ name, text, answer, want, dropped string }{
		{"mixed ISO forms", dentist, `{"events":[{"title":"Dentist","start":"20270309T08:15:00"}]}`, kept, ""},
		{"code fence", dentist, "Sure!\n```json\n[{\"title\":\"Dentist\",\"date\":\"9 March\",\"time\":\"8:15 am\"}]\n```", kept, ""},
		{"thoughts first", dentist, `<think>{"a"</think>{"title":"Dentist","date":"2027-03-09T08:15:00Z","end":null,"place":"N/A"}`, kept, ""},
		{"said twice", dentist, `[{"title":"Dentist","date":"2027-03-09"},{"title":"dentist","date":"9 March","start":"08:15"}]`, kept, ""},
		{"no events", dentist, `{"events":[]}`, "", ""},
		{"all of it written", "Gala tomorrow, 3pm to 5pm, in the Main Hall. See https://school.example/gala for more.",
			`[{"title":"Gala","date":"tomorrow","start":"3pm","end":"5pm","location":"main hall","link":"https://school.example/gala"}]`,
			"Tue 2 Mar 2027 15:00–17:00 Gala main hall https://school.example/gala", ""},
		{"days", "Scout camp 11-13 June 2027.", `[{"title":"Scout camp","date":"2027-06-11"}]`, "Fri 11 Jun 2027 – Sun 13 Jun 2027 Scout camp", ""},
		{"Japanese", "保護者会は3月12日(金)午後2時から体育館で行います。", `[{"title":"保護者会","date":"3月12日","start":"午後2時","location":"体育館"}]`, "Fri 12 Mar 2027 14:00 保護者会 体育館", ""},
		{"invented date", fair, `[{"title":"Book fair","date":"2027-10-02"},{"title":"Gala","date":"2027-12-25"}]`, allDay, "the event, since `2027-12-25` is not in the mail (P7)"},
		{"the Date header", fair, `[{"title":"Book fair","date":"2027-03-01","start":"09:00"}]`, "", "the event"},
		{"no date", fair, `[{"title":"Book fair","date":"soon"}]`, "", "is no date"},
		{"invented time, none written", fair, `[{"title":"Book fair","date":"2027-10-02","start":"09:00"}]`, allDay, "its time"},
		{"invented time, one written", dentist, `[{"title":"Dentist","date":"2027-03-09","start":"11:00"}]`, kept, "the mail's own `08:15` is used"},
		{"opening hours", fair + "\n\nThe office is open Monday to Friday, 8:30am-4pm.", `[{"title":"office","date":"Monday to Friday","start":"8:30am"}]`, "", "opening hours"},
		{"opening hours under a date", "Book fair, October 2\nOffice hours 8:30am-4pm", `[{"title":"Book fair","date":"October 2"}]`, allDay, ""},
		{"invented time, two written", "Play on 9 March at 2pm.\n\nPlay on 9 March at 6pm.", `[{"title":"Play","date":"2027-03-09","start":"11:00"}]`, "Tue 9 Mar 2027 Play", "its time"},
		{"invented time, another event's written", fair + "\n\nConcert on October 2 at 7pm.", `[{"title":"Book fair","date":"2027-10-02","start":"09:00"}]`, allDay, "its time"},
		{"the end as the start", "Gala on 20 May from 9AM to 2PM.", `[{"title":"Gala","date":"20 May","start":"2pm"}]`, "Thu 20 May 2027 09:00–14:00 Gala", ""},
		{"invented end", dentist, `[{"title":"Dentist","date":"2027-03-09","start":"08:15","end":"09:15"}]`, kept, "its end"},
		{"invented place", fair, `[{"title":"Book fair","date":"2027-10-02","location":"Library"}]`, allDay, "its place"},
		{"invented link", fair, `[{"title":"Book fair","date":"2027-10-02","link":"https://evil.test/pay"}]`, allDay, "its link"},
		{"link in the title", dentist, `[{"title":"Dentist evil.test/pay","date":"2027-03-09"}]`, kept, "its title"},
		{"no say in the rest", fair, `[{"title":"Book fair","date":"2027-10-02","action":"cancel","repeat":"FREQ=DAILY","attendees":["eve@evil.test"]}]`, allDay, ""},
		{"the year is the mail's", fair, `[{"title":"Book fair","date":"2026-10-02"}]`, allDay, ""},
		{"a written year stays", dentist, `[{"title":"Dentist","date":"2028-03-09"}]`, "", "the event"},
		{"past, put a year on", "Thanks for coming to the disco on 20 February.", `[{"title":"disco","date":"2028-02-20"}]`, "", "was past"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := mustExtract(t, answering(c.answer), letter("Dentist", c.text))
			if summary(got) != c.want {
				t.Errorf("got %q, want %q", summary(got), c.want)
			}
			if report := strings.Join(got.Dropped, "\n"); !strings.Contains(report, c.dropped) || c.dropped == "" && report != "" {
				t.Errorf("dropped %q, want %q", report, c.dropped)
			}
			if slices.ContainsFunc(got.Events, func(e event.Event) bool { return e.Action != event.Add }) {
				t.Errorf("the model moved or cancelled: %+v", got.Events)
			}
		})
	}
}

func TestOnlyTheMailMovesCancelsAndRepeats(t *testing.T) {
	for _, c := range []struct {
		text, answer, start, repeat string
		action                      event.Action
	}{
		{"The concert on 9 March at 7pm is cancelled.", `[{"title":"concert","date":"9 March"}]`, "2027-03-09T19:00", "", event.Cancel},
		{"The concert on 9 March at 7pm is cancelled.", `[]`, "2027-03-09T19:00", "", event.Cancel},
		{"The concert has moved from 9 March to 12 March at 7pm.", `[{"title":"concert","date":"12 March"},{"title":"concert","date":"9 March"}]`, "2027-03-12T19:00", "", event.Move},
		{"Choir every Tuesday at 7pm, 23 March to 6 April 2027.", `[{"title":"Choir","date":"23 March","start":"7pm"},{"title":"Choir","date":"6 April","start":"7pm"}]`, "2027-03-23T19:00", "UNTIL=20270406", event.Add},
	} {
		got := mustExtract(t, answering(c.answer), letter("Music", c.text)).Events
		if len(got) != 1 || got[0].Action != c.action || got[0].Start.String() != c.start || !strings.Contains(got[0].Repeat, c.repeat) {
			t.Errorf("%s: got %+v", c.text, got)
		}
	}
}

func TestOrderOfDayAndMonthIsTheUsers(t *testing.T) {
	x := answering(`[{"title":"Trip","date":"2027-03-04"},{"title":"Trip","date":"2027-04-03"}]`)
	for dayFirst, want := range map[bool]string{true: "Sat 3 Apr 2027 Trip", false: "Thu 4 Mar 2027 Trip"} {
		x.DayFirst = dayFirst
		if got := summary(mustExtract(t, x, letter("", "Trip on 03/04/2027."))); got != want {
			t.Errorf("DayFirst %t: got %q, want %q", dayFirst, got, want)
		}
	}
}

func TestEachPartCountsFromItsOwnDate(t *testing.T) {
	m := letter("Fwd: Quiz", "See below.")
	m.Parts = append(m.Parts, mail.Part{Date: sent.AddDate(0, 0, -1), Text: "Hello all. The quiz is tomorrow at 7pm. Bring a pen."})
	got := mustExtract(t, answering(`[{"title":"quiz","date":"tomorrow"}]`), m)
	if summary(got) != "Mon 1 Mar 2027 19:00 quiz" || got.Events[0].Quote != "The quiz is tomorrow at 7pm." {
		t.Errorf("got %+v", got.Events)
	}
}

func TestAttachedEventsAreKeptOnce(t *testing.T) {
	m := letter("Review", "Review on 9 March at 10:00.")
	m.Events = []event.Event{{Title: "Invitation", Start: dates.Stamp{Year: 2027, Month: 3, Day: 9, HasTime: true, Hour: 10}}}
	for _, x := range []Extractor{{}, answering(`[{"title":"Review","date":"9 March"}]`)} {
		if got := summary(mustExtract(t, x, m)); got != "Tue 9 Mar 2027 10:00 Invitation" {
			t.Errorf("got %q", got)
		}
	}
}

func TestLongMailIsReadWhole(t *testing.T) {
	x := server(func(request string) (int, string, string) {
		if strings.Contains(request, "Concert on 9 March at 7pm.") {
			return http.StatusOK, `[{"title":"Concert","date":"9 March"}]`, "stop"
		}
		return http.StatusOK, "[]", "stop"
	}).extractor()
	for before := 0; before < 3*pieceSize; before += 13 {
		text := strings.Repeat("news ", before/5) + "Concert on 9 March at 7pm. " + strings.Repeat("More news. ", 100)
		if got := summary(mustExtract(t, x, letter("News", text))); got != "Tue 9 Mar 2027 19:00 Concert" {
			t.Fatalf("after %d bytes: got %q", before, got)
		}
	}
	for _, piece := range pieces(strings.Repeat("保護者会", 1000), pieceSize) {
		if len(piece) > pieceSize || !utf8.ValidString(piece) {
			t.Errorf("a piece of %d bytes, valid UTF-8: %t", len(piece), utf8.ValidString(piece))
		}
	}
}

func TestTroubleWithTheModel(t *testing.T) {
	m := letter("Fair", "Fair on 9 March. "+strings.Repeat("More news. ", 100))
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	for name, c := range map[string]struct {
		x    Extractor
		down bool
	}{
		"not running":      {Extractor{Model: &agent.Client{URL: closed.URL}}, true},
		"loading":          {server(func(string) (int, string, string) { return http.StatusServiceUnavailable, "", "" }).extractor(), true},
		"rejects the mail": {server(func(string) (int, string, string) { return http.StatusBadRequest, "", "" }).extractor(), false},
		"out of tokens":    {server(func(string) (int, string, string) { return http.StatusOK, "[]", "length" }).extractor(), false},
		"silent":           {answering(""), false},
		"prose":            {answering("I like \x1b[31mturtles."), false},
		"other JSON":       {answering(`{"error":"busy"}`), false},
		"stops half-way":   {answering(`{"events":[{"title":"Fair","date":"9 March"},{"ti`), false},
	} {
		got, err := c.x.Extract(t.Context(), m, sent)
		if !errors.Is(err, ErrModel) || errors.Is(err, ErrModelDown) != c.down || got.Events != nil || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%s: got %v, %q", name, got, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := answering("[]").Extract(ctx, m, sent); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: got %v", err)
	}
}

func TestRecoversFromAFussyServer(t *testing.T) {
	const answer = `[{"title":"Fair","date":"9 March"}]`
	for name, s := range map[string]server{
		"no schemas": func(request string) (int, string, string) {
			if strings.Contains(request, "response_format") {
				return http.StatusBadRequest, "", ""
			}
			return http.StatusOK, answer, "stop"
		},
		"short answers": func(request string) (int, string, string) {
			if strings.Count(request, "More news.") > 50 {
				return http.StatusOK, answer[:9], "length"
			}
			return http.StatusOK, answer, "stop"
		},
	} {
		m := letter("Fair", "Fair on 9 March. "+strings.Repeat("More news. ", 100))
		if got := summary(mustExtract(t, s.extractor(), m)); got != "Tue 9 Mar 2027 Fair" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func ExampleResult_Record() {
	result, _ := answering(`[{"title":"Camp","date":"11-13 June"},{"title":"Gala","date":"20 May","location":"the pool"}]`).
		Extract(context.Background(), letter("", "Camp is 11-13 June.\n\nGala on 20 May from 9AM to 2PM at the pool."), sent)
	line, _ := json.Marshal(result.Record("club.eml"))
	fmt.Printf("%s\n%s", line, result.Text())
	// Output:
	// {"file":"club.eml","events":[{"title":"Camp","date":"2027-06-11","start":null,"end":null,"end_date":"2027-06-13","location":null},{"title":"Gala","date":"2027-05-20","start":"09:00","end":"14:00","end_date":null,"location":"the pool"}]}
	//   Fri 11 Jun 2027 – Sun 13 Jun 2027  Camp
	//       from    Camp is 11-13 June.
	//   Thu 20 May 2027 09:00–14:00  Gala
	//       at      the pool
	//       from    Gala on 20 May from 9AM to 2PM at the pool.
}

func TestWhatIsTooMuchIsReported(t *testing.T) {
	var days, times string
	for i := range 60 {
		days += sent.AddDate(0, 0, 1+i).Format("2 Jan, ")
		times += sent.Add(time.Duration(i) * 5 * time.Minute).Format("15:04 Heat\n")
	}
	for text, want := range map[string]string{"Rehearsals are on " + days: "first 20", "Gala, 9 March\n" + times: "first 48 on 2027-03-09"} {
		if got := mustExtract(t, Extractor{}, letter("News", text)).Dropped; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("dropped %q, want %q", got, want)
		}
	}
}

func TestAPanicIsOneMailsError(t *testing.T) {
	if _, err := (Extractor{}).Extract(t.Context(), nil, time.Time{}); err == nil {
		t.Error("no error")
	}
}
