package ledger

import (
	"database/sql"
	"reflect"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

const (
	// mostFound bounds the entries that one key gives, so that a subject used for years does not slow each mail down.
	mostFound = 100
	// mostMany bounds them where all are wanted, such as the changed dates of a series.
	mostMany = 2000
	// mostDecoded bounds the entries that are kept in memory.
	mostDecoded = 2048
)

// Find implements [calendar.Store].
func (l *Ledger) Find(from string, keys ...string) ([]calendar.Entry, error) {
	var revisions []int64
	for _, key := range keys {
		latest, err := l.latest(key, from, mostFound)
		if err != nil {
			return nil, err
		}
		revisions = append(revisions, latest...)
	}
	return l.revised(revisions)
}

// FindOthers implements [calendar.Store]. It steps from sender to sender, and so never passes over the
// many entries that from itself may have under a key.
func (l *Ledger) FindOthers(from string, keys ...string) ([]calendar.Entry, error) {
	const nextSender = `SELECT coalesce(
		(SELECT sender FROM keys WHERE key = ?1 AND sender >= ?2 AND sender < ?3 ORDER BY sender LIMIT 1),
		(SELECT sender FROM keys WHERE key = ?1 AND sender >= max(?2, ?3 || char(1)) ORDER BY sender LIMIT 1))`
	var revisions []int64
	for _, key := range keys {
		for lowest, room := "", mostFound; room > 0; {
			var sender sql.NullString
			if err := l.query(nextSender, []any{key, lowest, from}, []any{&sender}, nil); err != nil {
				return nil, err
			}
			if !sender.Valid {
				break
			}
			latest, err := l.latest(key, sender.String, room)
			if err != nil {
				return nil, err
			}
			revisions = append(revisions, latest...)
			lowest, room = sender.String+"\x01", room-len(latest)
		}
	}
	return l.revised(revisions)
}

// FindMany implements [calendar.Store].
func (l *Ledger) FindMany(from, key string) ([]calendar.Entry, error) {
	if err := l.begin(); err != nil {
		return nil, err
	}
	var revisions []int64
	var revision int64
	const query = "SELECT revision FROM keys JOIN entries USING (id) WHERE key = ? ORDER BY sender = ? DESC, keys.id DESC LIMIT ?"
	err := l.query(query, []any{key, from, mostMany}, []any{&revision}, func() error {
		revisions = append(revisions, revision)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l.revised(revisions)
}

// latest returns the revisions of a sender's latest entries under a key. It starts a transaction, so
// that those are still the entries' revisions when they are read.
func (l *Ledger) latest(key, sender string, most int) (revisions []int64, err error) {
	if err := l.begin(); err != nil {
		return nil, err
	}
	var revision int64
	const query = "SELECT revision FROM keys JOIN entries USING (id) WHERE key = ? AND sender = ? ORDER BY keys.id DESC LIMIT 100"
	err = l.query(query, []any{key, sender}, []any{&revision}, func() error {
		revisions = append(revisions, revision)
		return nil
	})
	return revisions[:min(len(revisions), most)], err
}

// revised returns the entries that have some revisions, each once. A revision stands for one version
// of one entry, so what was decoded for it never goes stale.
func (l *Ledger) revised(revisions []int64) ([]calendar.Entry, error) {
	found := make([]calendar.Entry, 0, len(revisions))
	seen := make(map[int64]bool, len(revisions))
	for _, revision := range revisions {
		if seen[revision] {
			continue
		}
		seen[revision] = true
		if l.decoded[revision] == nil {
			rows, err := l.rows("entries WHERE revision = ?", revision)
			if err != nil {
				return nil, err
			}
			if len(l.decoded) >= mostDecoded {
				clear(l.decoded)
			}
			l.decoded[revision] = &rows[0].Entry
		}
		found = append(found, *l.decoded[revision])
		unshare(&found[len(found)-1])
	}
	return found, nil
}

// unshare gives a copied entry lists of its own, so that a caller cannot change the decoded one.
func unshare(en *calendar.Entry) {
	fields := reflect.ValueOf(en).Elem()
	for i := range fields.NumField() {
		if list := fields.Field(i); list.Kind() == reflect.Slice && list.Len() > 0 {
			list.Set(reflect.AppendSlice(reflect.Zero(list.Type()), list))
		}
	}
}
