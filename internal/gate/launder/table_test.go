package launder

import (
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shift := range []int{0, 20, 52} {
		var got table
		want := map[Print]bool{}
		for range 20_000 {
			p := random.Uint64N(4000) << shift
			if got.has(p) != want[p] {
				t.Fatalf("has(%#x) is %t", p, got.has(p))
			}
			if random.IntN(2) == 0 {
				continue
			}
			if got.add(p) == want[p] {
				t.Fatalf("add(%#x) is wrong about its being new", p)
			}
			want[p] = true
		}
		if got.count != len(want) {
			t.Errorf("it counts %d of %d", got.count, len(want))
		}
	}
}
