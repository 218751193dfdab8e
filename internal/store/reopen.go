package store

import (
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/control"
)

// selectHead reads the state, the last record, and the hash of the record $1.
const selectHead = `SELECT epoch, paused, coalesce(seq, 0), coalesce(hash, ''), coalesce((SELECT hash FROM records WHERE seq = $1), '')
	FROM state LEFT JOIN records ON seq = (SELECT max(seq) FROM records)`

// leadsTo returns an error unless the log that ends in head still holds the record h. hash is that
// log's hash for h's number, and is empty if the record was pruned.
func (h Head) leadsTo(head Head, hash string) error {
	if head.Seq < h.Seq || hash != "" && hash != h.Hash {
		return fmt.Errorf("the log no longer holds record %d, so the store was restored or made anew", h.Seq)
	}
	return nil
}

// ready checks that other processes will be able to read what is written. If the store was lost, one
// write fails so that the loss is reported, and the next write goes to the new store.
func (s *Store) ready() error {
	if err := s.checkFiles(); err != nil {
		return err
	}
	switch {
	case s.writer != nil:
		return nil
	case s.loss != "" && s.path != "":
		return s.reconnectToFiles()
	}
	return s.connect()
}

func (s *Store) checkFiles() error {
	if s.writer == nil || s.path == "" || s.Off.Has(control.LiveStore) {
		return nil
	}
	err := s.look()
	if err != nil {
		s.abandonFiles()
		s.lose(err)
	}
	return err
}

// checkFilesIfIdle keeps a process that mostly reads, such as a console, from showing
// files that are gone. If a write is under way, that checks them.
func (s *Store) checkFilesIfIdle() error {
	if s.path == "" || !s.mu.TryLock() {
		return nil
	}
	defer s.mu.Unlock()
	return s.checkFiles()
}

// lose notes that the store is not the one that this process was writing to.
func (s *Store) lose(why error) {
	s.loss = fmt.Sprintf("%v. The last head seen was %s.", why, s.seen)
	s.seen = Head{}
	s.state.Store(nil)
}

// recordLoss starts this process's use of a store that took the place of another.
// A restored store may have forgotten a pause, or that an approval was used.
func (t *tx) recordLoss() {
	s := t.store
	t.append(&Record{Kind: KindReopen, Detail: Detail{By: "argfence", Reason: s.loss}})
	t.exec(`DELETE FROM requests`)
	t.pruneShown()
	const by = "argfence, since the lost store may have been paused"
	if s.paused {
		t.setPaused("", true, by)
	}
	for _, app := range slices.Compact(slices.Sorted(slices.Values(s.pausedApps))) {
		t.setPaused(app, true, by)
	}
	t.changed()
}
