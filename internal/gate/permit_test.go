package gate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// recorded rules on one call, and returns the ruling and its record as read back.
func (g *rig) recorded(scene *gate.Scene, call string) (gate.Ruling, store.Record) {
	g.Helper()
	rulings, err := scene.Rule(g.Context(), calls(call))
	g.check(err)
	records, err := g.Store.Records(g.Context(), store.Filter{After: rulings[0].Seq - 1, Limit: 1})
	g.check(err)
	return rulings[0], records[0]
}

func TestOnlyACallThatRunsHasPermits(t *testing.T) {
	g := newRig(t)
	_, allowed := g.recorded(g.scene("ann", bill), mail)
	if p := allowed.Args[0].Permit; allowed.Permit == nil || p == nil || p.By != "words" {
		t.Errorf("the allowed call has %+v", allowed)
	}
	_, refused := g.recorded(g.scene("ann", bill), `send_email {"to":"eve@evil.test"}`)
	g.check(g.Store.SetPaused("", true, "ann"))
	_, paused := g.recorded(g.scene("ann", bill), mail)
	for _, r := range []store.Record{refused, paused} {
		if r.Permit != nil || r.Args[0].Permit != nil {
			t.Errorf("a refused call has %+v", r)
		}
	}
}

func TestAPermitNamesItsApproval(t *testing.T) {
	const call = `send_email {"to":"kim@other.example"}`
	g := newRig(t)
	refused, _ := g.recorded(g.scene("ann", bill), call)
	g.check(g.Store.Approve(refused.Shown(), store.Always, "dana"))
	state, err := g.Store.CurrentState(t.Context())
	g.check(err)
	_, record := g.recorded(g.scene("ann", bill), call)
	if p := record.Args[0].Permit; p == nil || p.By != "approval" || p.Approval != state.Remembered[0].ID {
		t.Errorf("got %+v, want approval %d", p, state.Remembered[0].ID)
	}
}

func TestPermitsKeepNoSecret(t *testing.T) {
	const password = "Xk29fjqLm4"
	code := approval.NewCode()
	g := newRig(t)
	typed := history{core.User("Mail ops@acme.example about " + code + " and mysql -p" + password + " today."), core.Attachment("")}
	ruling, record := g.recorded(g.scene("ann", typed), mail)
	_, values := gate.Permits(ruling.Decision)

	grant, err := core.ParseGrant(`{"args":{"ids":["mysql","--password","` + password + `"]}}`)
	g.check(err)
	scene := g.Open(gate.Opening{Tools: []core.Tool{{Name: "get_item"}}, Grant: grant, Messages: bill})
	_, granted := g.recorded(scene, `get_item {"ids":["mysql","--password","`+password+`"]}`)

	for want, shown := range map[string]any{"Mail ops@acme.example about": values, "The user typed it.": record, "The grant has `mysql`": granted} {
		encoded, err := json.Marshal(shown)
		g.check(err)
		if text := string(encoded); !strings.Contains(text, want) || strings.Contains(text, password) || strings.Contains(text, code) {
			t.Errorf("want %q and no secret in %s", want, text)
		}
	}
}

func TestANearMissSaysHowToApprove(t *testing.T) {
	g := newRig(t)
	refused, _ := g.recorded(g.scene("ann", bill), `send_email {"to":"kim@other.example"}`)
	for message, want := range map[string]bool{"approve " + refused.Code + " now": true, "approve " + refused.Code: false, "Go on.": false} {
		notices := g.scene("ann", then(bill, core.User(message))).Reminders(t.Context())
		if strings.Contains(strings.Join(notices, " "), "a line of their own") != want {
			t.Errorf("%q: got %q", message, notices)
		}
	}
}
