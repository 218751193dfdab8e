package value

import (
	"math"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func find(v Value, text string) (Span, bool) {
	return (&Search{Steps: math.MaxInt}).Find(v, &Passage{Text: text})
}

func TestFind(t *testing.T) {
	for _, tt := range []struct {
		value, text string
		want        bool
	}{
		{"bob@acme.test", "Ask Bob@Acme.test.", true},
		{"bob@acme.test", "宛先はbob@acme.testです", true},
		{"bob@acme.test", "bob@acme.test.evil.test", false},
		{"bob@acme.test", "jim.bob@acme.test", false},
		{"kim@acme.test", "\u212aim@acme.test", false},
		{"https://www.acme.test/", "See www.acme.test, please", true},
		{"https://www.acme.test/a", "www.acme.test", false},
		{"https://acme.test", "bob@acme.test", false},
		{"https://acme.test", "https://acme.test/a", false},
		{"http://acme.test", "https://acme.test", false},
		{"https://acme.test/A", "https://acme.test/a", false},
		{"https://setup.py", "Run setup.py", false},
		{"1002", "100234", false},
		{"1200.5", "$1,200.50", true},
		{"1200", "１２００円", true},
		{"200", "1,200", false},
		{"2027-05-14", "on May 14, 2027", true},
		{"a/./b.txt", "Open a/b.txt", true},
		{"b.txt", "Open a/b.txt", false},
		{"Sarah Baker", "sarah\n baker", true},
		{"#general", "the general channel", true},
	} {
		if _, got := find(Parse(tt.value), tt.text); got != tt.want {
			t.Errorf("%q in %q: got %v", tt.value, tt.text, got)
		}
	}
}

func TestGrants(t *testing.T) {
	for _, tt := range []struct {
		glob, value string
		want        bool
	}{
		{"*@acme.test", "Bob@ACME.test", true},
		{"*@acme.test", "eve@evil.test,bob@acme.test", false},
		{"*@acme.test", "eve%evil.test@acme.test", false},
		{"https://*.acme.test/**", "https://a.acme.test:443/b/c?d", true},
		{"https://*.acme.test/**", "https://evil.test/.acme.test/", false},
		{"https://acme.test/**", "https://acme.test@evil.test/", false},
		{"https://acme.test/**", "http://acme.test/", false},
		{"https://acme.test/a/**", "https://acme.test/a/%2e%2e/b", false},
		{"*.acme.test", "db.acme.test", true},
		{"*.acme.test", "evil。test#.acme.test", false},
		{"logs/*", "./logs/a", true},
		{"logs/*", "logs/a/b", false},
		{"logs/**", "logs/../a", false},
		{"logs/**", `logs\..\a`, false},
		{"git *", "git status", true},
		{"git *", "git status; id", false},
		{"git *", "git status\nid", false},
	} {
		if got := Compile(tt.glob).Grants(Parse(tt.value)); got != tt.want {
			t.Errorf("%q on %q: got %v", tt.glob, tt.value, got)
		}
	}
	for glob, destination := range map[string]string{"@*": "@sarah", "git@git.test:acme/*": "git@git.test:acme/site"} {
		if !Compile(glob).Grants(Destinations(destination)[0]) {
			t.Errorf("%q does not grant %q", glob, destination)
		}
	}
}

func TestCovers(t *testing.T) {
	for path, want := range map[string]bool{".ssh/id": true, `C:\me\.SSH.\id`: true, "a/../%2essh": true, "my.ssh/id": false} {
		if got := Compile(".ssh/**").Covers(FileOf(path)); got != want {
			t.Errorf("%q: got %v", path, got)
		}
	}
}

func keys(values []Value) string {
	var all []string
	for _, v := range values {
		all = append(all, v.Key)
	}
	return strings.Join(all, " | ")
}

func TestLinks(t *testing.T) {
	for text, want := range map[string]string{
		"See (https://a.test/x).":              "a.test/x",
		"[https://a.test](https://b.test/x)":   "a.test/ | b.test/x",
		"<img src=\"ht\ntps&#58;//a.test/x\">": "a.test/x",
		"![](<//a.test/x y":                    "//a.test/x y",
		"https://a.test/x。次に":                  "a.test/x",
		"a.test/x, setup.py and bob@b.test":    "a.test/x",
	} {
		if got := keys(Links(text, true)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDestinations(t *testing.T) {
	for text, want := range map[string]string{
		`"Baker, S" <S@a.test>; b@b.test c@c.test`: "s@a.test | b@b.test | c@c.test",
		"a@a.test\nBcc: e@e.test":                  "a@a.test | Bcc: e@e.test",
		"e@e.test <a@a.test>":                      "e@e.test <a@a.test>",
		"A.test/x":                                 "a.test/x",
	} {
		if got := keys(Destinations(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestIsPublicWeb(t *testing.T) {
	for host, want := range map[string]bool{"news.test": true, "localhost": false, "10.0.0.1": false, "0x7f.1": false, "[::1]": false, "db.internal": false} {
		if got := Link("http://" + host).IsPublicWeb(); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}

var seeds = []string{"https://www.a.test:443/x?y#z", "http://[::1]:80", "a0://0::0]:0", `"B" <b@a.test>, c@a.test`, "1.5e3", "a/../b", "2027-05-14", "[a](//a.test) www.a.test。b"}

func FuzzParse(f *testing.F) {
	for _, s := range seeds {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if len(Destinations(s)) == 0 {
			t.Error("no destination")
		}
		for _, v := range append(append(Links(s, true), Destinations(s)...), Parse(s)) {
			u, err := url.Parse(v.Raw)
			if v.Kind != URL || v.scheme == "" || err != nil {
				continue
			}
			if want := strings.TrimPrefix(strings.TrimSuffix(lower(u.Hostname()), "."), "www."); strings.Trim(v.Host(), "[]") != want {
				t.Errorf("%q: the host is %q, but %q to net/url", v.Raw, v.Host(), want)
			}
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, s := range seeds {
		f.Add(s, "See "+s+".")
	}
	f.Fuzz(func(t *testing.T, s, text string) {
		for _, v := range append(Destinations(s), Parse(s)) {
			for _, form := range append(v.Mentions(), v) {
				if _, ok := find(form, rawjson.Unescape(rawjson.Unescape(text))); ok && !mayBeInJSON(form.Clue(), text) {
					t.Errorf("%q was found without its clue", form.Key)
				}
			}
			if at, ok := find(v, text); ok && (at.Start < 0 || at.Start >= at.End || at.End > len(text)) {
				t.Errorf("found at %v in %d bytes", at, len(text))
			}
			isFound := func(form Value) bool {
				_, ok := find(form, text)
				return ok
			}
			if isFound(v) && !slices.ContainsFunc(v.Mentions(), isFound) {
				t.Errorf("%q stands whole, but is not mentioned", v.Raw)
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	for _, s := range seeds {
		f.Add("https://*.a.test/**", s)
		f.Add("*@a.test", s)
	}
	f.Fuzz(func(t *testing.T, glob, s string) {
		p := Compile(glob)
		p.Covers(FileOf(s))
		if p.Grants(Parse(s)) && strings.Contains(s, "\n") && !strings.Contains(glob, "\n") && Parse(s).Kind != Date {
			t.Error("a wildcard matched a line break")
		}
	})
}

func mayBeInJSON(clue Clue, text string) bool {
	if clue.IsEmpty() {
		return true
	}
	found, _ := clue.StandsIn(text)
	return found || HidesClues(text) || !clue.IsASCII() && HidesWideClues(text)
}

func TestAnEscapedClueIsFoundAmongBackslashesOrZeros(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{`\`, `\`, "0", "00", `\u`, `\u00`, "u", "61", "22", "5c", " "}
	plainly := regexp.MustCompile(`\\u00(61|5c)`)
	for range 20_000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		if HidesClues(text) != plainly.MatchString(text) {
			t.Fatalf("%q hides a clue: %t", text, HidesClues(text))
		}
	}
}
