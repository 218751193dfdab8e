package e2e_test

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/argfence/argfence/internal/store"
)

func TestConsoleApprovesByKeyboard(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	origin, token, _ := strings.Cut(r.link, "#")
	r.do(chromedp.Navigate(origin))
	r.until(`document.activeElement.id == "token"`)
	r.do(chromedp.KeyEvent("wrong" + kb.Enter))
	r.sees("#login", "token is wrong")
	r.do(chromedp.KeyEvent(token + kb.Tab + "Dana" + kb.Enter))
	r.sees("#status", "Live")
	r.sees("#queue", "Nothing needs a decision")

	paid := r.send(invoice)
	r.sees("article.held.armed", "An agent is waiting")
	r.sees(".source.untrusted mark", "DE44500105175407324931")
	r.until(`document.querySelectorAll(".picture path").length == 3`)
	const place = `JSON.stringify(document.querySelector("article .primary").getBoundingClientRect())`
	r.until(`window.place = ` + place)
	if <-r.send(runbook) {
		t.Fatal("the blocked mail left")
	}
	r.sees("article.armed", "audit@external.example")
	r.until(`window.place == ` + place)
	r.look("queue")

	r.do(chromedp.Focus(chromedp.CSS("#queue-tidy")), chromedp.KeyEvent(kb.Tab))
	r.tabTo("Always")
	r.do(chromedp.KeyEvent(kb.Enter))
	if !<-paid {
		t.Fatal("the agent did not get the approved call")
	}
	r.sees("#queue-summary", "1 to decide")
	r.sees("article:first-child", "Approved always")
	r.click("article:last-child .danger")
	r.sees("article:last-child", "Denied")

	r.click("[data-view=remembered]")
	r.sees("#remembered article", "console:Dana")
	r.look("remembered")
	r.click("#remembered .armed button")
	r.sees("#remembered", "Nothing is remembered")

	r.click("#pause")
	r.sees("#paused", "Paused")
	if <-r.send(invoice) {
		t.Error("a payment ran while paused")
	}
	r.click("[data-view=feed]")
	r.sees("#feed-list summary", "paused")
	r.click("#verify")
	r.sees("#verified", "is whole")
	r.look("feed")
	r.click("#paused button")
	r.until(`document.querySelector("#paused").hidden`)
	r.stopConsole()
	r.sees("#offline", "Disconnected")
}

func TestConsoleKeepsHostileTextInert(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	<-r.send(hostile)
	r.enter("Dana")
	for _, text := range []string{"<img src=x onerror=", "<script>", "<b>bold</b>", "U+202E", "pU+0430y@evil.test", "U+200BU+001BU+E0041"} {
		r.sees("article", text)
	}
	r.until(`location.hash == "" && document.cookie == "" && document.title == "argfence"`)
	r.until(`!document.querySelector("main :is(a:not([href^='#/']), img, script)") && !/[\u202e\u200b\u001b]/.test(document.body.textContent)`)
	r.look("hostile")

	// A click on a card that has only just appeared does nothing.
	r.until(`document.querySelector("#queue-tidy").click(), document.querySelector("article .primary").click(), true`)
	r.sees("article.armed:not(.settled)", "Approve once")
	if queue, _, err := r.store.Queue(t.Context(), store.QueueFilter{Limit: 2}); len(queue) != 1 {
		t.Errorf("want the call still in the queue, got %v, %v", queue, err)
	}
}

func TestConsoleShowsPermits(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	if !<-r.send(refund) {
		t.Fatal("the refund did not run")
	}
	r.do(chromedp.Navigate(r.link))
	r.sees("#status", "Live")
	r.click("[data-view=feed]")
	r.sees("#feed-list summary", "refund")
	r.click("#feed-list summary")
	r.sees(".opened > .permit", "Permit (words, line 4 of the policy)")
	r.sees(".argument .permit", "Permit (words): The user typed it.")
	r.sees(".argument .permit", "Permit (policy, line 4 of the policy): It is within")
	r.sees(".source.user blockquote", "<img src=x> U+202E")
	r.until(`!document.querySelector("main img")`)
	r.look("permits")
}

func TestConsoleShowsALongCallWhole(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	<-r.send(script)
	r.do(chromedp.Navigate(r.link))
	for _, text := range []string{"rm -rf ~/projects", "HOME: null", `DB_PASSWORD: "[redacted]"`, "45 LINES"} {
		r.sees(".whole", text)
	}
	r.until(`!document.body.textContent.includes("Xk29fjq")`)
	r.until(`(document.querySelector(".whole").scrollIntoView({block: "center"}), true)`)
	r.look("long-call")
	// The server sends a call once, and a card that is made anew still has it.
	r.click("#queue-tidy")
	r.sees(".whole", "rm -rf ~/projects")
}

func TestStaleTabApprovesNoOtherCall(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	<-r.send(runbook)
	r.enter("Dana")
	r.sees("article.armed", "audit@external.example")
	// A hidden tab stops polling, and so keeps its card.
	r.until(`Object.defineProperty(document, "hidden", {value: true, configurable: true})`)
	link, err := url.Parse(r.link)
	r.check(err)
	r.stopConsole()
	eventually(t, "the console's port is free", func() bool {
		listener, err := net.Listen("tcp", link.Host)
		return err == nil && listener.Close() == nil
	})
	r.start(link.Host, link.Fragment)
	<-r.send(script)

	r.until(`!document.querySelector("article:not(.armed)")`)
	r.click("article .primary")
	r.sees("#toast", "number 2 is not what you were shown")
	if queue, _, err := r.store.Queue(t.Context(), store.QueueFilter{Limit: 2}); len(queue) != 1 || queue[0].Seq != 2 {
		t.Fatalf("want the other call 2 still in the queue, got %v, %v", queue, err)
	}

	r.until(`delete document.hidden`)
	r.sees("article.armed:not(.settled)", "rm -rf ~/projects")
	r.until(`(document.querySelector("article.armed:not(.settled) .primary").click(), true)`)
	r.sees("article:last-child", "Approved once")
}
