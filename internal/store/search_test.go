package store_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/crowd"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func crowded(t testing.TB, location string, calls int) *store.Store {
	st := must(store.Open(location))
	t.Cleanup(func() { st.Close() })
	if err := crowd.Fill(t.Context(), st, calls); err != nil {
		t.Fatal(err)
	}
	return st
}

func searches(calls int) map[string]store.Filter {
	now := time.Now()
	return map[string]store.Filter{
		"address":      {Value: "person17@customer17.example"},
		"nowhere":      {Value: "eve@evil.test"},
		"domain":       {Value: "site7.example"},
		"common word":  {Value: "invoice"},
		"phrase":       {Value: "attached invoice"},
		"conversation": {Conversation: crowd.Conversation(calls / 2)[:8]},
		"by number":    {Conversation: "1024"},
		"tool":         {Tool: "pay"},
		"caller":       {Caller: "user7"},
		"app":          {App: "billing", Verdict: "block"},
		"viewer":       {Apps: []string{"ops", "support"}, Notable: true},
		"never both":   {Caller: "user7", App: "billing", Tool: "pay"},
		"period":       {Value: "refund", Caller: "user9", Since: now.Add(-crowd.Period - 2*time.Hour), Until: now.Add(-crowd.Period / 2)},
	}
}

func TestIndexAgreesWithScanning(t *testing.T) {
	if testing.Short() {
		t.Skip("it has many records")
	}
	const calls = 2500
	test := func(t *testing.T, location string) {
		st := crowded(t, location, calls)
		compare := func() (found int) {
			for name, f := range searches(calls) {
				f.Limit, f.Latest = 300, len(name)%2 == 0
				indexed := must(st.Records(t.Context(), f))
				f.Scan = true
				if scanned := must(st.Records(t.Context(), f)); !reflect.DeepEqual(indexed, scanned) {
					t.Errorf("%s: the index finds %d records, and a scan %d", name, len(indexed), len(scanned))
				}
				found += min(len(indexed), 1)
			}
			return found
		}
		if found := compare(); found < 9 {
			t.Errorf("only %d searches find anything", found)
		}
		if none := must(st.Records(t.Context(), store.Filter{App: "ops", Apps: []string{}, Limit: 1})); len(none) > 0 {
			t.Error("a viewer of no application sees a record")
		}
		if err := st.Prune(t.Context(), store.Retention{Age: 2 * crowd.Period, Records: 1000}); err != nil {
			t.Fatal(err)
		}
		compare()
	}
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "argfence.db")) })
	t.Run("pgbouncer", func(t *testing.T) {
		postgres := testenv.StartPostgres(t)
		test(t, postgres.StartPgBouncer("server_reset_query_always = 1")(postgres.Database()))
	})
}

func TestReplicasIndexTogether(t *testing.T) {
	location := testenv.StartPostgres(t).Database()
	st := crowded(t, location, 0)
	entries := make([]store.Entry, 3100)
	for i := range entries {
		entries[i].Record = store.Record{Kind: store.KindCall, Verdict: "allow", Detail: store.Detail{CallerName: fmt.Sprint("user", i%100)}}
	}
	if err := st.Append(must(st.State()), entries); err != nil {
		t.Fatal(err)
	}
	var replicas sync.WaitGroup
	for range 3 {
		replica := crowded(t, location, 0)
		replicas.Go(func() {
			if err := replica.Index(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	if found := must(st.Records(t.Context(), store.Filter{Caller: "user7", Limit: 100})); len(found) != 31 {
		t.Errorf("found %d records, want 31", len(found))
	}
}

// BenchmarkSearch takes minutes, since it first makes a million records. Each step is a page of 100, with their fates.
func BenchmarkSearch(b *testing.B) {
	const calls = 1_000_000
	run := func(b *testing.B, location string) {
		st := crowded(b, location, calls)
		b.Logf("the index has %d MB", must(st.IndexBytes(b.Context()))>>20)
		for name, f := range searches(calls) {
			f.Limit, f.Latest = 100, true
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					if err := st.WithFates(b.Context(), must(st.Records(b.Context(), f))); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
	b.Run("sqlite", func(b *testing.B) { run(b, filepath.Join(b.TempDir(), "argfence.db")) })
	b.Run("postgres", func(b *testing.B) { run(b, testenv.StartPostgres(b).Database()) })
}
