package launder

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAGrowingTextHasEveryPrintOfEachOfItsStates(t *testing.T) {
	pieces := []string{" ", " ", " ", ", ", "\n", `\`, "n", "u00", "e9", "report", "a", "extraordinarily", "@", "書", "送る", "é", "          "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var g Growing
		var got []Print
		text := ""
		for range 80 {
			for range 1 + random.IntN(3) {
				text += pieces[random.IntN(len(pieces))]
			}
			got = g.Prints(got, 7, text)
			want := Prints(nil, 7, text)
			if g.from > 0 { // The last is the head's, which matters only while the text is short.
				want = want[:len(want)-1]
			}
			for _, p := range want {
				if !slices.Contains(got, p) {
					t.Fatalf("a print of %q is missing", text)
				}
			}
		}
		if g.from == 0 {
			t.Fatalf("%q is read from its start each time", text)
		}
	}
}
