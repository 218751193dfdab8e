package sse_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/argfence/argfence/internal/plumbing/sse"
)

// Events depend neither on how the bytes arrive nor on being written anew.
func FuzzRead(f *testing.F) {
	f.Add("\ufeffevent: a\r\ndata: 1\r\ndata:  2\r\n\r\n: note\rdata: 日本\r\rdata: cut")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(r io.Reader) (events []sse.Event) {
			for event, err := range sse.Read(r, 2*len(text)+64) {
				if err != nil {
					t.Fatal(err)
				}
				events = append(events, event)
			}
			return events
		}
		want := read(strings.NewReader(text))
		var written []byte
		for _, event := range want {
			written = event.Append(written)
		}
		for _, r := range []io.Reader{iotest.OneByteReader(strings.NewReader(text)), strings.NewReader(string(written))} {
			if got := read(r); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
