package offer_test

import (
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/offer"
	"github.com/argfence/argfence/internal/wire"
)

func TestTrafficIsOneApplications(t *testing.T) {
	server, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Store.Close()
	for _, app := range []string{"sampled", "logged"} {
		g := server.Sibling(gate.Config{App: app, Observe: true, Samples: app == "sampled"})
		scene := g.Open(gate.Opening{Tools: []core.Tool{{Name: "read_" + app}}, Messages: []core.Message{core.User("Hello.")}})
		if _, err := scene.Rule(t.Context(), []wire.Call{{Call: core.Call{ID: "1", Tool: "read_" + app, Arguments: "{}"}}}); err != nil {
			t.Fatal(err)
		}
	}
	server.WriteSamples()
	for app, want := range map[string]int{"sampled": 1, "logged": 1, "": 0} {
		traffic, err := offer.Read(t.Context(), server.Store, app)
		tools := traffic.Tools()
		if err != nil || len(tools) != want || want > 0 && tools[0].Name != "read_"+app || traffic.Estimate == (app == "sampled") {
			t.Errorf("%q has the tools %v, %v", app, tools, err)
		}
	}
}
