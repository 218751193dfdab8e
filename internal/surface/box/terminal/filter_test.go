//go:build linux

package terminal

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func filtered(s string) string { return string(new(filter).append(nil, []byte(s))) }

var usualOutput = []string{
	"plain\ttext, é 日本 🙂\r\n\b\a", "\x1b[1;38;2;1;2;3m\x1b[4:3m\x1b[m", "\x1b[2J\x1b[3;4H\x1b[K\x1b[2A",
	"\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[?2026h", "\x1b[2;9r\x1bM\x1b7\x1b8\x1b[5 q", "\x1b(0lqk\x1b(B",
	"\x1b[>1u\x1b[<u\x1b[>4;2m", "\x1b[6n\x1b[c\x1b[?u\x1b[>q\x1b[?2026$p\x1b[18t", "\x1b]11;?\a\x1b]4;7;?\x1b\\",
}

var unlistedOutput = map[string]string{
	"set the clipboard":    "\x1b]52;c;c2VjcmV0\a",
	"read the clipboard":   "\x1b]52;c;?\x1b\\",
	"kitty's clipboard":    "\x1b]5522;type=read\x1b\\\x1b[?5522h",
	"hyperlink":            "\x1b]8;;https://evil.example/secret\x1b\\",
	"notifications":        "\x1b]9;secret\a\x1b]777;notify;a;b\a\x1b]99;;c\x1b\\",
	"iTerm2":               "\x1b]1337;OpenURL=:aGk=\a",
	"title and its report": "\x1b]2;push it\a\x1b[21t\x1b[20t\x1b[021t",
	"answerback":           "\x05\x1bZ",
	"DECRQSS":              "\x1bP$qpush it\x1b\\",
	"XTGETTCAP":            "\x1bP+q70757368\x1b\\",
	"redefined keys":       "\x1bP0;1|17/70757368\x1b\\\x1b[13;112;117p",
	"palette":              "\x1b]4;1;#000000\a\x1b]10;#000000\a\x1b]4;1;?;2;#000000\a\x1b]4;push;?\a",
	"kitty's graphics":     "\x1b_Ga=q,t=f;L2V0Yy9wYXNzd2Q=\x1b\\",
	"tmux passthrough":     "\x1bPtmux;\x1b\x1b]52;c;c2VjcmV0\a\x1b\\",
	"printer":              "\x1b[5i\x1b[?5i",
	"other encodings":      "\x1b%@\x1b G\x1b[?2l\x1b[?1005h\x1b[?9001h",
	"keyboard lock":        "\x1b[2h\x1b[12l\x1b[20h",
	"window":               "\x1b[8;1;1t\x1b[2t\x1b[?3h",
	"C1 in UTF-8":          "\u009d\u009c\u009b\u0090",
	"overlong":             "\x1b[" + strings.Repeat("1;", 500) + "m\x1b[99999999b",
}

func TestUsualOutputPasses(t *testing.T) {
	for _, s := range usualOutput {
		if got := filtered(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestUnlistedOutputIsDropped(t *testing.T) {
	for name, s := range unlistedOutput {
		if got := filtered("a" + s + "b"); got != "ab" {
			t.Errorf("%s: the terminal got %q", name, got)
		}
	}
}

func TestOutputIsReduced(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[?25;1005;7l":        "\x1b[?25l\x1b[?7l",
		"\x9d52;c;eA==\x9c":       "\ufffd52;c;eA==\ufffd",
		"\x1b\x1b[5i]52;c;eA==\a": "]52;c;eA==\a",
		"\xc2\x1b[5i\x9b21t":      "\ufffd\ufffd21t",
		"a\x1b[3":                 "a",
	} {
		if got := filtered(in); got != want {
			t.Errorf("%q became %q, want %q", in, got, want)
		}
	}
}

// checkFilter holds the output against a grammar written apart from the filter.
func checkFilter(t *testing.T, grammar *regexp.Regexp, in []byte) {
	whole := new(filter).append(nil, in)
	if !utf8.Valid(whole) || !grammar.Match(whole) {
		t.Fatalf("%q became %q", in, whole)
	}
	var f filter
	var split []byte
	for i := range in {
		split = f.append(split, in[i:i+1])
	}
	if !bytes.Equal(split, whole) || len(f.pending) > maxSequence+1 {
		t.Fatalf("%q became %q whole, but %q byte by byte", in, whole, split)
	}
}

func outputGrammar() *regexp.Regexp {
	return regexp.MustCompile(`^([^\x00-\x06\x10-\x1f\x7f-\x9f]|\x1b([78DEM=>]|[()][B0]|` +
		`\[([<=>?]?[0-9;:]*[ $]?[@-MPSTXZ\x60a-fhlmnpqrsu]|1[468]t)|\](1[012]|4;\d+);\?(\a|\x1b\\)))*$`)
}

func TestSplicedOutputKeepsToTheGrammar(t *testing.T) {
	all := strings.Join(usualOutput, "") + "\x1b]52;c;?\a\x1bP$qm\x1b\\\x1b[21t\x9b\u009d\x18"
	random := rand.New(rand.NewPCG(1, 2))
	grammar := outputGrammar()
	for range 2000 {
		var in []byte
		for range 12 {
			start := random.IntN(len(all))
			in = append(in, all[start:min(len(all), start+random.IntN(12))]...)
		}
		checkFilter(t, grammar, in)
	}
}

func FuzzFilter(f *testing.F) {
	for _, s := range usualOutput {
		f.Add([]byte(s))
	}
	for _, s := range unlistedOutput {
		f.Add([]byte(s))
	}
	grammar := outputGrammar()
	f.Fuzz(func(t *testing.T, in []byte) { checkFilter(t, grammar, in) })
}

func BenchmarkFilter(b *testing.B) {
	in := bytes.Repeat([]byte("\x1b[32mok\x1b[0m  example.com/some/package  0.012s ✓\r\n"), 1000)
	b.SetBytes(int64(len(in)))
	var f filter
	var out []byte
	for b.Loop() {
		out = f.append(out[:0], in)
	}
}
