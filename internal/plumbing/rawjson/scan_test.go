package rawjson

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// plainEnd returns the length of the string that doc starts with, or zero if it does not end.
func plainEnd(doc string) int {
	for at := 1; at < len(doc); at++ {
		switch doc[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return 0
}

func checkScans(t *testing.T, text string) {
	doc := `"` + text
	if got, want := len(NewReader(doc).Value()), plainEnd(doc); got != want {
		t.Fatalf("%q ends at %d, want %d", doc, got, want)
	}
	if got, want := IndexLatinEscape(text), strings.Index(text, `\u00`); got != want {
		t.Fatalf("%q has its escape at %d, want %d", text, got, want)
	}
}

func TestScansAgreeWithPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\"`, `\"`, `\"`, `\"`, `\\`, `\\\"`, `\`, `"`, `\u0`, "0", "a", "#", "]", "\xa2", "\xdc", "eleven word", strings.Repeat("x", 45)}
	for range 50_000 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkScans(t, text.String())
	}
}

func FuzzScans(f *testing.F) {
	f.Add(`{\"a\":\"\\\"b\\\\\",\"c\":\"\u0041\"}\\", "more"`)
	f.Fuzz(checkScans)
}
