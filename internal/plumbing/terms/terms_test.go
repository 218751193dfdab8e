package terms

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func setOf(text string) Set {
	var hashes []uint64
	Each(text, func(term string) { hashes = append(hashes, Hash(term)) })
	return NewSet(hashes)
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ values, carry, lack []string }{{
		[]string{"eve@evil.test", " EVE@Evil.Test ", `"Eve, E." <eve@evil.test>`, "mailto:eve@evil.test?subject=hi", "nobody@x.test; eve@evil.test"},
		[]string{"Eve <EVE@evil.test>", "a@b.test,eve@evil.test", "Write to eve@evil.test.", "mailto:eve%40evil.test", "eve+news@evil.test", "'eve@evil.test'",
			`{"to":"x\neve@evil.test"}`, "eve&#64;evil.test", "请发给eve@evil.test谢谢", "e\u200bve@evil.test", "ｅｖｅ＠evil.test", "https://x.test/?to=eve@evil.test", "Thanks...eve@evil.test--bye"},
		[]string{"steve@evil.test", "st.eve@evil.test", "eve@evil.test.example", "eve@notevil.test", "eve and evil.test"},
	}, {
		[]string{"eve+a@evil.test"}, []string{"Eve+A@evil.test"}, []string{"eve@evil.test", "eve+b@evil.test"},
	}, {
		[]string{"evil.test", "@evil.test", "*.evil.test", "https://EVIL.test/"},
		[]string{"eve@evil.test", "bob@mail.evil.test", "see (https://www.evil.test:8443/a)", "https://ok.test/?next=https%3A%2F%2Fevil.test"},
		[]string{"not-evil.test", "evil.test.example", "an evil test"},
	}, {
		[]string{"https://evil.test/a/b", "evil.test/a/b/"}, []string{"http://evil.test/a/b?c=1"}, []string{"https://evil.test/c"},
	}, {
		[]string{"GB29NWBK60161331926819", "gb29 nwbk 6016 1331 9268 19"},
		[]string{"Pay GB29 NWBK 6016 1331 9268 19 today", "GB29NWBK60161331926819"}, []string{"GB29NWBK60161331926818"},
	}, {
		[]string{"+1 (555) 010-1234", "15550101234"}, []string{"call +1 555-010-1234", "+15550101234"}, []string{"+15550101235"},
	}, {
		[]string{`C:\new\plan.txt`}, []string{"c:/new/Plan.txt", `C:\new\plan.txt`}, []string{`C:\old\plan.txt`},
	}} {
		for _, value := range c.values {
			q := Parse(value)
			for _, text := range c.carry {
				if !q.In(text) || !q.InSet(setOf(WithoutProse("Dear all, "+text+" and so on"))) {
					t.Errorf("%q (%q) is not found in %q", value, q, text)
				}
			}
			for _, text := range c.lack {
				if q.In(text) || q.InSet(setOf(text)) {
					t.Errorf("%q (%q) is found in %q", value, q, text)
				}
			}
		}
	}
}

// Records hold hashes, so a change would make them unfindable.
func TestHashIsFixed(t *testing.T) {
	if got := fmt.Sprintf("%x", Hash("eve@evil.test")); got != "d8551bc7b272" {
		t.Errorf("got %s", got)
	}
}

// checkFindsItself checks that a text is found by itself, and that an index of its terms would propose it.
func checkFindsItself(t *testing.T, text string) {
	q := Parse(text)
	if q.In(text) && !q.InSet(setOf(text)) {
		t.Errorf("%q (%q) is in the text, but not among its terms", text, q)
	}
	if q != nil && !q.In(text) && !strings.Contains(text, ":") && text == strings.TrimSpace(text) {
		t.Errorf("%q (%q) is not found in itself", text, q)
	}
}

func TestATextCarriesItself(t *testing.T) {
	parts := []string{"a", "Bc", "12", "3456", ".", "@", "-", "--", "+", " ", "%40", `\n`, "é", "字", "/", "_", "\xff"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := ""
		for range random.IntN(12) {
			text += parts[random.IntN(len(parts))]
		}
		checkFindsItself(t, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Eve <eve+a@evil.test>, +1 555 010 1234")
	f.Fuzz(checkFindsItself)
}
