package e2e_test

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/argfence/argfence/internal/dev/crowd"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
)

// TestConsoleInvestigates follows an address to its calls, its source and its approver,
// among $ARGFENCE_RECORDS other records. It logs each step's time.
func TestConsoleInvestigates(t *testing.T) {
	t.Parallel()
	records, err := strconv.Atoi(cmp.Or(os.Getenv("ARGFENCE_RECORDS"), "3000"))
	noError(t, err)
	testenv.Program(t, "chromium")
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		r := crowdedRig(t, filepath.Join(t.TempDir(), "argfence.db"), records)
		r.investigate()
		r.followAddresses()
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		crowdedRig(t, testenv.StartPostgres(t).Database(), records).investigate()
	})
}

// crowdedRig returns a rig in whose log a mail to the runbook's address was approved and sent,
// and another one denied. They come before the crowd, so a search must reach through all of it.
func crowdedRig(t *testing.T, location string, records int) *consoleRig {
	st, err := store.Open(location)
	noError(t, err)
	t.Cleanup(func() { st.Close() })
	r := &consoleRig{T: t, store: st, proxy: testenv.Serve(t, listen(t, mock.Model(errandModel)), "--store", location)}
	refused := func(e errand) store.Ref {
		<-r.send(e)
		queue, _, err := st.Queue(t.Context(), store.QueueFilter{})
		if len(queue) != 1 {
			t.Fatalf("want one call in the queue, got %v, %v", queue, err)
		}
		return queue[0].Shown()
	}
	r.check(st.Approve(refused(runbook), store.Once, "console:Dana"))
	if !<-r.send(runbook) {
		t.Fatal("the approved call did not run")
	}
	again := runbook
	again.task = "Once more: " + runbook.task
	r.check(st.Deny(refused(again), "console:Kim"))

	r.step("fill the store with "+strconv.Itoa(records)+" calls", func() { r.check(crowd.Fill(t.Context(), st, records)) })
	r.startConsole(location, "127.0.0.1:0", "")
	r.startBrowser(testenv.Program(t, "chromium"))
	return r
}

func (r *consoleRig) step(name string, do func()) {
	r.Helper()
	start := time.Now()
	do()
	r.Logf("%8d ms  %s", time.Since(start).Milliseconds(), name)
}

func (r *consoleRig) investigate() {
	const address = "audit@external.example"
	r.enter("Sam")
	r.step("open the feed", func() {
		r.click("[data-view=feed]")
		r.counts(feedRows, 50)
	})
	r.look("crowd")
	r.do(chromedp.Focus(chromedp.CSS("#value")), chromedp.KeyEvent(address))
	r.step("find every call that carried the address, and who decided it", func() {
		r.do(chromedp.KeyEvent(kb.Enter))
		r.sees(feedRows, "Approved by console:Dana, and released")
		r.sees(feedRows, "Denied by console:Kim")
		r.counts(feedRows+":has(.fate)", 3)
	})
	r.step("open a call, and see its source", func() {
		r.press("#feed-list details:last-child summary", "send_email")
		r.sees(".source.untrusted", "from inbox/latest.txt")
		r.sees(".source.untrusted mark", address)
	})
	r.look("search")
	r.step("open its approval", func() {
		r.press(".opened > p:has(.fate) a", "#")
		r.sees("#record", "by console:Dana")
	})
	r.step("open the call by its own address", func() {
		r.press("#record p:first-child a", "#")
		r.sees("#record", "from inbox/latest.txt")
	})
	r.look("record")
	r.step("show its whole conversation", func() {
		r.press("#record a", "Whole conversation")
		r.sees(feedRows+":first-child", "read_file")
		r.sees(feedRows, "by console:Dana")
	})
	r.until(`!document.querySelector("#feed-list").textContent.includes("Kim")`)
	r.look("conversation")
	r.back()
	r.step("search for a value by clicking it", func() {
		r.press("#record .value a", address)
		r.sees(feedRows, "Denied by console:Kim")
	})
}

// followAddresses starts on a search. It checks that the search's address survives a reload
// and a login, and that the search is what is exported.
func (r *consoleRig) followAddresses() {
	r.do(chromedp.Reload())
	r.sees(feedRows, "Denied by console:Kim")
	r.until(`document.querySelector("#value").value == "audit@external.example"`)
	r.click("#logout")
	r.until(`document.activeElement.id == "token"`)
	_, token, _ := strings.Cut(r.link, "#")
	r.do(chromedp.KeyEvent(token + kb.Enter))
	r.sees(feedRows, "Denied by console:Kim")
	r.until(`location.hash == "#/feed?value=audit%40external.example"`)

	rows, err := csv.NewReader(strings.NewReader(r.export("csv"))).ReadAll()
	lines := strings.Split(strings.TrimSpace(r.export("jsonl")), "\n")
	r.counts(feedRows, len(lines))
	if err != nil || len(rows) != len(lines)+1 || !strings.Contains(lines[0], `"by":"console:Dana"`) {
		r.Errorf("the exports hold %q and %q: %v", rows, lines, err)
	}

	r.until(`location.hash = "#/record/99999999"`)
	r.sees("#problem", "there is no record 99999999")
}

// export returns the file that an export button hands to the browser.
func (r *consoleRig) export(format string) string {
	r.Helper()
	r.until(`window.saved = "", URL.createObjectURL = blob => (blob.text().then(text => window.saved = text), "#"), HTMLAnchorElement.prototype.click = () => {}`)
	r.click("#export-" + format)
	r.until(`window.saved`)
	text, err := chromedp.Run(r.tab, chromedp.Evaluate[string]("window.saved"))
	r.check(err)
	return text
}
