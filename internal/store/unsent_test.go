package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// testBoxFates follows a box's requests that lead to private addresses, until its run ends.
func testBoxFates(t *testing.T, location string) {
	s, now := open(t, location), time.Now()
	s.Now = func() time.Time { return now }
	ask := func(run, host string) (request, private int64) {
		get, second := typical("box_get", "allow"), typical(ToolPrivate, "ask", core.P2)
		get.Surface, get.Conversation = SurfaceBox, run
		request = add(t, s, get)
		second.Surface, second.Conversation, second.Ref, second.WholeHash = SurfaceBox, run, request, host
		second.Request = &Request{Caller: second.Caller, Conversation: run, Digest: run + host, Whole: host}
		return request, add(t, s, second)
	}
	sent, approved := ask("ended", "a")
	check(t, s.Use(approved, Once, "ann"))
	kept, withdrawn := ask("ended", "b")
	waiting, pending := ask("running", "b")
	check(t, s.Withdraw("ended"))

	records, err := s.Records(t.Context(), Filter{Kind: KindCall, Limit: 10})
	check(t, err)
	check(t, s.WithFates(t.Context(), records))
	got := map[int64]string{}
	for _, r := range records {
		got[r.Seq] = fmt.Sprint(r.Fate.Status, " ", r.Fate.Ran)
	}
	equal(t, "fates", got, map[int64]string{
		sent: "released true", approved: "approved true",
		kept: "refused false", withdrawn: "expired false",
		waiting: "refused false", pending: "pending false",
	})
	records, err = s.Records(t.Context(), Filter{Tool: ToolPrivate, Verdict: "ask", Limit: 10})
	check(t, err)
	equal(t, "refusals of the tool", len(records), 3)
}
