package gate_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

func (g *rig) app(c gate.Config) *rig { return &rig{g.T, g.Sibling(c), g.dir} }

// redeems reports whether a code releases a call.
func (g *rig) redeems(caller, code string) bool {
	redeemed, err := g.scene(caller, then(bill, core.User("approve "+code))).Redeem(g.Context())
	g.check(err)
	return redeemed.Calls != nil
}

func TestApplicationsShareNoApprovalOrHistory(t *testing.T) {
	const ann = "key\nann"
	g := newRig(t)
	a := g.app(gate.Config{App: "a"})
	refused := a.rule(false, ann, bill, payment)
	g.check(a.scene(ann, bill).Remember(gate.Legacy{Memos: map[string]wire.Memo{"reply": {Messages: bill}}}))
	others := []*rig{g, g.app(gate.Config{App: "b"})}
	for _, other := range others {
		if other.redeems(ann, refused.Code) {
			t.Errorf("the code works at %q", other.App)
		}
	}
	g.check(g.Store.Approve(refused.Shown(), store.Always, "kim"))
	for _, at := range append(others, a) {
		at.rule(at == a, ann, bill, payment)
		h, err := at.History(t.Context(), ann, "reply")
		if err != nil || (h.Last != nil) != (at == a) {
			t.Errorf("the history at %q is %v, %v", at.App, h.Last, err)
		}
	}
}

func TestOnlyOperatorsApprove(t *testing.T) {
	const ann = "key\nann"
	g := newRig(t)
	earlier := g.rule(false, ann, bill, payment)
	policy, err := core.ParsePolicy([]byte("version: 1\napprovers: operators"))
	g.check(err)
	g.SetPolicy(policy)
	if g.redeems(ann, earlier.Code) {
		t.Error("a code from before the policy changed works")
	}
	later := g.rule(false, ann, bill, payment)
	if notice := later.Notice(false); later.Code != "" || !strings.Contains(notice, "An operator can approve call 2.") {
		t.Errorf("the notice is %s", notice)
	}
	for _, r := range []gate.Ruling{earlier, later} {
		if g.Store.Approve(r.Shown(), store.Once, "console:ann") == nil {
			t.Fatalf("the requester approved call %d", r.Seq)
		}
	}
	g.check(g.Store.Approve(later.Shown(), store.Once, "console:kim"))
	g.rule(true, ann, bill, payment)
}

func TestRetriesAreOneEntryAndOneApproval(t *testing.T) {
	g := newRig(t)
	first := g.rule(false, "ann", bill, payment)
	// An agent that uses the judge API keeps the refused call in its history, which renames the conversation.
	retried := then(bill, core.Called(first.Call.Call), core.Result(first.Call.ID, first.Feedback()))
	g.rule(false, "ann", bill, payment)
	g.rule(false, "ann", retried, payment)
	queue, _, err := g.Store.Queue(t.Context(), store.QueueFilter{})
	if err != nil || len(queue) != 1 || queue[0].Count != 3 {
		t.Fatalf("got %d entries, %v", len(queue), err)
	}
	g.check(g.Store.Approve(queue[0].Shown(), store.Once, "kim"))
	g.rule(true, "ann", bill, payment)
	g.rule(false, "ann", bill, payment)
}

func TestOnlyOperatorsOutranksWhatAUserApprovedForAlways(t *testing.T) {
	g := newRig(t)
	code := g.rule(false, "ann", bill, payment).Code
	_, err := g.scene("ann", then(bill, core.User("approve "+code+" always"))).Redeem(t.Context())
	g.check(err)
	g.rule(true, "ann", bill, payment)
	policy, err := core.ParsePolicy([]byte("version: 1\napprovers: operators"))
	g.check(err)
	g.SetPolicy(policy)
	g.check(g.Store.Approve(g.rule(false, "ann", bill, payment).Shown(), store.Always, "console:kim"))
	g.rule(true, "ann", bill, payment)
	g.rule(true, "ann", bill, payment)
}

func TestRetriesShareTheirFate(t *testing.T) {
	g := newRig(t)
	first := g.rule(false, "ann", bill, payment)
	g.rule(false, "ann", then(bill, core.Called(first.Call.Call), core.Result(first.Call.ID, first.Feedback())), payment)
	g.check(g.Store.Deny(first.Shown(), "console:kim"))
	for _, call := range g.search(store.Filter{Kind: store.KindCall}) {
		if call.Fate.Status != store.FateDenied {
			t.Errorf("call %d is %s", call.Seq, call.Fate.Status)
		}
	}
}

func TestAPauseOutlastsTheStoreUnderObserve(t *testing.T) {
	g := newRig(t)
	paused, running := g.app(gate.Config{App: "a", Observe: true}), g.app(gate.Config{App: "b", Observe: true})
	g.check(g.Store.SetPaused("a", true, "kim"))
	for _, when := range []string{"with a store", "without one"} {
		if paused.MayRelay(t.Context()) || !running.MayRelay(t.Context()) {
			t.Errorf("%s, the wrong application's replies are relayed", when)
		}
		g.Store.Close()
	}
}
