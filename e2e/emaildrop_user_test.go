package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

type listedEvent struct {
	ID, UID, Title, Start, Status, Location string
	Doubts                                  []string
}

func (d *dropFolder) say(args ...string) string {
	d.Helper()
	out, err := d.command(append(args, "--now", "2027-01-26")...).Output()
	if err != nil {
		d.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (d *dropFolder) listed() (events []listedEvent) {
	d.Helper()
	if err := json.Unmarshal([]byte(d.say("list", "--json", "--days", "365")), &events); err != nil {
		d.Fatal(err)
	}
	return events
}

// wantListed checks the list. An event is its start, up to the minute, and its status.
func (d *dropFolder) wantListed(want ...string) {
	d.Helper()
	var got []string
	for _, e := range d.listed() {
		got = append(got, e.Start[:min(len(e.Start), 16)]+" "+e.Status)
	}
	if !slices.Equal(got, want) {
		d.Fatalf("listed %q, want %q", got, want)
	}
}

func (d *dropFolder) feed() string {
	data, _ := os.ReadFile(d.home + "/drop/outbox/calendar.ics") // A missing feed holds nothing.
	return strings.ReplaceAll(string(data), "\r\n ", "")
}

func (d *dropFolder) deliver(text string) {
	d.Helper()
	d.drop("mail.eml", text)
	d.once("")
}

func wantTexts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in\n%s", part, text)
		}
	}
}

// A radicale is a real server behind a proxy that counts writes, and can fail.
type radicale struct {
	*dropFolder
	direct, proxied string // the calendar's addresses
	writes          atomic.Int32
	down            atomic.Bool
	loseAnswer      atomic.Bool
	beforePut       atomic.Pointer[func()]
}

func startRadicale(t *testing.T) *radicale {
	dir, port := t.TempDir(), testenv.FreePort(t)
	writeAll(t, dir+"/collection-root/kim/family/.Radicale.props", `{"tag": "VCALENDAR"}`)
	writeAll(t, dir+"/conf", fmt.Sprintf("[server]\nhosts = 127.0.0.1:%s\n[storage]\nfilesystem_folder = %s\n[auth]\ntype = none\n", port, dir))
	startServer(t, port, "radicale", "--config", dir+"/conf")
	r := &radicale{direct: "http://127.0.0.1:" + port + "/kim/family/"}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		writing := request.Method == http.MethodPut || request.Method == http.MethodDelete
		if writing {
			r.writes.Add(1)
			if request.Header.Get("If-Match")+request.Header.Get("If-None-Match") == "" {
				t.Errorf("%s has no condition", request.Method)
			}
			if hook := r.beforePut.Swap(nil); hook != nil {
				(*hook)()
			}
		}
		switch {
		case r.down.Load():
			http.NotFound(w, request)
		case writing && r.loseAnswer.Swap(false):
			forward.ServeHTTP(httptest.NewRecorder(), request)
			w.WriteHeader(http.StatusGatewayTimeout)
		default:
			forward.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(proxy.Close)
	r.proxied = proxy.URL + "/kim/family/"
	r.dropFolder = newDrop(t, "CALDAV_URL="+r.proxied, "CALDAV_USER=kim", "CALDAV_PASSWORD=any")
	return r
}

// app makes a request as the user's calendar app.
func (r *radicale) app(method, name, body string) string {
	r.Helper()
	request, _ := http.NewRequestWithContext(r.Context(), method, r.direct+name, strings.NewReader(body))
	request.SetBasicAuth("kim", "any")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		r.Fatalf("%s %s: %s", method, name, response.Status)
	}
	return strings.ReplaceAll(string(data), "\r\n ", "")
}

func (r *radicale) stored(e listedEvent) string { return r.app("GET", e.UID+".ics", "") }

func (r *radicale) edit(e listedEvent, oldAndNew ...string) {
	r.Helper()
	r.app("PUT", e.UID+".ics", strings.NewReplacer(oldAndNew...).Replace(r.stored(e)))
}

func (r *radicale) wantStored(n int) {
	r.Helper()
	if all := r.app("GET", "", ""); strings.Count(all, "BEGIN:VEVENT") != n {
		r.Fatalf("want %d events in\n%s", n, all)
	}
}

const alarm = "BEGIN:VALARM\r\nACTION:DISPLAY\r\nDESCRIPTION:Leave now\r\nTRIGGER:-PT45M\r\nEND:VALARM\r\nEND:VEVENT"

var (
	vetReminder = schoolMail("again", "", "Reminder: Vet, 3 Feb 2027 10:00")
	vetOff      = schoolMail("off", "In-Reply-To: <vet@school.test>\n", "Your vet visit is cancelled.")
	vetRumour   = schoolMail("rumour", "In-Reply-To: <vet@school.test>\n", "Is the vet visit cancelled?")
	choirMail   = schoolMail("choir", "", "Choir every Tuesday at 7pm, 23 March to 13 April 2027.")
)

func TestEmaildropKeepsEditsOverCalDAV(t *testing.T) {
	r := startRadicale(t)
	r.deliver(vetMail)
	vet := r.listed()[0]
	r.edit(vet, "SUMMARY:"+vet.Title, "SUMMARY:Rex's jabs\r\nCATEGORIES:Dog", "END:VEVENT", alarm)
	r.deliver(vetReminder)
	if r.writes.Load() != 1 || r.listed()[0].Title != "Rex's jabs" {
		t.Fatalf("%d writes, and %v", r.writes.Load(), r.listed())
	}

	// The user edits again at the very moment at which the move is sent.
	r.beforePut.Store(new(func() { r.edit(vet, "CATEGORIES:Dog", "CATEGORIES:Dog\r\nLOCATION:Back door") }))
	r.deliver(vetMoved)
	wantTexts(t, r.stored(vet), "Rex's jabs", "Back door", "CATEGORIES:Dog", "TRIGGER:-PT45M", "20270205T100000")
	wantTexts(t, r.feed(), "Rex's jabs", "Back door", "20270205T100000")

	r.deliver(vetOff)
	wantTexts(t, r.stored(vet), "Rex's jabs", "TRIGGER:-PT45M", "STATUS:CANCELLED")
	r.wantStored(1)
}

func TestEmaildropFlagsAMoveOfAnEditedTime(t *testing.T) {
	r := startRadicale(t)
	r.deliver(vetMail)
	vet := r.listed()[0]
	r.edit(vet, "20270203T", "20270204T")
	r.deliver(vetMoved) // It is read before the edit is.
	r.wantListed("2027-02-04T10:00 tentative")
	wantTexts(t, r.stored(vet), "20270204T100000", "STATUS:TENTATIVE", "a later mail moves it to 2027-02-05")
	r.edit(vet, "STATUS:TENTATIVE", "STATUS:CONFIRMED")
	r.once("")
	r.wantListed("2027-02-04T10:00 confirmed")
}

func TestEmaildropKeepsChangesToDaysOfASeries(t *testing.T) {
	r := startRadicale(t)
	r.deliver(choirMail)
	choir := r.listed()[0]
	r.edit(choir, "END:VEVENT", "EXDATE:20270330T180000Z\r\nEND:VEVENT\r\nBEGIN:VEVENT\r\nUID:"+choir.UID+
		"\r\nRECURRENCE-ID;TZID=Europe/London:20270406T190000\r\nDTSTART:20270407T170000Z\r\nDURATION:PT1H\r\nSUMMARY:Early choir\r\nEND:VEVENT")
	r.deliver(schoolMail("no", "In-Reply-To: <choir@school.test>\n", "Choir on 13 April is cancelled."))
	r.wantListed("2027-03-23T19:00 confirmed", "2027-04-07T18:00 confirmed")
	for _, text := range []string{r.stored(choir), r.feed()} {
		wantTexts(t, text, "20270330T190000", "20270413T190000", "Early choir")
	}
}

func TestEmaildropTellsDeletionsFromAccidents(t *testing.T) {
	r := startRadicale(t)
	r.drop("gala.eml", galaMail)
	r.loseAnswer.Store(true)
	r.once("kept for a retry")
	r.deliver(vetMail)
	vet, gala := r.listed()[0], r.listed()[1]

	r.down.Store(true)
	r.once("kept for a retry")
	r.down.Store(false)
	r.app("DELETE", "", "")
	r.once("kept for a retry")
	r.app("MKCALENDAR", "", "")
	r.once("")
	r.wantStored(2)

	r.app("DELETE", vet.UID+".ics", "")
	r.deliver(vetReminder)
	r.deliver(vetMoved)
	r.wantStored(1)
	r.wantListed("2027-05-20T09:00 confirmed")
	r.wantFiles("outbox/*", 2)

	r.say("review", "restore", vet.ID)
	r.say("review", "delete", gala.ID)
	r.once("")
	r.wantStored(1)
	wantTexts(t, r.stored(vet), "20270205T100000")

	r.app("DELETE", vet.UID+".ics", "") // the last one
	r.once("")
	r.wantStored(0)
	r.wantListed()
}

func TestEmaildropIsReviewedWhileItWatches(t *testing.T) {
	r := startRadicale(t)
	r.env = append(r.env, "SETTLE_SECONDS=0", "IMAP_POLL_SECONDS=0.2")
	r.deliver(vetMail)
	r.deliver(vetRumour)
	startUntilCleanup(t, r.command())
	inFeed := func(text string) {
		eventually(t, text, func() bool { return strings.Contains(r.feed(), text) })
	}
	r.drop("gala.eml", galaMail)
	inFeed("20270520")
	vet, gala := r.listed()[0], r.listed()[1]
	wantTexts(t, r.say("review"), vet.ID, "[tentative]", "Check: it may be cancelled")

	r.say("review", "edit", vet.ID, "--start", "11:30", "--title", "Rex")
	inFeed("SUMMARY:Rex")
	eventually(t, "the upload", func() bool { return strings.Contains(r.stored(vet), "20270203T113000") })
	r.edit(vet, "SUMMARY:Rex", "SUMMARY:Fido")
	inFeed("SUMMARY:Fido")

	r.say("review", "block", gala.ID)
	wantTexts(t, r.say("review", "blocked"), "office@school.test")
	r.drop("choir.eml", choirMail)
	eventually(t, "the blocked mail", func() bool { return len(r.files("processed/choir.eml")) == 1 })
	r.wantListed("2027-02-03T11:30 confirmed")
	r.say("review", "unblock", "office@school.test")
	r.drop("choir.eml", choirMail)
	inFeed("RRULE:FREQ=WEEKLY")
}
