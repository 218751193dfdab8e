package store

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// queued runs each write in a goroutine, in order, so that all share one transaction.
func queued(s *Store, writes ...func()) {
	var writers sync.WaitGroup
	s.mu.Lock()
	for i, write := range writes {
		writers.Go(write)
		for waiting := 0; waiting <= i; runtime.Gosched() {
			s.queueMu.Lock()
			waiting = len(s.queue)
			s.queueMu.Unlock()
		}
	}
	s.mu.Unlock()
	writers.Wait()
}

func testWrittenTogether(t *testing.T, location string) {
	s := open(t, location)
	outdated, err := s.State()
	check(t, err)
	check(t, s.SetPaused("", false, "ann"))
	state, err := s.State()
	check(t, err)
	with := func(n uint64) []Entry {
		entry := typical("read", "allow")
		entry.Recollection = Recollection{Prints: []uint64{n}, Memos: []Memo{{"key", string(rune('0' + n))}}}
		return []Entry{entry}
	}
	queued(s,
		func() { fails(t, s.Append(state, with(1)), nil) },
		func() { fails(t, s.Append(outdated, with(2)), ErrStale) },
		func() { fails(t, s.Recollect(with(3)[0].Recollection), nil) },
		func() { fails(t, s.Append(state, slices.Repeat([]Entry{typical("pay", "ask")}, 2*mostRows+3)), nil) },
	)
	prints, _, err := s.PrintsAfter(0, 10)
	check(t, err)
	slices.Sort(prints)
	equal(t, "prints", prints, []uint64{1, 3})
	memos, err := s.Memos(t.Context(), "key")
	check(t, err)
	equal(t, "memos", memos, []string{"1", "3"})
	equal(t, "next record", add(t, s, typical("read", "allow")), int64(2*mostRows+6))
}

func testPanickingLeader(t *testing.T, location string) {
	s := open(t, location)
	state, err := s.State()
	check(t, err)
	s.Now = func() time.Time { panic("no clock") }
	queued(s, func() {
		defer func() { equal(t, "panic", recover(), any("no clock")) }()
		_ = s.Append(state, []Entry{typical("read", "allow")})
	}, func() { fails(t, s.Append(state, []Entry{typical("send", "allow")}), ErrUnavailable) })
	s.Now = time.Now
	equal(t, "next record", add(t, s, typical("read", "allow")), 1)
}
