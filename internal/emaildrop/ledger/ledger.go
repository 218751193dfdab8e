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
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// format is the version of the schema and of an entry's JSON.
const format = 1

const schema = `
CREATE TABLE entries (id INTEGER PRIMARY KEY, uid TEXT UNIQUE, revision INTEGER, entry TEXT);
CREATE INDEX by_revision ON entries (revision);
CREATE TABLE keys (key TEXT, sender TEXT, id INTEGER, PRIMARY KEY (key, sender, id)) WITHOUT ROWID;
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER) WITHOUT ROWID;`

// A Ledger is an open ledger file. It is always in a transaction, so changes are lost unless Commit is called.
type Ledger struct {
	db         *sql.DB
	statements map[string]*sql.Stmt
}

// Open opens or creates a ledger.
func Open(path string) (*Ledger, error) {
	db, err := sql.Open("sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(path))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var found int
	_, err = db.Exec("PRAGMA cache_size = -8000; BEGIN")
	if err == nil {
		err = db.QueryRow("PRAGMA user_version").Scan(&found)
	}
	if err == nil && found == 0 {
		_, err = db.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, format))
	} else if err == nil && found != format {
		err = fmt.Errorf("it has format %d and this emaildrop reads format %d; use a newer emaildrop", found, format)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return &Ledger{db, map[string]*sql.Stmt{}}, nil
}

// Commit puts all changes so far on the disk.
func (l *Ledger) Commit() error {
	_, err := l.db.Exec("COMMIT; BEGIN")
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

func (l *Ledger) exec(text string, args ...any) error { return l.query(text, args, nil, nil) }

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
	for _, key := range append(keys, en.UID) {
		if err == nil {
			err = l.exec("INSERT OR IGNORE INTO keys SELECT ?, ?, id FROM entries WHERE uid = ?", key, en.From, en.UID)
		}
	}
	return err
}

// A Row is an entry and the revision at which it last changed.
type Row struct {
	calendar.Entry
	At int64
}

func (l *Ledger) rows(clauses string, args ...any) (found []Row, err error) {
	var text []byte
	var revision int64
	err = l.query("SELECT entry, revision FROM "+clauses, args, []any{&text, &revision}, func() error {
		found = append(found, Row{At: revision})
		return json.Unmarshal(text, &found[len(found)-1].Entry)
	})
	return found, err
}

// Find implements [calendar.Store].
func (l *Ledger) Find(from string, keys ...string) ([]calendar.Entry, error) {
	return l.find("sender = ? ORDER BY keys.id DESC", from, keys)
}

// FindOthers implements [calendar.Store].
func (l *Ledger) FindOthers(from string, keys ...string) ([]calendar.Entry, error) {
	return l.find("sender != ?", from, keys)
}

// find reads at most 100 entries a key, so that a subject used for years does not slow each mail down.
func (l *Ledger) find(senders, from string, keys []string) (found []calendar.Entry, err error) {
	for _, key := range keys {
		rows, err := l.rows("keys JOIN entries USING (id) WHERE key = ? AND "+senders+" LIMIT 100", key, from)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !slices.ContainsFunc(found, func(en calendar.Entry) bool { return en.UID == row.UID }) {
				found = append(found, row.Entry)
			}
		}
	}
	return found, nil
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
