package terms

import (
	"strings"
	"testing"
	"unicode"
)

// Records hold the hashes of terms, so a shortcut must agree with Unicode's tables on every character.
func TestShortcutsAgreeWithTheTables(t *testing.T) {
	var all strings.Builder
	for r := range rune(0x20000) {
		all.WriteRune(r)
		if isUsualCJK(r) && (!unicode.IsLetter(r) || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)) {
			t.Errorf("%U is no letter of a script without spaces", r)
		}
	}
	if text := all.String() + "A\xffB\xe4\xb8"; folded(text) != strings.Map(fold, text) {
		t.Error("folded differs from fold")
	}
}
