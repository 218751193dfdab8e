package gate_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// BenchmarkHistory reads a history that the provider keeps, with 4 KB in each exchange.
func BenchmarkHistory(b *testing.B) {
	for _, turns := range []int{25, 250, 2500} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			st, err := store.Open(filepath.Join(b.TempDir(), "argfence.db"))
			if err != nil {
				b.Fatal(err)
			}
			defer st.Close()
			g, key := gate.New(gate.Config{Store: st}), ""
			for i := range turns {
				memo := wire.Memo{Parent: key, Messages: []core.Message{
					core.Result("a", strings.Repeat("A line of the \"result\", of some length.\n", 100)), core.Called(core.Call{ID: "a", Tool: "read"})}}
				key = fmt.Sprint("resp_", i)
				if err := g.Open(gate.Opening{Surface: "responses", Credentials: "key"}).Remember(gate.Legacy{Memos: map[string]wire.Memo{key: memo}}); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				if h, err := g.History(b.Context(), "key", key); err != nil || len(h.Messages) != 2*turns {
					b.Fatal(len(h.Messages), err)
				}
			}
		})
	}
}
