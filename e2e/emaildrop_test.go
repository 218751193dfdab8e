package e2e_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// A dropFolder is ./drop in a working folder of its own.
type dropFolder struct {
	*testing.T
	home string
	env  []string
}

func newDrop(t *testing.T, env ...string) *dropFolder {
	return &dropFolder{t, t.TempDir(), append([]string{"DROP_DIR=./drop", "TZ=Europe/London"}, env...)}
}

func schoolMail(id, headers, body string) string {
	return fmt.Sprintf("From: office@school.test\nSubject: News\nMessage-ID: <%s@school.test>\nDate: Mon, 25 Jan 2027 09:00:00 +0000\n%s\n%s\n", id, headers, body)
}

const postmark = "From office@school.test Mon Jan 25 09:00:00 2027\n"

var (
	vetMail  = schoolMail("vet", "", "Vet, 3 Feb 2027 10:00")
	vetMoved = schoolMail("moved", "In-Reply-To: <vet@school.test>\n", "Your vet visit has moved to 5 Feb, 10:00.")
	galaMail = schoolMail("gala", "", "Swim gala on 20 May 2027 from 9AM to 2PM.")
)

func writeAll(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (d *dropFolder) drop(name, text string) { writeAll(d.T, d.home+"/drop/inbox/"+name, text) }

func (d *dropFolder) files(pattern string) []string {
	names, _ := filepath.Glob(d.home + "/drop/" + pattern)
	return names
}

func (d *dropFolder) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(d.Context(), testenv.Build(d.T, "emaildrop"), args...)
	command.Dir, command.Env = d.home, d.env
	return command
}

// once runs emaildrop --once, which must fail with that message if one is given.
func (d *dropFolder) once(failure string) string {
	d.Helper()
	out, err := d.command("--once").CombinedOutput()
	if (err != nil) != (failure != "") || !strings.Contains(string(out), failure) {
		d.Fatalf("want failure %q, got %v:\n%s", failure, err, out)
	}
	return string(out)
}

func (d *dropFolder) wantFiles(pattern string, n int) {
	d.Helper()
	if got := d.files(pattern); len(got) != n {
		d.Fatalf("%s: %v, want %d", pattern, got, n)
	}
}

// wantEvents checks the feed and the single files. An event is START#SEQUENCE.
func (d *dropFolder) wantEvents(want ...string) {
	d.Helper()
	wantInFiles(d.T, d.files("outbox/*"), slices.Concat(want, want))
	d.wantFiles("outbox/*", len(want)+1)
}

func wantInFiles(t *testing.T, files, want []string) {
	t.Helper()
	out, err := exec.Command(testenv.Python(t, "icalendar"), append([]string{"testdata/read_calendar.py"}, files...)...).CombinedOutput()
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("events (%v):\n%s\nwant %v", err, out, want)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (d *dropFolder) useModel(model http.Handler) {
	server := httptest.NewServer(model)
	d.Cleanup(server.Close)
	d.env = append(d.env, "EXTRACT_MODE=llm", "GATEWAY_URL="+server.URL+"/v1/chat/completions")
}

func TestEmaildropRules(t *testing.T) {
	d := newDrop(t)
	d.drop("a.eml", vetMail)
	d.drop("camp.txt", "Scout camp 11-13 June 2099.")
	d.drop("empty.eml", "")
	d.drop("box.mbox", postmark+schoolMail("big", "", strings.Repeat("padding\n", mail.MaxSize/8))+"\n"+postmark+galaMail)
	if log := d.once(""); !strings.Contains(log, "failed=2") {
		t.Errorf("the summary does not count the failures:\n%s", log)
	}
	d.wantEvents("2027-02-03T10:00Z#0", "2027-05-20T08:00Z#0", "2099-06-11#0")
	d.wantFiles("failed/*.reason.txt", 2)

	for _, text := range []string{vetMoved, vetMail} {
		d.drop("a.eml", text)
		d.once("")
	}
	d.wantEvents("2027-02-05T10:00Z#1", "2027-05-20T08:00Z#0", "2099-06-11#0")
	d.wantFiles("processed/a*.eml", 3)
	d.wantFiles("inbox/*", 0)
}

func TestEmaildropWaitsForItsModel(t *testing.T) {
	var answer atomic.Value
	d := newDrop(t)
	d.useModel(mock.Model(func([]mock.Step) mock.Reply { return mock.Reply{Text: answer.Load().(string)} }))
	d.drop("vet.eml", vetMail)
	answer.Store("What a lovely mail.")
	d.once("waits in drop/inbox for a retry")
	d.wantFiles("inbox/*", 1)
	answer.Store(`{"events":[{"title":"Vet","date":"2027-02-03","start":"10:00"},{"title":"Vet","date":"2027-08-09"}]}`)
	d.once("")
	d.wantEvents("2027-02-03T10:00Z#0")
}

func TestEmaildropWatches(t *testing.T) {
	d := newDrop(t, "SETTLE_SECONDS=0.1")
	watcher := d.command()
	startUntilCleanup(t, watcher)
	d.drop("vet.eml", vetMail)
	eventually(t, "the event", func() bool { return len(d.files("outbox/*")) == 2 })
	d.once("another emaildrop is using")
	if err := watcher.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := watcher.Wait(); err != nil {
		t.Fatal(err)
	}
	d.wantEvents("2027-02-03T10:00Z#0")
}

// The model gives each mail another title after each kill.
func TestEmaildropSurvivesKills(t *testing.T) {
	d := newDrop(t)
	var round atomic.Int32
	date := regexp.MustCompile(`2027-\d\d-\d\d`)
	d.useModel(mock.Model(func(history []mock.Step) mock.Reply {
		time.Sleep(10 * time.Millisecond) // so that there are commits in the middle of the mailbox
		title := []string{"Concert", "Supper", "Raffle"}[round.Load()%3]
		return mock.Reply{Text: fmt.Sprintf(`{"events":[{"title":%q,"date":%q}]}`, title, date.FindString(history[len(history)-1].Text))}
	}))
	var box string
	var want []string
	for i := range 300 {
		day := time.Date(2027, 2, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		want = append(want, day+"#0")
		if text := schoolMail(day, "", "Concert, supper and raffle on "+day+"."); i < 20 {
			d.drop(day+".eml", text)
		} else {
			box += postmark + text + "\n"
		}
	}
	d.drop("box.mbox", box)
	// The first kills come at set times, and the last ones as the outbox fills.
	for _, due := range []func(time.Duration) bool{
		func(age time.Duration) bool { return age > 20*time.Millisecond },
		func(age time.Duration) bool { return age > 300*time.Millisecond },
		func(time.Duration) bool { return len(d.files("processed/*")) > 0 },
		func(time.Duration) bool { return len(d.files("outbox/*")) > 0 },
		func(time.Duration) bool { return len(d.files("outbox/*")) > 150 },
	} {
		command, start := d.command("--once"), time.Now()
		startUntilCleanup(t, command)
		eventually(t, "the moment to kill", func() bool { return due(time.Since(start)) })
		_ = command.Process.Kill()
		_ = command.Wait()
		round.Add(1)
	}
	d.once("")
	d.wantEvents(want...)
	d.wantFiles("processed/*", 21)
}

func TestEmaildropRefusesBadSettings(t *testing.T) {
	for setting, message := range map[string]string{
		"EXTRACT_MODE=magic":                     "regex or llm",
		"SETTLE_SECONDS=soon":                    "number of seconds",
		"TIME_ZONE=Nowhere":                      "Europe/London",
		"IMAP_URL=imaps://kim:s3cret@127.0.0.1/": "IMAP_PASSWORD",
	} {
		if out := newDrop(t, setting).once(message); strings.Contains(out, "s3cret") {
			t.Errorf("the password is in %q", out)
		}
	}
}

func TestEmaildropExtractAndDates(t *testing.T) {
	d := newDrop(t)
	writeAll(t, d.home+"/vet.eml", vetMail)
	for _, c := range []struct {
		args, in, want string
		status         int
	}{
		{"extract vet.eml", "", "Wed 3 Feb 2027 10:00  Vet", 0},
		{"extract --json -", galaMail, `"date":"2027-05-20","start":"09:00","end":"14:00"`, 0},
		{"extract -", postmark + vetMail + "\n" + postmark + galaMail, "2 mails; events found: 2", 0},
		{"extract -", schoolMail("bad", "Content-Type: text/calendar\n", "rubbish"), "dropped an event in an attached calendar", 0},
		{"extract missing.eml vet.eml", "", "10:00  Vet", 1},
		{"extract", "", "name a mail file", 2},
		{"dates --now 2027-05-10 tomorrow at 2pm", "", "Tue 11 May 2027 14:00", 0},
		{"dates --locale en_GB", "3/4/2027", "Sat 3 Apr 2027", 0},
		{"dates", "\x96\xbe\x93\xfa", "not UTF-8", 2},
		{"dates hello", "", "no dates", 0},
		{"dates --json", `{"id":7,"text":"明日","reference":"2027-05-10T09:00:00"}`, `{"id":7,"found":[{"text":"明日","start":"2027-05-11"}]}`, 0},
		{"dates --json", "\nrubbish", "line 2", 2},
	} {
		command := d.command(strings.Fields(c.args)...)
		command.Stdin = strings.NewReader(c.in)
		if out, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.want) {
			t.Errorf("%s: %v, want %d and %q in:\n%s", c.args, command.ProcessState, c.status, c.want, out)
		}
	}
	d.wantFiles("*", 0)
}

func TestEmaildropRetriesWhileWatching(t *testing.T) {
	var asked atomic.Int32
	d := newDrop(t, "SETTLE_SECONDS=0.1")
	d.useModel(mock.Model(func([]mock.Step) mock.Reply {
		if asked.Add(1) <= 2 {
			return mock.Reply{Text: "Still waking up."}
		}
		return mock.Reply{Text: `[{"title":"Vet","date":"2027-02-03"}]`}
	}))
	var log strings.Builder
	watcher := d.command()
	watcher.Stderr = &log
	if err := watcher.Start(); err != nil {
		t.Fatal(err)
	}
	d.drop("vet.eml", vetMail)
	eventually(t, "the event", func() bool { return len(d.files("outbox/*")) == 2 })
	if err := errors.Join(watcher.Process.Signal(os.Interrupt), watcher.Wait()); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(log.String(), "in=2s") || !strings.Contains(log.String(), "in=4s") || asked.Load() != 3 {
		t.Errorf("asked %d times, want 3 with a pause that doubles:\n%s", asked.Load(), &log)
	}
	d.wantEvents("2027-02-03T10:00Z#0")
}

// The renumbered folder has a new mail under the number of one that has been read.
func TestEmaildropRereadsARenumberedFolder(t *testing.T) {
	user, accounts := imapmemserver.NewUser("kim", "s3cret"), imapmemserver.New()
	accounts.AddUser(user)
	server := imapserver.New(&imapserver.Options{InsecureAuth: true, NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
		return accounts.NewSession(), nil, nil
	}})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	d := newDrop(t, "IMAP_URL=imap://"+listener.Addr().String()+"/School", "IMAP_USER=kim", "IMAP_PASSWORD=s3cret")
	for _, mails := range [][]string{{vetMail}, {galaMail, vetMail}} {
		err := user.Create("School", nil)
		for _, text := range mails {
			_, appendErr := user.Append("School", strings.NewReader(text), &imap.AppendOptions{})
			err = errors.Join(err, appendErr)
		}
		d.once("")
		if err := errors.Join(err, user.Delete("School")); err != nil {
			t.Fatal(err)
		}
	}
	d.wantFiles("processed/*", 3)
	d.wantEvents("2027-02-03T10:00Z#0", "2027-05-20T08:00Z#0")
}
