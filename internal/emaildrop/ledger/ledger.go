// Package ledger is emaildrop's memory: its entries, the mails that they came
// from, and how far it has read. It is one SQLite file, so that these change
// together or not at all, and so that memory does not grow with them.
package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// A Ledger is an open ledger file. Its first change starts a transaction, which is lost unless Commit
// is called. Other processes can read at any time, but their changes wait for that Commit.
type Ledger struct {
	db         *sql.DB
	statements map[string]*sql.Stmt
	turn       *flock.Flock
	writing    bool
	decoded    map[int64]*calendar.Entry // by revision; see [Ledger.revised]
}

// Open opens, creates or migrates a ledger. The caller must be the one process that reads mail into it.
func Open(path string) (*Ledger, error) { return open(path, (*Ledger).migrate) }

// Join opens a ledger that another process may have open. It fails with [ErrOld] instead of migrating.
func Join(path string) (*Ledger, error) {
	return open(path, func(l *Ledger) error {
		found, err := l.format()
		if err == nil && found < len(migrations) {
			return ErrOld
		}
		return err
	})
}

func open(path string, prepare func(*Ledger) error) (*Ledger, error) {
	const settings = "?_pragma=busy_timeout(60000)&_pragma=cache_size(-8000)&_pragma=synchronous(FULL)&_pragma=temp_store(MEMORY)"
	db, err := sql.Open("sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(path)+settings)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	l := &Ledger{db: db, statements: map[string]*sql.Stmt{}, decoded: map[int64]*calendar.Entry{}, turn: flock.New(path + "-turn")}
	if err := prepare(l); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), l.Close())
	}
	return l, nil
}

// begin starts a transaction, unless one is open. SQLite does not queue its writers, so one that reads
// a large mailbox would keep the user waiting to the end. Whoever waits holds the turn, and goes next.
func (l *Ledger) begin() error {
	if l.writing {
		return nil
	}
	if err := l.turn.Lock(); err != nil {
		return err
	}
	_, err := l.db.Exec("BEGIN IMMEDIATE")
	l.writing = err == nil
	return errors.Join(err, l.turn.Unlock())
}

// Commit puts all changes so far on the disk.
func (l *Ledger) Commit() error { return l.end("COMMIT") }

// Rollback drops what was not committed.
func (l *Ledger) Rollback() error {
	clear(l.decoded) // The dropped revisions will be used again.
	return l.end("ROLLBACK")
}

func (l *Ledger) end(statement string) error {
	if !l.writing {
		return nil
	}
	_, err := l.db.Exec(statement)
	l.writing = err != nil
	return err
}

// Close drops what was not committed.
func (l *Ledger) Close() error { return l.db.Close() }

// query runs a statement, and scans each row of its result into columns before it calls row.
func (l *Ledger) query(text string, args, columns []any, row func() error) (err error) {
	if l.statements[text] == nil {
		l.statements[text], err = l.db.Prepare(text)
		if err != nil {
			return err
		}
	}
	rows, err := l.statements[text].Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		err = rows.Scan(columns...)
		if err == nil && row != nil {
			err = row()
		}
	}
	return errors.Join(err, rows.Err())
}

// exec runs a statement that changes something.
func (l *Ledger) exec(text string, args ...any) error {
	if err := l.begin(); err != nil {
		return err
	}
	return l.query(text, args, nil, nil)
}

// script is exec for several statements that are run only once.
func (l *Ledger) script(text string) error {
	if err := l.begin(); err != nil {
		return err
	}
	_, err := l.db.Exec(text)
	return err
}

// Mark returns the number stored under a name, or zero.
func (l *Ledger) Mark(name string) (value int64, err error) {
	err = l.query("SELECT value FROM marks WHERE name = ?", []any{name}, []any{&value}, nil)
	return value, err
}

// SetMark stores a number under a name.
func (l *Ledger) SetMark(name string, value int64) error {
	return l.exec("REPLACE INTO marks VALUES (?, ?)", name, value)
}

// Forget removes a mark.
func (l *Ledger) Forget(name string) error { return l.exec("DELETE FROM marks WHERE name = ?", name) }

// Revision returns a number that rises whenever an entry changes.
func (l *Ledger) Revision() (revision int64, err error) {
	err = l.query("SELECT coalesce(max(revision), 0) FROM entries", nil, []any{&revision}, nil)
	return revision, err
}

// Save implements [calendar.Store].
func (l *Ledger) Save(en calendar.Entry, keys ...string) error {
	text, err := json.Marshal(en)
	if err != nil {
		return err
	}
	err = l.exec(`INSERT INTO entries (uid, revision, entry) VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM entries), ?)
		ON CONFLICT (uid) DO UPDATE SET revision = excluded.revision, entry = excluded.entry WHERE entry != excluded.entry`, en.UID, string(text))
	if err != nil {
		return err
	}
	return l.file(&en, append(keys, en.UID))
}

// file files a stored entry under keys.
func (l *Ledger) file(en *calendar.Entry, keys []string) error {
	list, err := json.Marshal(keys)
	if err != nil {
		return err
	}
	return l.exec("INSERT OR IGNORE INTO keys SELECT list.value, ?, entries.id FROM entries, json_each(?) AS list WHERE uid = ?", en.From, string(list), en.UID)
}

// A Row is an entry and the revision at which it last changed.
type Row struct {
	calendar.Entry
	At int64
}

func (l *Ledger) rows(clauses string, args ...any) (found []Row, err error) {
	var text, byUser []byte
	var revision int64
	err = l.query("SELECT entry, by_user, revision FROM "+clauses, args, []any{&text, &byUser, &revision}, func() error {
		found = append(found, Row{At: revision})
		return decode(&found[len(found)-1].Entry, text, byUser)
	})
	return found, err
}

func decode(en *calendar.Entry, text, byUser []byte) error {
	if err := json.Unmarshal(text, en); err != nil || byUser == nil {
		return err
	}
	return json.Unmarshal(byUser, &en.ByUser)
}

// Since yields the entries that changed after a revision, oldest change first.
// The ledger may be used meanwhile.
func (l *Ledger) Since(revision int64) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for at := revision; ; {
			page, err := l.rows("entries WHERE revision > ? ORDER BY revision LIMIT 256", at)
			if err != nil {
				yield(Row{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, row := range page {
				at = row.At
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// All yields every entry as it was at one moment, oldest first. The ledger may not be used meanwhile.
func (l *Ledger) All(yield func(calendar.Entry, error) bool) {
	var text, byUser []byte
	stopped := errors.New("stopped")
	err := l.query("SELECT entry, by_user FROM entries ORDER BY id", nil, []any{&text, &byUser}, func() error {
		var en calendar.Entry
		err := decode(&en, text, byUser)
		if err == nil && !yield(en, nil) {
			return stopped
		}
		return err
	})
	if err != nil && !errors.Is(err, stopped) {
		yield(calendar.Entry{}, err)
	}
}
