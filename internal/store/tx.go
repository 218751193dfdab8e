package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/argfence/argfence/internal/control"
)

// ErrUnavailable wraps every failure to write.
var ErrUnavailable = errors.New("the store cannot be written")

// A tx is the connection that writes, and its current transaction. After the
// first error its methods do nothing, and the transaction is rolled back.
type tx struct {
	store    *Store
	conn     *sql.Conn
	prepared map[string]*sql.Stmt

	ctx    context.Context
	err    error
	now    time.Time
	head   Head
	epoch  int64
	paused bool
}

// start sets the context of the statements to come. SQLite has its own timeout,
// and watching a context would cost it a goroutine for each statement.
func (t *tx) start() (cancel func()) {
	t.ctx, t.err, cancel = context.Background(), nil, func() {}
	if t.store.postgres {
		t.ctx, cancel = context.WithTimeout(t.ctx, timeout)
	}
	return cancel
}

// run calls change in a transaction that no other writer overlaps. A database error is kept in t.err.
// An error that change returns is passed on, but not kept.
func (t *tx) run(change func() error) error {
	defer t.start()()
	if t.store.postgres {
		// The timeout stops a frozen replica from keeping the lock. The lock's key is "argfence" in ASCII.
		t.script(`BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s';
			SELECT pg_advisory_xact_lock(7021788471646380901)`)
	} else {
		t.exec(`BEGIN IMMEDIATE`)
	}
	committed := false
	defer func() { // Roll back after a panic too, or the next statement would join this transaction.
		if !committed {
			_, _ = t.conn.ExecContext(t.ctx, `ROLLBACK`) // it may have ended by itself
		}
	}()
	err := change()
	if err == nil {
		t.exec(`COMMIT`)
	}
	err = cmp.Or(t.err, err)
	committed = err == nil
	return err
}

// update makes one change to the store.
func (s *Store) update(change func(*tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.updateLocked(change)
}

func (s *Store) updateLocked(change func(*tx) error) error {
	if s.loss != "" {
		err := s.transact(func(t *tx) error {
			t.recordLoss()
			return nil
		})
		if err != nil {
			return err
		}
		s.loss = ""
	}
	return s.transact(change)
}

func (s *Store) transact(change func(*tx) error) error {
	for retried := false; ; retried = true {
		if err := s.ready(); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		t, began := s.writer, false
		err := t.run(func() error {
			if err := t.begin(); err != nil {
				return err
			}
			began = true
			return change(t)
		})
		if err == nil {
			s.seen, s.paused = t.head, t.paused
		}
		if t.err == nil {
			return err
		}
		if s.postgres || s.path != "" {
			s.disconnect()
		}
		// A connection that a restarted server dropped fails at once, and a new one works.
		if began || retried || !s.postgres || errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
}

// begin reads where the log stands, and checks that it is still the same log.
func (t *tx) begin() error {
	s := t.store
	var hash string
	t.now, t.head = s.Now(), Head{}
	t.query(into(&t.epoch, &t.paused, &t.head.Seq, &t.head.Hash, &hash), selectHead, s.seen.Seq)
	if t.err != nil || s.Off.Has(control.LiveStore) {
		return t.err
	}
	if err := s.seen.leadsTo(t.head, hash); err != nil {
		s.lose(err)
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}

func (t *tx) script(statements string) {
	if t.err == nil {
		_, t.err = t.conn.ExecContext(t.ctx, statements)
	}
}

// statement prepares a query once for SQLite. It returns nil after an error, and for
// PostgreSQL, where the driver prepares queries if the connection allows it; see [openPostgres].
func (t *tx) statement(query string) *sql.Stmt {
	if t.err != nil || t.store.postgres {
		return nil
	}
	if t.prepared[query] == nil {
		var statement *sql.Stmt
		statement, t.err = t.conn.PrepareContext(t.ctx, query)
		if t.err == nil {
			t.prepared[query] = statement
		}
	}
	return t.prepared[query]
}

func (t *tx) exec(query string, args ...any) {
	if statement := t.statement(query); statement != nil {
		_, t.err = statement.ExecContext(t.ctx, args...)
	} else if t.err == nil {
		_, t.err = t.conn.ExecContext(t.ctx, query, args...)
	}
}

func (t *tx) query(scan func(*sql.Rows) error, query string, args ...any) {
	if statement := t.statement(query); statement != nil {
		rows, err := statement.QueryContext(t.ctx, args...)
		t.err = eachRow(rows, err, scan)
	} else if t.err == nil {
		rows, err := t.conn.QueryContext(t.ctx, query, args...)
		t.err = eachRow(rows, err, scan)
	}
}

// hotQuery is a read that many requests make. While nobody writes, it borrows
// the writer's connection, whose statements are prepared and whose pages are cached.
func (s *Store) hotQuery(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if !s.postgres && s.mu.TryLock() {
		defer s.mu.Unlock()
		if t := s.writer; t != nil {
			defer t.start()()
			t.query(scan, query, args...)
			return t.err
		}
	}
	return s.query(ctx, scan, query, args...)
}
