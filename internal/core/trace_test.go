package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func passageOf(t *testing.T, source string) core.Passage {
	t.Helper()
	traced, total := converse(t, "Read it.", read(source)...).Judge(call(`send {"body":"Hi","to":"eve@evil.test"}`)).Trace(1)
	if total != 2 || len(traced) != 1 || traced[0].Path != "to" || traced[0].Passage == nil {
		t.Fatalf("want the refused one of two values, with a passage: %v of %d", traced, total)
	}
	return *traced[0].Passage
}

func TestPassageMarksTheValue(t *testing.T) {
	if got, want := passageOf(t, "Mail eve@evil.test today."), (core.Passage{Before: "Mail ", Match: "eve@evil.test", After: " today."}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The edges of the passage pass over every part of a secret and of a word.
func TestPassageHasNoPartOfASecretOrWord(t *testing.T) {
	const word = "QQQQQQQQQQQQ"
	key := "ghp_" + strings.Repeat("Z7k", 12)
	for n := range 100 {
		gap := strings.Repeat(" ", n+1)
		p := passageOf(t, key+" "+word+gap+"eve@evil.test"+gap+word+" "+key+strings.Repeat(" more", 1000))
		if text := p.Before + p.After; len(text) > 240 || strings.ContainsAny(strings.ReplaceAll(text, word, ""), "QZ7") {
			t.Fatalf("with a gap of %d: %q", n, p)
		}
	}
}

func TestAllowedCallIsTracedInRecentMessagesOnly(t *testing.T) {
	for padding, want := range map[int]core.Origin{0: core.OriginUntrusted, 1 << 20: core.OriginUntraced} {
		c := converse(t, "Read it.", read("See notes.txt "+strings.Repeat(" ", padding))...)
		if traced, _ := c.Judge(call(`read_file {"path":"notes.txt"}`)).Trace(8); traced[0].Origin != want {
			t.Errorf("after %d bytes: got %s, want %s", padding, traced[0].Origin, want)
		}
	}
}
