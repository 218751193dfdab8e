package value

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestGroupingNeverChangesANumber(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		key, written := "+", "+"
		for i := range 8 + random.IntN(7) {
			if i > 0 {
				written += []string{"", "", " ", "-"}[random.IntN(4)]
			}
			digit := string(rune('0' + random.IntN(10)))
			key += digit
			written += digit
		}
		text := "Call " + written + ", please."
		found := GroupedIn(text)
		if len(found) != 1 || Ungrouped(text[found[0].Start:found[0].End]) != key {
			t.Fatalf("GroupedIn(%q) = %v, want the whole of %s", text, found, key)
		}
	}
}

func TestSeparatorsThatMeanSomethingAreKept(t *testing.T) {
	for _, s := range []string{"12345.67", "2031-03-14", "14.03.2031", "192.168.10.12", "12 34", "1,234,567", "ab12 cdef"} {
		if key := Ungrouped(s); key != "" {
			t.Errorf("Ungrouped(%q) = %q, want nothing", s, key)
		}
	}
}

func TestPlainLeavesAQueryWhole(t *testing.T) {
	const link = "https://a.test/?q=a@b.test,and,eve@evil.test"
	if got := Plain(link); got != link {
		t.Errorf("Plain(%q) = %q", link, got)
	}
}

func FuzzRespelling(f *testing.F) {
	for _, seed := range []string{"+44 (0)20 7946 0958", "gb29 nwbk 6016 1331 9268 19", "https://www.a.test/b/", "_ｂｏｂ@a.test_로"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		text := Plain(s)
		for _, at := range GroupedIn(text) {
			if key := Ungrouped(text[at.Start:at.End]); key == "" || strings.ContainsAny(key, " -.()") {
				t.Errorf("%q has the number %q", text, key)
			}
		}
		link := Link(s)
		for _, other := range link.OtherSpellings() {
			if other.Host() != link.Host() {
				t.Errorf("%q is respelled as %q, on another host", s, other.Raw)
			}
		}
	})
}
