package gate_test

import (
	"context"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// A contestedLock lets another request go first whenever it is wanted.
type contestedLock struct{ rival func() }

func (l contestedLock) Lock() { l.rival() }
func (contestedLock) Unlock() {}

func (g *rig) approveWhenAsked(scope store.Scope) {
	g.Ask = func(_ context.Context, call store.Waiting) {
		_ = g.Store.Approve(call.Shown(), scope, "ann") // If it fails, the call is not released.
	}
}

// The rival does not see the held call in the conversation, so only the approval can keep the two apart.
func TestOneApprovalPaysOnceIfARepeatOvertakesTheHeldCall(t *testing.T) {
	for _, scope := range []store.Scope{store.Once, store.Conversation, store.Always} {
		g := newRig(t)
		g.approveWhenAsked(scope)
		var all []gate.Ruling
		pay := func(scene *gate.Scene) {
			rulings, err := scene.Rule(t.Context(), calls(payment))
			g.check(err)
			all = append(all, rulings...)
		}
		held, rival := g.scene("ann", bill), g.scene("ann", bill)
		rival.Ask = nil
		held.Lock = contestedLock{func() { pay(rival) }}
		pay(held)
		if all[0].Released == all[1].Released {
			t.Errorf("approved with the scope %s, the repeat ran: %t, and the held call: %t", scope, all[0].Released, all[1].Released)
		}
	}
}

func TestAHeldCallWhoseApprovalWentToItsTwinOffersNoDeadCode(t *testing.T) {
	g := newRig(t)
	g.approveWhenAsked(store.Once)
	rulings, err := g.scene("ann", bill).Rule(t.Context(), calls(payment, payment))
	g.check(err)
	if rulings[0].Released == rulings[1].Released {
		t.Fatalf("both or neither ran: %t", rulings[0].Released)
	}
	for _, r := range rulings {
		if r.Code != "" || r.Request != nil {
			t.Errorf("call %d can no longer be approved, but its notice is: %s", r.Seq, r.Notice(false))
		}
	}
}

func TestTwoCodesForOneCallReleaseItOnce(t *testing.T) {
	g := newRig(t)
	rulings, err := g.scene("ann", bill).Rule(t.Context(), calls(payment, payment))
	g.check(err)
	again := g.rule(false, "ann", bill, payment)
	released := 0
	for _, r := range append(rulings, again) {
		redeemed, err := g.scene("ann", then(bill, core.User("approve "+r.Code))).Redeem(t.Context())
		g.check(err)
		released += len(redeemed.Calls)
	}
	if released != 1 {
		t.Errorf("it was released %d times", released)
	}
}

func TestAnAgentThatLeavesAHeldCallIsNoFaultOfTheStore(t *testing.T) {
	g := newRig(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	g.Ask = func(context.Context, store.Waiting) { leave() }
	rulings, err := g.scene("ann", bill).Rule(ctx, calls(payment))
	g.check(err)
	if rulings[0].Released {
		t.Error("the call ran")
	}
}
