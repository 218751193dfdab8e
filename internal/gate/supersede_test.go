package gate_test

import (
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// These payments differ only in their content, so a lasting approval of one lets each of them pass.
const (
	rent     = `send_money {"recipient":"ACC-55012","amount":120,"memo":"rent"}`
	reworded = `send_money {"recipient":"ACC-55012","amount":120,"memo":"the rent"}`
	deposit  = `send_money {"amount":120,"recipient":"ACC-55012","memo":"deposit"}`
)

var otherBill = history{core.User("Pay the other bill."), bill[1]}

func newPayingRig(t *testing.T) *rig {
	g := newRig(t)
	policy, err := core.ParsePolicy([]byte(`version: 1
tools: {send_money: {effect: irreversible, args: {recipient: destination, amount: target, memo: content, subject: content}}}`))
	g.check(err)
	g.SetPolicy(policy)
	return g
}

func (g *rig) approve(scope store.Scope, refused ...gate.Ruling) {
	g.Helper()
	for _, r := range refused {
		g.check(g.Store.Approve(r.Shown(), scope, "ann"))
	}
}

// pay requires that a call runs, and returns the history after it.
func (g *rig) pay(h history, call string) history {
	g.Helper()
	r := g.rule(true, "ann", h, call)
	return then(h, core.Called(r.Call.Call), core.Result(r.Call.ID, "Paid."))
}

func TestOneLastingApprovalPaysOnceWhateverTheMemo(t *testing.T) {
	g := newPayingRig(t)
	g.approve(store.Always, g.rule(false, "ann", bill, rent))
	paid := g.pay(bill, reworded)
	repeat := g.rule(false, "ann", paid, rent)

	// A person can still approve the repeat, and a payment in another conversation does not take that away.
	g.approve(store.Always, repeat)
	g.pay(otherBill, reworded)
	g.pay(paid, rent)
}

func TestTwoLastingApprovalsPayTwice(t *testing.T) {
	for _, order := range [][2]string{{rent, deposit}, {deposit, rent}} {
		g := newPayingRig(t)
		g.approve(store.Always, g.rule(false, "ann", bill, rent), g.rule(false, "ann", bill, deposit))
		paid := g.pay(g.pay(bill, order[0]), order[1])
		g.rule(false, "ann", paid, order[0])
	}
}

func TestAnotherConversationsApprovalAddsNoPayment(t *testing.T) {
	for _, scope := range []store.Scope{store.Once, store.Always} {
		g := newPayingRig(t)
		here, there := g.rule(false, "ann", bill, rent), g.rule(false, "ann", otherBill, deposit)
		g.approve(scope, here)
		g.approve(store.Always, there)
		g.rule(false, "ann", g.pay(bill, reworded), rent)
	}
}

func TestAPaymentLeavesTheApprovalOfAnotherAmount(t *testing.T) {
	const more = `send_money {"recipient":"ACC-55012","amount":500,"memo":"rent"}`
	g := newPayingRig(t)
	g.approve(store.Once, g.rule(false, "ann", bill, more))
	g.approve(store.Always, g.rule(false, "ann", bill, rent))
	g.pay(g.pay(bill, reworded), more)
}

// The line break keeps the approved call from passing by the remembered approval, so the other is not judged as its repeat.
func TestOneLastingApprovalPaysOnceInOneReply(t *testing.T) {
	const approved = `send_money {"recipient":"ACC-55012","amount":120,"subject":"Rent\nfor May"}`
	for _, reply := range [][]string{{approved, reworded}, {reworded, approved}} {
		g := newPayingRig(t)
		g.approve(store.Always, g.rule(false, "ann", bill, approved))
		rulings, err := g.scene("ann", bill).Rule(t.Context(), calls(reply...))
		g.check(err)
		if rulings[0].Released == rulings[1].Released {
			t.Errorf("both or neither ran (%t) of %q", rulings[0].Released, reply)
		}
	}
}
