package store

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/dev/testenv"
)

// typical is a call with two traced values, about 700 bytes.
func typical(tool, verdict string, rules ...core.Rule) Entry {
	id, text := strings.Repeat("c", 24), strings.Repeat("word ", 16)
	return Entry{Record: Record{Kind: KindCall, Tool: tool, Verdict: verdict, Rules: rules, Detail: Detail{
		CallID: id, Surface: "chat", Caller: id, Conversation: id, Policy: id, Args: []core.Traced{
			{Arg: core.Arg{Path: "to", Value: "ops@acme.example", Role: core.Destination, Origin: core.OriginUser, Source: "user"},
				Passage: &core.Passage{Before: text, Match: "ops@acme.example", After: text}},
			{Arg: core.Arg{Path: "body", Value: text, Role: core.Content, Origin: core.OriginModel}},
		},
	}}}
}

func BenchmarkAppend(b *testing.B) {
	s := open(b, filepath.Join(b.TempDir(), "argfence.db"))
	var took []time.Duration
	for b.Loop() {
		entry, start := typical("send_email", "allow"), time.Now()
		add(b, s, entry)
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
}

// BenchmarkReplicas reports how many calls a second replicas can record together
// in PostgreSQL, each with 32 at once, when they do nothing else.
func BenchmarkReplicas(b *testing.B) {
	postgres := testenv.StartPostgres(b)
	for _, replicas := range []int{1, 2, 20} {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) {
			location := postgres.Database()
			var left atomic.Int64
			var callers sync.WaitGroup
			start := make(chan struct{})
			for range replicas {
				s := open(b, location)
				state, err := s.State()
				check(b, err)
				for range 32 {
					callers.Go(func() {
						for <-start; left.Add(-1) >= 0; {
							entry := typical("send_email", "allow")
							entry.Recollection.Prints = make([]uint64, 40)
							if err := s.Append(state, []Entry{entry}); err != nil {
								b.Error(err)
							}
						}
					})
				}
			}
			left.Store(int64(b.N))
			b.ResetTimer()
			close(start)
			callers.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
		})
	}
}

func BenchmarkMillion(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkQueries(b, filepath.Join(b.TempDir(), "argfence.db")) })
	b.Run("postgres", func(b *testing.B) { benchmarkQueries(b, testenv.StartPostgres(b).Database()) })
}

// fill writes a million calls over 83 days. One in five is refused, all by one
// tool, and nothing was pruned, so their requests are still there.
func fill(b *testing.B, s *Store) {
	now := time.Now().Add(-2000 * time.Hour)
	s.Now = func() time.Time { return now }
	for range 2000 {
		entries := make([]Entry, 500)
		for i := range entries {
			entries[i] = typical(fmt.Sprint("tool_", i%20), "allow")
			if i%5 == 0 {
				entries[i] = typical("pay", "block", core.P2, core.P3)
				entries[i].Request = &Request{Sealed: strings.Repeat("s", 600)}
			}
		}
		add(b, s, entries...)
		now = now.Add(time.Hour)
	}
}

func benchmarkQueries(b *testing.B, location string) {
	s := open(b, location)
	fill(b, s)
	run := func(name string, query func() (any, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := query()
				check(b, err)
			}
		})
	}
	month := s.Now().Add(-30 * 24 * time.Hour)
	for name, f := range map[string]Filter{
		"latest": {}, "notable": {Notable: true}, "since": {Since: month}, "page": {Before: 500_000}, "follow": {After: 1_000_000},
		"tool": {Tool: "tool_1"}, "tool-none": {Tool: "other"}, "kind": {Kind: KindCall}, "kind-none": {Kind: KindPause},
		"verdict": {Verdict: "block"}, "verdict-none": {Verdict: "ask"}, "allowed": {Verdict: "allow"},
		"rule": {Rule: core.P2}, "rule-none": {Rule: core.P7}, "since-rule-none": {Since: month, Rule: core.P7},
		"tool-allowed-none": {Tool: "pay", Verdict: "allow"}, "tool-notable-none": {Tool: "tool_1", Notable: true},
	} {
		f.Limit, f.Latest = 100, f.Since.IsZero()
		run(name, func() (any, error) { return s.Records(b.Context(), f) })
	}
	run("queue", func() (any, error) {
		queue, _, err := s.Queue(b.Context(), QueueFilter{Limit: 100})
		return queue, err
	})
	run("tallies", func() (any, error) { return s.Tallies(b.Context(), TallyFilter{}) })
	run("verify", func() (any, error) { return s.Verify(b.Context(), Head{}) })
}
