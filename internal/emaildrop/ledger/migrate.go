package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
)

// migrations[n] takes a ledger from format n to format n+1. A released one never changes.
var migrations = []func(*Ledger) error{
	func(l *Ledger) error {
		return l.script(`
CREATE TABLE entries (id INTEGER PRIMARY KEY, uid TEXT UNIQUE, revision INTEGER, entry TEXT);
CREATE INDEX by_revision ON entries (revision);
CREATE TABLE keys (key TEXT, sender TEXT, id INTEGER, PRIMARY KEY (key, sender, id)) WITHOUT ROWID;
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER) WITHOUT ROWID;`)
	},
	addUserChanges,
}

// ErrOld means that the ledger must be migrated, which only [Open] does.
var ErrOld = errors.New("the state is of an older emaildrop")

// format returns the version of the file's schema and of an entry's JSON.
func (l *Ledger) format() (found int, err error) {
	err = l.db.QueryRow("PRAGMA user_version").Scan(&found)
	if found > len(migrations) {
		err = fmt.Errorf("it has format %d and this emaildrop reads format %d; use a newer emaildrop", found, len(migrations))
	}
	return found, err
}

// migrate brings the ledger to the latest format, in one transaction.
func (l *Ledger) migrate() error {
	found, err := l.format()
	if err != nil || found == len(migrations) {
		return err
	}
	// With a write-ahead log, other processes can read while this one writes.
	if _, err := l.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for _, step := range migrations[found:] {
		if err := step(l); err != nil {
			return err
		}
	}
	if err := l.script(fmt.Sprint("PRAGMA user_version = ", len(migrations))); err != nil {
		return err
	}
	return l.Commit()
}

// addUserChanges makes format 2. Format 1 had a mark "caldav URL UID" for each uploaded entry, which
// counted the versions sent. Each becomes a copy. The outbox is written again, to show what is tentative.
func addUserChanges(l *Ledger) error {
	err := l.script(`
ALTER TABLE entries ADD COLUMN by_user TEXT;
CREATE TABLE blocked (sender TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE copies (calendar TEXT, uid TEXT, etag TEXT, arrived INTEGER, gone INTEGER, fields TEXT, PRIMARY KEY (calendar, uid));
DELETE FROM marks WHERE name = 'outbox';`)
	if err != nil {
		return err
	}
	var calendars []string
	var name string
	const uploads = "SELECT DISTINCT substr(name, 8, length(name) - 32) FROM marks WHERE name GLOB 'caldav * *' AND substr(name, -24) IN (SELECT uid FROM entries)"
	err = l.query(uploads, nil, []any{&name}, func() error {
		calendars = append(calendars, name)
		return nil
	})
	if err != nil {
		return err
	}
	for row, err := range l.Since(0) {
		if err == nil {
			err = l.file(&row.Entry, row.Keys())
		}
		for _, calendar := range calendars {
			err = errors.Join(err, l.adoptUpload(calendar, row))
		}
		if err := errors.Join(err, l.sortFlags(row)); err != nil {
			return err
		}
	}
	return nil
}

// sortFlags keeps the entry's revision, so that it is not uploaded again.
func (l *Ledger) sortFlags(row Row) error {
	if len(row.Flags) == 0 {
		return nil
	}
	row.SortFormerFlags()
	text, err := json.Marshal(row.Entry)
	if err != nil {
		return err
	}
	return l.exec("UPDATE entries SET entry = ? WHERE uid = ?", string(text), row.UID)
}

func (l *Ledger) adoptUpload(calendar string, row Row) error {
	mark := "caldav " + calendar + " " + row.UID
	versions, err := l.Mark(mark)
	if err != nil || versions == 0 {
		return err
	}
	c := Copy{UID: row.UID, Arrived: true}
	if versions == int64(row.Sequence)+1 { // Otherwise nothing tells what the server was sent.
		c.Seen = row.FormerFields()
	}
	return errors.Join(l.SaveCopy(calendar, c), l.Forget(mark))
}
