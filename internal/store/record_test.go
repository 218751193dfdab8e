package store

import (
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestLoneAppendFollowsTheRealHead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "argfence.db")
	s, other := open(t, path), open(t, path)
	for name, disturb := range map[string]func(){
		"another writer": func() { add(t, other, typical("read", "allow")) },
		"a prune":        func() { check(t, other.Prune(t.Context(), Retention{-time.Hour, 1})) },
		"a rollback": func() {
			fails(t, s.update(func(t *tx) error { t.append(&Record{Kind: KindReset}); return errors.ErrUnsupported }), errors.ErrUnsupported)
		},
	} {
		add(t, s, typical("read", "allow"))
		disturb()
		before, err := other.Head(t.Context())
		check(t, err)
		entries := []Entry{typical("read", "allow")}
		add(t, s, entries...)
		stored := row{}
		check(t, other.query(t.Context(), into(stored.fields()...), `SELECT `+columns+` FROM records ORDER BY seq DESC LIMIT 1`))
		equal(t, name, Head{stored.seq, stored.hash}, Head{before.Seq + 1, stored.sum(before.Hash)})
		equal(t, name, entries[0].Hash, stored.hash)
	}
	state, err := s.State()
	check(t, err)
	check(t, other.SetPaused("", true, "ann"))
	for range 2 { // the first refusal brings the head up to date, so only the epoch stops the second
		fails(t, s.Append(state, []Entry{typical("read", "allow")}), ErrStale)
	}
}
