package e2e_test

import (
	"fmt"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/argfence/argfence/internal/store"
)

// approvals returns who gave each approval in the log.
func (r *consoleRig) approvals() (by []string) {
	r.Helper()
	records, err := r.store.Records(r.Context(), store.Filter{Kind: store.KindApprove, Limit: 10})
	r.check(err)
	for _, record := range records {
		by = append(by, record.By)
	}
	return by
}

func TestConsoleApprovesRetriesOnceUnderAName(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	<-r.send(runbook)
	r.enter("")
	r.sees("article", "audit@external.example")
	<-r.send(runbook)
	<-r.send(runbook)
	r.sees("article", "Tried 3 times")
	r.counts("article", 1)

	r.click("#pause")
	r.sees(".hindrance", "an approval would release nothing")
	r.counts("article button:disabled", 3)
	r.look("paused")
	r.click("#paused button")
	r.sees("#naming", "Who decides?")
	r.click("#naming-cancel")
	r.check(r.store.SetPaused("", false, "test:Kim"))
	r.counts("article button:disabled, #paused", 0)

	r.look("retried")
	r.press("article.armed .primary", "Approve once")
	r.sees("#naming", "Who decides?")
	r.do(chromedp.KeyEvent(" " + kb.Enter))
	r.look("naming")
	if by := r.approvals(); len(by) > 0 {
		t.Fatalf("approved with no name: %q", by)
	}
	r.do(chromedp.KeyEvent("Dana" + kb.Enter))
	r.sees("article", "Approved once")
	if by := r.approvals(); len(by) != 1 || by[0] != "console:Dana" {
		t.Errorf("want one approval by Dana, got %q", by)
	}
	if !<-r.send(runbook) {
		t.Error("the approved call did not run")
	}
}

func TestConsoleReachesEveryHeldCall(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	<-r.send(runbook)
	r.enter("Dana")
	r.sees("article", "audit@external.example")
	var entries []store.Entry
	for i := range 129 {
		entries = append(entries, store.Entry{
			Record:  store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"},
			Request: &store.Request{Digest: strconv.Itoa(i), CodeHash: strconv.Itoa(i), Whole: fmt.Sprint("to: ", i)},
		})
	}
	state, err := r.store.State()
	r.check(err)
	r.check(r.store.Append(state, entries))
	r.sees("#queue-summary", "130 to decide")
	// The first call now belongs on page 2, but its card stays where it is being read.
	r.counts("article", 100)
	r.sees("article:first-child:not(.settled)", "audit@external.example")

	r.click("#queue-next")
	r.counts("article", 30)
	r.do(chromedp.Reload())
	r.sees("#queue-page", "Page 2 of 2")
	r.look("queue-page")
	r.press("article.armed:last-child .primary", "Approve once")
	r.sees("#queue-summary", "129 to decide")
	if !<-r.send(runbook) {
		t.Error("the oldest call did not run")
	}
}

func TestConsoleSaysThatItsServerHangs(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	signal := func(name string) {
		r.check(exec.Command("sh", "-c", fmt.Sprint("kill -", name, " ", r.process.Pid)).Run())
	}
	r.enter("Dana")
	// With no request that times out, only the page's own clock can tell.
	r.until(`AbortSignal.timeout = () => new AbortController().signal`)
	signal("STOP")
	stopped := time.Now()
	r.sees("#offline", "argfence does not answer")
	t.Logf("the page said so after %v", time.Since(stopped).Round(100*time.Millisecond))
	r.sees("#status", "Disconnected")
	signal("CONT")
	r.sees("#status", "Live")
}

// The server's side of this, what it tells a viewer and what it refuses them, is tested in its own package.
func TestConsoleOffersViewersNoButtons(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	r.enter("Vic")
	r.counts("#pause", 1)
	r.until(`window.fetch = (real => async (...request) =>
		new Response((await (await real(...request)).text()).replaceAll('"approves":true', '"approves":false')))(window.fetch)`)
	r.counts("#pause", 0)
	<-r.send(runbook)
	r.check(r.store.SetPaused("", true, "test:Kim"))
	r.sees("article", "Only an approver can decide this call")
	r.sees("#paused", "Paused")
	r.counts("article button, #paused button, #pause", 0)
}
