//go:build linux

package terminal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// messages returns what some input submits, given a short pause after each piece.
func messages(pieces ...string) []string {
	var dec decoder
	var d draft
	var all []string
	press := func(keys []key) {
		for _, k := range keys {
			message, submitted := d.press(k)
			if submitted {
				all = append(all, message)
			}
		}
	}
	for _, piece := range pieces {
		for _, b := range []byte(piece) {
			press(dec.feed(b))
		}
		press(dec.pause())
	}
	return all
}

var rebuilt = map[string][]string{
	"push it\r\r  \rnow\r":                   {"push it", "now"},
	"héé\x7f\bi 日本\r":                        {"hi 日本"},
	"push\x15do not  \x17it\r":               {"do it"},
	"push\x1b[A\x03stop\r":                   {"stop"},
	"a\nb\x1b\rc\\\rd\x1b[13;2ue\r":          {"a\nb\nc\nd\ne"},
	"a\x1b[27;2;13~b\x1b[27;2;33~\r":         {"a\nb!"},
	"a\nb\x15c\r":                            {"a\nc"},
	"see \x1b[200~x\r\ny\rz\x1b[201~!\r":     {"see x\ny\nz!"},
	"\x1b[97u\x1b[97;1:3u\x1b[13u":           {"a"},
	"\x1b[57441;2u\x1b[97;2u\x1b[49:33;2u\r": {"A!"},
	"\x1b[97;;229u\x1b[98;65u\x1b[57414u":    {"åB"},
	"a b\x1b[119;5u\x1b[127u\x1b[13;1:3uc\r": {"ac"},
	"a\x1b[Ab\rnext\r":                       {"", "next"},
	"\x1bOA\r":                               {""},
	"pu\t\r":                                 {""},
	"a\x1b[A\x15b\r":                         {""},
	"a\x1bbc\r":                              {""},
	"\x1b[49;2u\r":                           {""},
	"\x1b[200~x\ry\x1b[201~\x7f\r":           {""},
	"\x1b]lpush\rpush\r\x1b\\\r":             {"", "", ""},
	"\x9dlpush\x9c\r":                        {""},
}

func TestMessagesAreRebuilt(t *testing.T) {
	for in, want := range rebuilt {
		if got := messages(in); !slices.Equal(got, want) {
			t.Errorf("%q submitted %q, want %q", in, got, want)
		}
	}
}

var reports = []string{
	"\x1b[I", "\x1b[O", "\x1b[<0;3;4M", "\x1b[<0;3;4m", "\x1b[32;3;4M", "\x1b[Mabc", "\x1b[M \xff\r",
	"\x1b[12;40R", "\x1b[?62;4c", "\x1b[>1;2;0c", "\x1b[?1u", "\x1b[0n", "\x1b[8;24;80t", "\x1b[?2026;2$y",
	"\x1b]11;rgb:0/0/0\a", "\x1b]lpush\x1b\\", "\x1b]52;c;cHVzaA==\a", "\x1bP1$rpush\x1b\\",
	"\x1bP0+rpush\x1b\\", "\x1bP>|xterm\x1b\\", "\x1b_Gi=1;push\x1b\\",
}

func TestReportsNeverCount(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const want = "don't push, é"
	for range 500 {
		in := ""
		for _, r := range want + "\r" {
			in += reports[random.IntN(len(reports))] + string(r)
		}
		if got := messages(in); !slices.Equal(got, []string{want}) {
			t.Fatalf("%q submitted %q", in, got)
		}
	}
}

func TestEscapeKeyAndSplitReplies(t *testing.T) {
	for rest, want := range map[string]string{
		"Push\r": "Push", "stop\r": "stop", "]11;rgb:0/0/0\aa\r": "a", "P>|xterm\x1b\\a\r": "a", "[Mabcd\r": "d",
	} {
		if got := messages("\x1b", rest); !slices.Equal(got, []string{want}) {
			t.Errorf("ESC and later %q submitted %q", rest, got)
		}
	}
}

func TestOverlongMessageNamesNothing(t *testing.T) {
	got := messages(strings.Repeat("a", maxDraft+1) + "\rb\r")
	if !slices.Equal(got, []string{"", "b"}) {
		t.Errorf("got %d messages", len(got))
	}
}

func FuzzKeys(f *testing.F) {
	for in := range rebuilt {
		f.Add(in)
	}
	for _, in := range reports {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		for _, message := range messages(in[:len(in)/2], in[len(in)/2:]) {
			hasControl := strings.ContainsFunc(message, func(r rune) bool { return isControl(r) && r != '\n' && r != '\t' })
			if hasControl || !utf8.ValidString(message) {
				t.Fatalf("%q submitted %q", in, message)
			}
		}
		// Whatever a reply holds, short of its terminator, is nobody's words.
		payload := strings.ReplaceAll(in, "\x1b\\", "")
		if !strings.Contains(payload, "\x1b\\") && strings.Join(messages("\x1bP"+payload+"\x1b\\\r"), "") != "" {
			t.Fatalf("a reply that held %q counted", payload)
		}
	})
}
