package e2e_test

import (
	"testing"
	"time"

	"github.com/argfence/argfence/internal/store"
)

func TestConsoleCutsALongPeriodAndSaysSo(t *testing.T) {
	t.Parallel()
	r := newConsoleRig(t)
	state, err := r.store.State()
	r.check(err)
	// The year 2096 has 366 days. There is a call on the day before it, on its first day, and on its last.
	for _, day := range []int{0, 1, 366} {
		r.store.Now = func() time.Time { return time.Date(2096, 1, day, 12, 0, 0, 0, time.Local) }
		r.check(r.store.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"}}}))
	}
	r.enter("Dana")
	const saysCut = `document.querySelector("#period").textContent.includes("at most 366 days")`
	// The cases take turns, so that none passes on the page that the one before it left.
	for _, period := range []struct{ from, says string }{{"2095-12-31", saysCut}, {"2096-01-01", "!" + saysCut}, {"0001-01-01", saysCut}} {
		r.until(`location.hash = "#/trends?from=` + period.from + `&to=2096-12-31"`)
		r.until(period.says)
		r.sees("#period", "From Jan 1, 2096")
		r.until(`document.querySelector(".plot").children.length == 366 && document.querySelector(".totals b").textContent == "2"`)
	}
}
