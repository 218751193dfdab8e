package gate_test

import (
	"context"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// privateRequest records a box's request, and then judges its private address.
// It returns the request's number, and whether it may leave.
func (g *rig) privateRequest(ask func(context.Context, store.Waiting)) (request int64, leaves bool) {
	scene := g.Open(gate.Opening{Surface: store.SurfaceBox, Credentials: "box", ID: "run", Tools: []core.Tool{{Name: "*"}}})
	first, err := scene.Rule(g.Context(), calls(`read_file {"path":"a"}`))
	if err != nil {
		g.Error(err)
		return 0, false
	}
	scene.Conversation.Add(core.Attachment(""))
	scene.Ask = ask
	scene.Amend = func(_ gate.Ruling, record *store.Record) { record.Ref = first[0].Seq }
	second, err := scene.Rule(g.Context(), calls(store.ToolPrivate+` {"url":"http://intranet.example/"}`))
	if err != nil {
		g.Error(err)
		return 0, false
	}
	return first[0].Seq, second[0].Released
}

func (g *rig) ran(request int64) bool {
	records, err := g.Store.Records(g.Context(), store.Filter{After: request - 1, Limit: 1})
	g.check(err)
	g.check(g.Store.WithFates(g.Context(), records))
	return records[0].Fate.Ran
}

func TestOfTwoIdenticalRequestsOnlyTheOneThatLeftRan(t *testing.T) {
	for _, order := range []string{"before the approval", "after the approval"} {
		t.Run("the second comes "+order, func(t *testing.T) {
			g := newRig(t)
			policy, err := core.ParsePolicy([]byte("version: 1\nrules: {P2: ask, P3: ask}\ntools: {box_private: {effect: read, args: {url: destination}}}"))
			g.check(err)
			g.Gate = gate.New(gate.Config{Store: g.Store, Policy: policy, Wait: time.Minute})
			firstEnded, second := make(chan struct{}), make(chan int64)
			first, leaves := g.privateRequest(func(_ context.Context, call store.Waiting) {
				approve := func() { _ = g.Store.Approve(call.Shown(), store.Once, "ann") } // If it fails, nothing leaves.
				if order == "after the approval" {
					g.Queued = func(string) { <-firstEnded } // The first takes the approval before the second looks for it.
					approve()
				}
				request, _ := g.privateRequest(nil)
				if order == "before the approval" {
					approve()
				}
				second <- request
			})
			close(firstEnded)
			if !leaves {
				t.Fatal("the first did not leave")
			}
			other := <-second
			if !g.ran(first) || g.ran(other) {
				t.Errorf("by the record, the first ran: %t, and the second: %t", g.ran(first), g.ran(other))
			}
		})
	}
}
