package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// SQLite keeps writing to a file that was deleted or overwritten, and no other process would read
// those records. So each write first checks that the files are still the same.

// files is what a SQLite store's files were when this process last looked.
type files struct {
	db, wal, shm fs.FileInfo // nil if missing
	log          walMark
}

func statFiles(path string) files {
	stat := func(path string) fs.FileInfo {
		info, _ := os.Stat(path) // A file that cannot be read counts as missing.
		return info
	}
	return files{db: stat(path), wal: stat(path + "-wal"), shm: stat(path + "-shm")}
}

func isSame(a, b fs.FileInfo) bool { return a != nil && b != nil && os.SameFile(a, b) }

func isUnchanged(a, b fs.FileInfo) bool {
	return isSame(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// A walMark says whether SQLite had reason to write to the main file. It does so
// only when the write-ahead log is full, and then starts that anew with another salt.
type walMark struct {
	salt [8]byte
	full bool
}

// readWALMark follows https://sqlite.org/fileformat2.html#the_write_ahead_log.
// SQLite holds no lock on this file, so closing it drops none.
func readWALMark(path string) (mark walMark) {
	const fullAt, headerSize, frameHeaderSize = 1000, 32, 24 // fullAt is the default of wal_autocheckpoint
	file, err := os.Open(path + "-wal")
	if err != nil {
		return mark
	}
	defer file.Close()
	var header [headerSize]byte
	var frame [frameHeaderSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return mark
	}
	copy(mark.salt[:], header[16:])
	pageSize := int64(binary.BigEndian.Uint32(header[8:]))
	_, err = file.ReadAt(frame[:], headerSize+(fullAt-1)*(frameHeaderSize+pageSize))
	mark.full = err == nil && bytes.Equal(frame[8:16], mark.salt[:])
	return mark
}

// look returns an error if what is written now might not reach other processes.
// Nearly always it costs three calls of stat.
func (s *Store) look() error {
	was, now := s.files, statFiles(s.path)
	switch {
	case !isSame(was.db, now.db):
		return fmt.Errorf("%s was deleted or replaced, with its log and approvals", s.path)
	case !isSame(was.wal, now.wal), !isSame(was.shm, now.shm):
		return fmt.Errorf("the -wal or -shm file of %s was deleted or replaced", s.path)
	}
	written, shrank := !isUnchanged(was.db, now.db), now.db.Size() < was.db.Size() || now.wal.Size() < was.wal.Size()
	if !written && !shrank && !was.log.full {
		s.files.wal = now.wal
		return nil
	}
	now.log = readWALMark(s.path)
	if written || shrank {
		// Another tool may have made SQLite write the file, so an unexplained change leads to a check and not
		// yet to a refusal.
		explained := !shrank && (was.log.full || now.log != was.log)
		if err := s.examine(!explained); err != nil {
			return fmt.Errorf("%s was overwritten: %w", s.path, err)
		}
	}
	s.files = now
	return nil
}

// examine reads the store as a new process would, with nothing cached, and looks
// for the last record that this one saw. With thorough it checks every page too.
func (s *Store) examine(thorough bool) error {
	db, err := sql.Open("sqlite", s.source)
	if err != nil {
		return err
	}
	defer db.Close()
	if thorough {
		var verdict string
		if err := db.QueryRowContext(context.Background(), `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict != "ok" {
			return cmp.Or(err, errors.New("its pages do not fit together"))
		}
	}
	var epoch int64
	var paused bool
	var head Head
	var hash string
	if err := db.QueryRowContext(context.Background(), selectHead, s.seen.Seq).Scan(&epoch, &paused, &head.Seq, &head.Hash, &hash); err != nil {
		return err
	}
	if s.paused && !paused && head == s.seen && head.Seq > 0 {
		return errors.New("its pause ended with no record")
	}
	return s.seen.leadsTo(head, hash)
}

// abandonFiles lets go of files that cannot be trusted, and saves what it can.
func (s *Store) abandonFiles() {
	was, now, t := s.files, statFiles(s.path), s.writer
	t.start()
	var paused bool
	t.query(into(&paused), `SELECT paused FROM state`)
	s.pausedApps = slices.Clone(s.pausedApps)
	t.query(appendTo(&s.pausedApps), selectPausedApps)
	// Another process that made its own journal beside this file may have written a pause there.
	isForeign := func(was, now fs.FileInfo) bool { return now != nil && !isSame(was, now) }
	forked := isSame(was.db, now.db) && (isForeign(was.wal, now.wal) || isForeign(was.shm, now.shm))
	s.paused = s.paused || paused || forked || t.err != nil
	if isSame(was.db, now.db) && now.wal == nil && !forked {
		t.script(`PRAGMA wal_checkpoint(FULL)`) // the deleted journal is still open, with the latest records
	}
	s.disconnect()
	// SQLite would apply the old file's journal to the one that took its place.
	now = statFiles(s.path)
	if !isSame(was.db, now.db) && isSame(was.wal, now.wal) {
		_ = os.Remove(s.path + "-wal") // If a removal fails, examine refuses the mix of old and new files.
		_ = os.Remove(s.path + "-shm")
	}
}

// reconnectToFiles opens whatever stands in the abandoned files' place, if it is sound.
func (s *Store) reconnectToFiles() error {
	const advice = "is damaged; stop every argfence that uses it, remove its -wal and -shm files, and restore or delete it"
	if isUnchanged(s.damaged, statFiles(s.path).db) && time.Since(s.damagedAt) < time.Minute {
		return fmt.Errorf("%s %s", s.path, advice) // examining a large file again would stall every call
	}
	if err := s.connect(); err != nil {
		return err
	}
	s.seen = Head{}
	if err := s.examine(true); err != nil {
		s.disconnect()
		s.damaged, s.damagedAt = statFiles(s.path).db, time.Now()
		return fmt.Errorf("%s %s: %w", s.path, advice, err)
	}
	return nil
}
