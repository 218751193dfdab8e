package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
)

func testWholeCopies(t *testing.T, location string) {
	s := open(t, location)
	for name, end := range map[string]func(*Request, Ref) error{
		"approved": func(_ *Request, call Ref) error { return s.Approve(call, Once, "ann") },
		"denied":   func(_ *Request, call Ref) error { return s.Deny(call, "ann") },
		"used":     func(_ *Request, call Ref) error { return s.Use(call.Seq, Once, "ann") },
		"dropped":  func(r *Request, _ Ref) error { return s.Unhold(r, true) },
		"expired": func(*Request, Ref) error {
			later := s.Now().Add(RequestLifetime)
			s.Now = func() time.Time { return later }
			return s.Prune(t.Context(), DefaultRetention)
		},
	} {
		entry := refused()
		call := ref(t, s, add(t, s, entry))
		whole, err := s.Whole(t.Context(), call)
		check(t, err)
		equal(t, name, whole, entry.Request.Whole)
		check(t, end(entry.Request, call))
		var left int
		check(t, s.query(t.Context(), into(&left), `SELECT count(*) FROM wholes`))
		equal(t, name, left, 0)
	}
}

func testShownCalls(t *testing.T, location string) {
	s, other := open(t, location), open(t, Memory)
	mine, theirs := refused(), refused()
	theirs.Tool, theirs.Request.Digest = "refund", "another call"
	call, stale := ref(t, s, add(t, s, mine)), ref(t, other, add(t, other, theirs))
	for _, wrong := range []Ref{stale, {Seq: call.Seq}, {call.Seq, call.Hash[:ShortHash-1]}} {
		fails(t, s.Approve(wrong, Once, "ann"), ErrNotShown)
		fails(t, s.Deny(wrong, "ann"), ErrNotShown)
	}
	check(t, s.Approve(Ref{call.Seq, call.Hash[:ShortHash]}, Always, "ann"))
	check(t, other.Approve(stale, Always, "kim"))
	fails(t, s.Revoke(remembered(t, other), "ann"), ErrNotShown)
	fails(t, s.Release(theirs.Request, stale.Seq), ErrNotFound)
	check(t, s.Release(mine.Request, call.Seq))

	check(t, s.NoteShown("ann", call, call))
	for user, want := range map[string]Ref{"ann": call, "kim": {Seq: call.Seq}} {
		got, err := s.ShownTo(t.Context(), user, call.Seq)
		check(t, err)
		equal(t, user, got, want)
	}
}

// testFirstFormat opens a store with the first format's schema, and rows as that version wrote them.
func testFirstFormat(t *testing.T, location string) {
	all := migrations
	migrations = all[:1]
	old, err := Open(location)
	migrations = all
	check(t, err)
	check(t, old.update(func(t *tx) error {
		call := typical("pay", "ask", core.P4).Record
		t.append(&call)
		t.exec(`INSERT INTO requests VALUES (1, 'code', 'ann', 'first', '', 'exact', 'null', 'sealed', 'pending', 0, $1)`, t.now.Add(RequestLifetime).UnixMilli())
		t.append(&Record{Kind: KindApprove, Tool: "send"})
		t.exec(`INSERT INTO remembered VALUES (2, 0, 'ann', '', '{"tool":"send","values":[]}', 'kim', 0, 0)`)
		return nil
	}))
	head, err := old.Head(t.Context())
	check(t, err)
	check(t, old.Close())

	s := open(t, location)
	queue, _, err := s.Queue(t.Context(), QueueFilter{Limit: 10})
	check(t, err)
	equal(t, "calls in the queue", len(queue), 0)
	fails(t, s.Approve(ref(t, s, 1), Once, "ann"), ErrSettled)
	fails(t, s.Use(1, Once, "the user, in chat"), ErrSettled)
	check(t, s.Revoke(remembered(t, s), "ann"))
	check(t, s.Approve(ref(t, s, add(t, s, refused())), Once, "ann"))
	audit, err := s.Verify(t.Context(), head)
	check(t, err)
	equal(t, "records", audit.Records, 5)
}

// Checkpoints, by either process or by a tool, change the files as an overwrite does.
func TestOrdinaryUseIsNoLoss(t *testing.T) {
	location := filepath.Join(t.TempDir(), "argfence.db")
	stores := []*Store{open(t, location), open(t, location)}
	for i := range 3000 {
		add(t, stores[i/7%2], typical(fmt.Sprint("tool", i%9), "allow"))
		if i%1100 == 0 {
			_, err := stores[0].db.Exec([]string{`PRAGMA wal_checkpoint(TRUNCATE)`, `VACUUM`, `PRAGMA wal_checkpoint`}[i/1100])
			check(t, err)
			check(t, os.Chtimes(location, time.Now(), time.Now()))
		}
	}
	audit, err := stores[0].Verify(t.Context(), Head{})
	check(t, err)
	equal(t, "records", audit.Records, 3000)
}
