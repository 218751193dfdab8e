package store

import (
	"fmt"
	"strings"
	"time"
)

// migrations take a store from one format version to the next. Released ones
// never change. Times are Unix milliseconds, and {key} is an integer primary key.
var migrations = []string{`
	CREATE TABLE state (epoch BIGINT NOT NULL, paused BIGINT NOT NULL, attended_until BIGINT NOT NULL);
	INSERT INTO state VALUES (0, 0, 0);
	CREATE TABLE records (
		seq {key}, time BIGINT NOT NULL, kind TEXT NOT NULL, tool TEXT NOT NULL,
		verdict TEXT NOT NULL, rules TEXT NOT NULL, detail TEXT NOT NULL, hash TEXT NOT NULL);
	CREATE INDEX records_notable ON records (seq, kind, verdict, rules, tool) WHERE verdict <> 'allow';
	CREATE INDEX records_tool ON records (tool, seq, verdict);
	CREATE TABLE tallies (
		hour BIGINT NOT NULL, observed BIGINT NOT NULL, tool TEXT NOT NULL, verdict TEXT NOT NULL, rules TEXT NOT NULL,
		calls BIGINT NOT NULL, PRIMARY KEY (hour, observed, tool, verdict, rules));
	CREATE TABLE requests (
		seq {key}, code_hash TEXT NOT NULL, caller TEXT NOT NULL, conversation TEXT NOT NULL, thread TEXT NOT NULL,
		digest TEXT NOT NULL, approval TEXT NOT NULL, sealed TEXT NOT NULL, status TEXT NOT NULL,
		held_until BIGINT NOT NULL, expires BIGINT NOT NULL);
	CREATE INDEX requests_code ON requests (code_hash);
	CREATE INDEX requests_digest ON requests (digest, status);
	CREATE TABLE remembered (
		seq {key}, request BIGINT NOT NULL, caller TEXT NOT NULL, conversation TEXT NOT NULL, approval TEXT NOT NULL,
		approver TEXT NOT NULL, time BIGINT NOT NULL, expires BIGINT NOT NULL);
	CREATE TABLE pins (
		id TEXT PRIMARY KEY, server TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, definition TEXT NOT NULL, accepted BIGINT NOT NULL);
	CREATE INDEX pins_server ON pins (server, kind, name);
	CREATE TABLE owners (name TEXT PRIMARY KEY, server TEXT NOT NULL);
	CREATE TABLE gateway (accepts BIGINT NOT NULL, resets BIGINT NOT NULL);
	INSERT INTO gateway VALUES (0, 0);
	CREATE TABLE prints (id {key}, prints TEXT NOT NULL);
	CREATE TABLE memos (id {key}, key_hash TEXT NOT NULL, sealed TEXT NOT NULL);
	CREATE INDEX memos_key ON memos (key_hash)`, `
	CREATE TABLE wholes (seq {key}, whole TEXT NOT NULL);
	CREATE TABLE shown (seq BIGINT NOT NULL, viewer TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (seq, viewer))`, `
	CREATE TABLE samples (id TEXT PRIMARY KEY, app TEXT NOT NULL, time BIGINT NOT NULL, bytes BIGINT NOT NULL, conversation TEXT NOT NULL)` + appsSchema + searchSchema + sessionsTable + postsSchema,
}

func (s *Store) migrate() error {
	t, key := s.writer, "BIGINT PRIMARY KEY"
	if !s.postgres {
		key = "INTEGER PRIMARY KEY"
	}
	if s.path != "" {
		if err := t.useWAL(); err != nil {
			return err
		}
	}
	return t.run(func() error {
		version := 0
		t.script(`CREATE TABLE IF NOT EXISTS argfence_format (version BIGINT NOT NULL)`)
		t.query(into(&version), `SELECT coalesce(max(version), 0) FROM argfence_format`)
		if version > len(migrations) {
			return fmt.Errorf("it has format version %d, and this argfence reads up to %d; use a newer one", version, len(migrations))
		}
		for ; version < len(migrations); version++ {
			t.script(strings.ReplaceAll(migrations[version], "{key}", key))
			t.exec(`INSERT INTO argfence_format VALUES ($1)`, version+1)
		}
		return nil
	})
}

// useWAL lets readers work beside the writer. SQLite does not wait for its lock
// while it switches, so processes that start together must try again.
func (t *tx) useWAL() error {
	defer t.start()()
	for deadline := time.Now().Add(timeout); ; time.Sleep(10 * time.Millisecond) {
		t.err = nil
		t.script(`PRAGMA journal_mode = WAL`)
		if t.err == nil || !strings.Contains(t.err.Error(), "SQLITE_BUSY") || time.Now().After(deadline) {
			return t.err
		}
	}
}
