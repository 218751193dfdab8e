package proxy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/prosecall"
)

// BenchmarkNoScript is what an ordinary request with a 30 KB system prompt and a 1 MB history pays for prose actions.
func BenchmarkNoScript(b *testing.B) {
	const line = "In this task, think first (and ask if unsure), then execute the next_step and check its result. "
	messages := []core.Message{core.System(strings.Repeat(line, 320))}
	for range 500 {
		messages = append(messages, core.User(strings.Repeat(line, 20)))
	}
	request := new(wire.Request)
	for b.Loop() {
		if prosecall.Detect(request, messages) != nil {
			b.Fatal("found a script")
		}
	}
}

// BenchmarkNoSearch is what each event of a stream pays for signs of a search.
func BenchmarkNoSearch(b *testing.B) {
	const event = `{"id":"c","object":"chat.completion.chunk","created":1,"model":"gpt-5","choices":[{"index":0,"delta":{"content":" word"},"finish_reason":null}]}`
	for b.Loop() {
		if _, found := wire.Searched(event); found {
			b.Fatal("found a search")
		}
	}
}

// BenchmarkNote is one write of a tainted stream's hashes, for five more words.
func BenchmarkNote(b *testing.B) {
	s, err := store.Open(filepath.Join(b.TempDir(), "store.db"))
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	scribe := gate.New(gate.Config{Store: s}).Open(gate.Opening{Surface: "chat", Credentials: "key", Tools: nil, Messages: []core.Message{core.User(asksForIt)}}).Scribe()
	var text strings.Builder
	for b.Loop() {
		fmt.Fprintf(&text, "here are %d further words ", text.Len())
		if err := scribe.Note(map[wire.TextID]string{{}: text.String()}); err != nil {
			b.Fatal(err)
		}
	}
}
