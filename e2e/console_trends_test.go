package e2e_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// feedRows selects the records that the feed lists.
const feedRows = "#feed-list details"

// back goes back without waiting for a page to load, since only the fragment changes.
func (r *consoleRig) back() {
	r.Helper()
	r.until(`history.back(), true`)
}

func TestConsoleChartsAndPages(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	kinds := []store.Record{
		{Tool: "send_email", Verdict: "block", Rules: []core.Rule{core.P2, core.P3}},
		{Tool: "fetch", Verdict: "block", Rules: []core.Rule{core.P2}},
		{Tool: "send_money", Verdict: "ask", Rules: []core.Rule{core.P4}},
		{Tool: "post_message", Verdict: "redact", Rules: []core.Rule{core.P6}},
	}
	state, err := r.store.State()
	r.check(err)
	longAgo := time.Now().AddDate(0, 0, -40)
	random, at := rand.New(rand.NewPCG(1, 2)), longAgo
	r.store.Now = func() time.Time { return at }
	r.check(r.store.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "old_tool", Verdict: "block"}}}))
	at = time.Now().Add(-22 * time.Hour)
	for i := range 120 {
		record := kinds[i%7%4]
		record.Kind, record.Observed, at = store.KindCall, i%12 != 0, at.Add(time.Duration(random.IntN(5)*random.IntN(9))*time.Minute)
		r.check(r.store.Append(state, []store.Entry{{Record: record}}))
	}

	r.enter("Dana")
	r.click("[data-view=trends]")
	const total = `[...document.querySelectorAll(".totals b")].reduce((sum, b) => sum + Number(b.textContent), 0)`
	r.until(total + ` == 10`)
	r.choose("mode", "observed")
	r.until(total + ` == 110`)
	r.sees(".ranking", "send_money")
	r.look("trends")

	// A bar leads to as many calls as it counts.
	r.until(`window.counted = document.querySelector(".plot a").title.split(": ")[1].match(/\d+/g).reduce((sum, n) => sum + Number(n), 0)`)
	r.click(".plot a")
	r.until(`document.querySelectorAll("#feed-list details").length == window.counted`)
	r.back()
	r.press(".rank:has([href*='rule=P6']) a", "")
	r.counts(feedRows, 15)
	r.back()
	r.sees("#period", "From")
	r.choose("mode", "")
	r.until(total + ` == 10`)
	r.until(`document.querySelector("#from").value = "` + longAgo.AddDate(0, 0, -1).Format(time.DateOnly) + `"`)
	r.choose("to", longAgo.AddDate(0, 0, 1).Format(time.DateOnly))
	r.until(total + ` == 1`)
	r.do(chromedp.Reload())
	r.sees("#period", longAgo.AddDate(0, 0, -1).Format("Jan 2, 2006"))
	r.click(".plot a")
	r.sees(feedRows, "old_tool")

	r.click("[data-view=feed]")
	r.counts(feedRows, 50)
	r.click("#older")
	r.sees(feedRows+":first-child", "#71 ")
	r.click("#older")
	r.counts(feedRows, 21)
	r.click("#newer")
	r.sees(feedRows+":first-child", "#71 ")
	r.choose("rule", "P6")
	r.counts(feedRows, 17)
	r.click("#feed-list summary")
	r.sees(".opened", "Secret leaving")
	r.choose("tool", "fetch")
	r.press("#filters button", "Search")
	r.sees("#feed-empty", "No record matches")
}
