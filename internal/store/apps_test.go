package store

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
)

func refusedAt(app, digest string) Entry {
	entry := refused()
	entry.App, entry.CallerName = app, "ann"
	entry.Request.App, entry.Request.Digest = app, app+digest
	return entry
}

// page describes a page of the queue as "NUMBERxCOUNT ... of TOTAL".
func page(t *testing.T, s *Store, f QueueFilter) (text string) {
	t.Helper()
	calls, total, err := s.Queue(t.Context(), f)
	check(t, err)
	for _, call := range calls {
		text += fmt.Sprintf("%dx%d ", call.Seq, call.Count)
	}
	return fmt.Sprint(text, "of ", total)
}

func testIdenticalCalls(t *testing.T, location string) {
	s := open(t, location)
	held := refusedAt("a", "pay")
	held.Request.HeldUntil = time.Now().Add(time.Hour)
	add(t, s, refusedAt("a", "pay"), refusedAt("b", "pay"), held, refusedAt("a", "pay"), refusedAt("a", "other"))
	for want, f := range map[string]QueueFilter{
		"1x3 5x1 2x1 of 3": {}, "5x1 of 3": {Offset: 1, Limit: 1}, "of 3": {Offset: 9}, "2x1 of 1": {Apps: []string{"b", "c"}}, "of 0": {Apps: []string{}},
	} {
		equal(t, fmt.Sprint(f), page(t, s, f), want)
	}
	check(t, s.Approve(ref(t, s, 1), Always, "console:kim"))
	fails(t, s.Approve(ref(t, s, 4), Always, "console:kim"), ErrSettled)
	equal(t, "the queue", page(t, s, QueueFilter{}), "5x1 2x1 of 2")
	state, err := s.CurrentState(t.Context())
	check(t, err)
	equal(t, "remembered approvals", len(state.Remembered), 1)
	equal(t, "their application", state.Remembered[0].App, "a")
	decisions, err := s.Records(t.Context(), Filter{Kind: KindApprove, Limit: 9})
	check(t, err)
	equal(t, "the decision", fmt.Sprintln(len(decisions), decisions[0].App, decisions[0].CallerName, decisions[0].Twins), "1 a ann [3 4]\n")
	check(t, s.Release(held.Request, held.Request.Seq))
	for _, seq := range []int64{1, 3, 4} {
		fails(t, s.Use(seq, Once, "the user, in chat"), ErrSettled)
	}
}

func testWhoDecides(t *testing.T, location string) {
	s, entry := open(t, location), refusedAt("a", "pay")
	entry.Request.Requester = "Ann@acme.example"
	call := ref(t, s, add(t, s, entry))
	for _, nameless := range []string{"", " ", "console:", "console: "} {
		fails(t, s.Approve(call, Once, nameless), ErrNoName)
		fails(t, s.Deny(call, nameless), ErrNoName)
	}
	fails(t, s.Approve(call, Once, "console: ann@acme.example"), ErrOwnCall)
	fails(t, s.Approve(call, Once, "oidc:subject:7", "7", "ann@acme.example"), ErrOwnCall)
	check(t, s.Approve(call, Once, "console:kim@acme.example", ""))
}

func testAppsApart(t *testing.T, location string) {
	s := open(t, location)
	a, b := ref(t, s, add(t, s, refusedAt("a", ""))), ref(t, s, add(t, s, refusedAt("b", "")))
	check(t, s.SetPaused("a", true, "ann"))
	check(t, s.SetPaused("", true, "ann"))
	fails(t, s.Approve(b, Once, "ann"), ErrPaused)
	check(t, s.SetPaused("", false, "ann"))
	fails(t, s.Approve(a, Once, "ann"), ErrPaused)
	check(t, s.Approve(b, Once, "ann"))
	check(t, s.Attend("a"))
	for app, want := range map[string]bool{"a": true, "b": false, "": false} {
		attended, err := s.Attended(t.Context(), app)
		check(t, err)
		paused, err := s.IsPaused(t.Context(), app)
		check(t, err)
		equal(t, "attended and paused at "+app, []bool{attended, paused}, []bool{want, want})
	}

	first, second := App{Name: "a", Observing: true, Viewers: []string{}}, App{Name: "b", Approvers: []string{"finance"}}
	check(t, s.PublishApps([]App{first, {Name: "c"}}))
	check(t, s.PublishApps([]App{second}, "c"))
	apps, err := s.Apps(t.Context())
	check(t, err)
	equal(t, "the applications of two servers", apps, []App{first, second})
}

// testSecondFormat opens a store with the second format's schema, and rows as that version wrote them.
func testSecondFormat(t *testing.T, location string) {
	all := migrations
	migrations = all[:2]
	old, err := Open(location)
	migrations = all
	check(t, err)
	check(t, old.update(func(t *tx) error {
		for i, status := range []Status{Pending, Approved} {
			t.append(new(typical("pay", "ask").Record))
			t.exec(`INSERT INTO requests VALUES ($1, $2, 'ann', 'first', '', $2, 'null', 'sealed', $3, 0, $4)`,
				i+1, string(status)+" call", string(status), t.now.Add(RequestLifetime).UnixMilli())
		}
		t.exec(`INSERT INTO wholes VALUES (1, 'amount: 5')`)
		t.append(&Record{Kind: KindApprove, Tool: "send", Detail: Detail{
			Ref: 2, Caller: "ann", By: "kim", Scope: Always, Approval: &core.Approval{Tool: "send"}}})
		approval, _ := json.Marshal(core.Approval{Tool: "send"})
		t.exec(`INSERT INTO remembered VALUES (3, 2, 'ann', '', $1, 'kim', $2, 0)`, string(approval), t.now.UnixMilli())
		t.exec(`UPDATE state SET paused = 1`)
		return nil
	}))
	head, err := old.Head(t.Context())
	check(t, err)
	check(t, old.Close())

	s := open(t, location)
	state, err := s.State()
	check(t, err)
	equal(t, "paused", state.IsPaused("any"), true)
	equal(t, "remembered approvals", len(state.Approvals("ann", nil, time.Now(), false)), 1)
	equal(t, "the queue", page(t, s, QueueFilter{}), "1x1 of 1")
	whole, err := s.Whole(t.Context(), ref(t, s, 1))
	check(t, err)
	equal(t, "the whole call", whole, "amount: 5")
	check(t, s.SetPaused("", false, "ann"))
	check(t, s.Use(1, Once, "the user, in chat"))
	check(t, s.Use(2, "", ""))
	audit, err := s.Verify(t.Context(), head)
	check(t, err)
	equal(t, "records", audit.Records, 7)
}
