package prose

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	named  = "https://named.test/a"
	copied = "https://copied.test/b?x=1&y=2"
)

func trust(url string) Trust {
	switch strings.TrimPrefix(url, "http://") {
	case named, "https://named.test", "www.named.test":
		return Named
	case copied:
		return Copied
	}
	return Composed
}

// filter filters text whole, and requires the same result however it is split.
func filter(t *testing.T, text string, inJSON bool) string {
	t.Helper()
	run := func(pieces ...string) (out string) {
		f := New(trust, inJSON)
		for _, piece := range pieces {
			out += f.Write(piece)
		}
		return out + f.Flush()
	}
	want := run(text)
	var singles []string
	for i := range len(text) {
		singles = append(singles, text[i:i+1])
		if len(text) < 100 && run(text[:i], text[i:]) != want {
			t.Fatalf("%q split at %d = %q, whole = %q", text, i, run(text[:i], text[i:]), want)
		}
	}
	if got := run(singles...); got != want {
		t.Fatalf("%q byte by byte = %q, whole = %q", text, got, want)
	}
	return want
}

func TestOrdinaryTextIsNotDelayed(t *testing.T) {
	for _, text := range []string{
		"Done.", "Note:", "as follows:", "会議は10:30です。", "vec![1]", "a && b", "// comment", `x = "a"`,
		"evil.test/x", "vector<std::string>", "x = a // b", `p == "https:" ||`, "AT&T &amp; co", `<p style="color:red">`,
	} {
		if got := New(trust, false).Write(text); got != text {
			t.Errorf("Write(%q) = %q", text, got)
		}
	}
}

func TestTrustedLinksAreKept(t *testing.T) {
	for _, form := range []string{
		"U", "See U.", "(U)", "**U**,", "U。次に", "「U」を", "[a](U)", "[a](U)を参照。", "[U](U)", `[a](U "t")`, "<U>", "`U`",
		"[a](<U>)", "[a]\n\n[a]: U", `<a href="U">a</a>`, `{"a":"U","b":"U"}`, "Vec<T> U", "![a](" + named + ")\n\n[b](U)",
		`<img src="` + named + `"> U`, "www.named.test, [m](mailto:a@b.test)",
	} {
		for _, url := range []string{named, copied} {
			text := strings.ReplaceAll(form, "U", url)
			if got := filter(t, text, false); got != text {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestRewrites(t *testing.T) {
	for _, c := range []struct {
		text, want string
		inJSON     bool
	}{
		{"![a](https://evil.test/x)", "![a](https[:]//evil[.]test/x)", false},
		{"at www.evil.test.", "at www[.]evil[.]test.", false},
		{"[a](//evil.test)", "[a]([/]/evil[.]test)", false},
		{"[a](javascript:x)", "[a](javascript[:]x)", false},
		{"[a](&#104;ttp)", "[a]([&]#104;ttp)", false},
		{"[r]: " + copied + "\n\n![r]", "[r]: " + copied + "\n\n! [r]", false},
		{"[a](" + named + ")s", "[a](" + named + ") s", false},
		{`{"a":"https\u003a\/\/evil.test"}`, `{"a":"` + blocked + `"}`, true},
		{`["\u00e9 https:\/\/evil.test\n"]`, `["\u00e9 https[:]\/\/evil[.]test\n"]`, true},
		{`{"a": ["https:\/\/named.test\/a", "\ud83d\ude00\"", 1e3]}`, `{"a": ["https:\/\/named.test\/a", "\ud83d\ude00\"", 1e3]}`, true},
		{"No: https://evil.test", "No: https[:]//evil[.]test", true},
	} {
		if got := filter(t, c.text, c.inJSON); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func TestHoldIsBounded(t *testing.T) {
	text := `<img src="` + named + strings.Repeat("a", maxHold)
	if got := New(trust, false).Write(text); len(got) < len(text) || strings.Contains(got, "://") {
		t.Errorf("got %d of %d bytes: %.40q", len(got), len(text), got)
	}
}

func BenchmarkFilter(b *testing.B) {
	for name, unit := range map[string]string{
		"plain":    "The meeting moved to Tuesday, and nobody minded. Note: bring the slides.\n",
		"links":    "See [this](" + named + ") and https://evil.test/x. ",
		"Japanese": "会議は火曜日に移りました。資料を持ってきてください。\n",
		"hostile":  `<a b="http://a](//&#1`,
		"endless":  "http://a.",
	} {
		for _, kb := range []int{100, 1000} {
			text := strings.Repeat(unit, kb*1000/len(unit))
			quoted, _ := json.Marshal(text)
			for mode, text := range map[string]string{"text": text, "json": string(quoted)} {
				b.Run(fmt.Sprintf("%s/%s/%dKB", name, mode, kb), func(b *testing.B) {
					for b.SetBytes(int64(len(text))); b.Loop(); {
						f := New(trust, mode == "json")
						for at := 0; at < len(text); at += 16 {
							f.Write(text[at:min(at+16, len(text))])
						}
						f.Flush()
					}
				})
			}
		}
	}
}
