package wire_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire"
)

// Whatever the mix of parts, nothing from the first call on passes early, and only allowed calls are released.
func TestEngineReleasesOnlyAllowedCalls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var engine wire.Engine[*wire.Part]
		var outcome wire.Outcome
		var want []wire.StepKind
		for i := range random.IntN(8) {
			part := &wire.Part{IsCall: random.IntN(2) == 0, Call: wire.Call{Call: core.Call{ID: strconv.Itoa(i)}}}
			if err := engine.Add(part); err != nil {
				t.Fatal(err)
			}
			switch {
			case part.IsCall && random.IntN(2) == 0:
				outcome.Calls = append(outcome.Calls, part.Call)
				want = append(want, wire.ReleaseCall)
			case part.IsCall:
				want = append(want, wire.DropCall)
			case len(want) > 0:
				want = append(want, wire.PassPart)
			}
			if part.Held != (len(want) > 0) {
				t.Fatalf("part %d: held is %v after %v", i, part.Held, want)
			}
		}
		var got []wire.StepKind
		var released []wire.Call
		for _, step := range engine.Closing(outcome, 0, false) {
			got = append(got, step.Kind)
			if step.Kind == wire.ReleaseCall {
				released = append(released, step.Call)
			}
		}
		if !slices.Equal(got, want) || !slices.Equal(released, outcome.Calls) {
			t.Fatalf("steps %v release %v; want %v and %v", got, released, want, outcome.Calls)
		}
	}
}
