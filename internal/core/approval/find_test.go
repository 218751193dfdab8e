package approval

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The plain way tries every place in the text.
func TestFindingAgreesWithThePlainWay(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	one, other := withCheck("ZZ1234567"), withCheck("ZABCDEFGZ")
	pieces := []string{one, other, strings.ToLower(one), "z" + other[1:], one[:11], "Z", "z", " ", "\\n", "/", "é", "word", "AAAAbbbb0000"}
	for range 20_000 {
		text := ""
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		var codes, pairs []string
		for end := codeLen; end <= len(text); end++ {
			word := text[end-codeLen : end]
			isWord := !slices.ContainsFunc([]byte(word), func(c byte) bool { return !inWord[c] })
			if isWord && (end == len(text) || !inWord[text[end]]) && isCode(word) {
				codes = append(codes, strings.ToUpper(word))
				pairs = append(pairs, strings.ToUpper(word), hidden, strings.ToLower(word), hidden)
			}
		}
		if got := Codes(text); !slices.Equal(got, codes) {
			t.Fatalf("%q has the codes %q, want %q", text, got, codes)
		}
		if got, want := Hide(text), strings.NewReplacer(pairs...).Replace(text); got != want {
			t.Fatalf("%q becomes %q, want %q", text, got, want)
		}
	}
}
