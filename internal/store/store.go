// Package store keeps the audit log and the approvals, in SQLite or PostgreSQL.
//
// Every change is one transaction that also appends to the hash-chained log, and
// such transactions take turns, across processes. So the log is the order in
// which things happened, and an approval cannot be used twice.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	_ "modernc.org/sqlite" // the driver "sqlite"

	"github.com/argfence/argfence/internal/control"
)

// Memory is the location of a store that lasts only as long as its process.
const Memory = ":memory:"

// timeout bounds each operation, so that a database that hangs ends in a refusal.
const timeout = 5 * time.Second

// A Store is safe for concurrent use.
type Store struct {
	// Now is the clock, and Off is for the scorecard. Set them before first use.
	Now func() time.Time
	Off control.Off

	db       *sql.DB
	postgres bool
	path     string // of a SQLite file
	source   string // how its driver names it

	mu         sync.Mutex // held for each write, and guards this group
	writer     *tx        // nil until it is connected
	files      files
	seen       Head        // the last record that this process knows to be stored
	paused     bool        // as far as this process knows
	pausedApps []string    // likewise
	loss       string      // how the store was lost, until that is recorded
	damaged    fs.FileInfo // the file, when it was last found damaged
	damagedAt  time.Time

	queueMu sync.Mutex
	queue   []*batch
	leading bool // some caller of commit is writing for the others

	state atomic.Pointer[State]
}

// DefaultLocation returns $ARGFENCE_STORE, or a file in the user's state folder.
func DefaultLocation() (string, error) {
	if location := os.Getenv("ARGFENCE_STORE"); location != "" {
		return location, nil
	}
	dir, err := StateDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a folder for the store; pass --store FILE: %w", err)
	}
	return filepath.Join(dir, "argfence", "argfence.db"), nil
}

// StateDir returns the folder in which programs keep this user's state.
func StateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// IsFile reports whether a location names a SQLite file.
func IsFile(location string) bool { return location != Memory && !strings.Contains(location, "://") }

// Open opens the store at a file's path, a postgres:// URL or [Memory], and
// creates or migrates it as needed.
func Open(location string) (_ *Store, err error) {
	s := &Store{Now: time.Now}
	scheme, _, _ := strings.Cut(location, "://")
	switch {
	case location == Memory:
		s.db, err = sql.Open("sqlite", "file:/"+url.PathEscape(fmt.Sprintf("%p", s))+"?vfs=memdb&_pragma=busy_timeout(5000)")
	case IsFile(location):
		s.path, err = filepath.Abs(location)
		if err != nil {
			return nil, err
		}
		// NORMAL survives the process's death. A power cut may lose the last records, but keeps the file whole.
		// With mode=rw a reader cannot recreate a deleted file, which would then be readable by every user.
		// With secure_delete the whole copy of a call does not linger in a free page.
		file := url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/")}
		s.source = "file:" + file.EscapedPath() + "?mode=rw&_pragma=busy_timeout(5000)&_pragma=synchronous(NORMAL)&_pragma=secure_delete(1)"
		s.db, err = sql.Open("sqlite", s.source)
	case scheme == "postgres" || scheme == "postgresql":
		s.postgres = true
		s.db, err = openPostgres(location)
	default:
		return nil, fmt.Errorf("a store is a file or a postgres:// URL, not %s://", scheme)
	}
	if err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(8)
	s.db.SetMaxIdleConns(8)
	if err := s.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store: %w", err), s.db.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disconnect()
	return s.db.Close()
}

// connect opens the connection that writes, and migrates the schema.
func (s *Store) connect() error {
	if s.path != "" {
		if err := s.createFile(); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	s.writer = &tx{store: s, conn: conn, prepared: map[string]*sql.Stmt{}}
	s.state.Store(nil)
	if err := s.migrate(); err != nil {
		s.disconnect()
		return err
	}
	if s.path != "" {
		s.files = statFiles(s.path)
		s.files.log = readWALMark(s.path)
	}
	return nil
}

// createFile makes the file private before SQLite sees it; its journals inherit that.
// An existing file is not opened: closing it would drop this process's locks on it.
func (s *Store) createFile() error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	if err := s.removeOrphans(); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// removeOrphans removes the journals of a deleted database, and the index of a deleted journal. While
// another process has them open, SQLite would take them to belong to the new file. SQLite creates each
// after the file that it belongs to, and removes it first. So one that exists both before and after
// that file is found missing is left over, and not being created just now.
func (s *Store) removeOrphans() error {
	missing := func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	}
	wal, shm := s.path+"-wal", s.path+"-shm"
	for _, file := range []struct{ path, owner string }{{wal, s.path}, {shm, s.path}, {shm, wal}} {
		before, err := os.Stat(file.path)
		if err != nil || !missing(file.owner) {
			continue
		}
		if after, _ := os.Stat(file.path); !isUnchanged(before, after) {
			continue
		}
		if err := os.Remove(file.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// disconnect drops every idle connection, since the file or the server may have changed.
func (s *Store) disconnect() {
	if s.writer == nil {
		return
	}
	for _, statement := range s.writer.prepared {
		statement.Close()
	}
	s.writer.conn.Close()
	s.writer = nil
	s.db.SetMaxIdleConns(0)
	s.db.SetMaxIdleConns(8)
}

// query runs a read outside any write, and calls scan for each row.
func (s *Store) query(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if err := s.checkFilesIfIdle(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rows, err := s.db.QueryContext(ctx, query, args...)
	return eachRow(rows, err, scan)
}

func eachRow(rows *sql.Rows, err error, scan func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// into returns a scan function that fills targets from a query's only row.
func into(targets ...any) func(*sql.Rows) error {
	return func(rows *sql.Rows) error { return rows.Scan(targets...) }
}
