package exit

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddedLinksAreThoseThatAWholeSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\n", "\n", " ", "// text", "https://a.example/", "https://b.example/", "www.c.example", "x"}
	someText := func() (text string) {
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 2000 {
		shared := someText()
		before, after := someText()+shared, shared+someText()
		if got, want := addedLinks(before, after), newIn(linksIn(after), linksIn(before)); !slices.Equal(got, want) {
			t.Fatalf("from %q to %q: %q, want %q", before, after, got, want)
		}
	}
}
