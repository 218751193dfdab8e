package gate_test

import (
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

func TestHistoryReadBeforeIsStillTheStores(t *testing.T) {
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	now := time.Now()
	g.Store.Now = func() time.Time { return now }
	remember := func(key, parent, text string) {
		memos := map[string]wire.Memo{key: {Parent: parent, Messages: []core.Message{core.User(text)}}}
		if err := gate.New(g.Config).Open(gate.Opening{Surface: "responses", Credentials: "ann"}).Remember(gate.Legacy{Memos: memos}); err != nil {
			t.Fatal(err)
		}
	}
	want := func(caller, key, want string) {
		t.Helper()
		h, err := g.History(t.Context(), caller, key)
		got := ""
		for _, m := range h.Messages {
			got += map[bool]string{true: "(unseen)", false: m.Text}[m.Kind == core.KindAttachment]
		}
		if err != nil || got != want {
			t.Errorf("%s's history under %s: got %q, %v; want %q", caller, key, got, err, want)
		}
	}
	remember("first", "", "a")
	want("ann", "first", "a")
	remember("first", "", "b")
	want("ann", "first", "ab")
	now = now.Add(store.MemoLifetime)
	remember("second", "first", "c")
	want("ann", "second", "abc")
	want("bob", "second", "(unseen)")
	now = now.Add(time.Hour)
	if err := g.Store.Prune(t.Context(), store.DefaultRetention); err != nil {
		t.Fatal(err)
	}
	want("ann", "second", "(unseen)c")
}
