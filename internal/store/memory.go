package store

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"time"
)

// What judging must remember between requests, and for how long. None of it is
// readable: prints are salted hashes, and memos are sealed by the caller.
const (
	PrintLifetime = 7 * 24 * time.Hour
	MemoLifetime  = 30 * 24 * time.Hour
)

// nextID returns a key for table that is also its row's time, in microseconds.
// It never goes back, so a reader that has seen one row has seen all before it.
func (t *tx) nextID(table string) (id int64) {
	t.query(into(&id), `SELECT coalesce(max(id), 0) FROM `+table)
	return max(id+1, t.now.UnixMicro())
}

// AddPrints stores the prints of text that a model wrote while tainted.
func (s *Store) AddPrints(prints []uint64) error {
	packed, _ := binary.Append(nil, binary.LittleEndian, prints) // a slice of integers always encodes
	return s.update(func(t *tx) error {
		t.exec(`INSERT INTO prints VALUES ($1, $2)`, t.nextID("prints"), base64.StdEncoding.EncodeToString(packed))
		return nil
	})
}

// PrintsAfter returns up to about limit of the latest prints that were stored
// after a position, the oldest first, and the position to ask from next.
func (s *Store) PrintsAfter(position int64, limit int) (prints []uint64, next int64, err error) {
	next = position
	err = s.hotQuery(func(rows *sql.Rows) error {
		var id int64
		var text string
		if err := rows.Scan(&id, &text); err != nil || len(prints) > limit {
			return err
		}
		packed, err := base64.StdEncoding.DecodeString(text)
		for next = max(next, id); len(packed) >= 8; packed = packed[8:] {
			prints = append(prints, binary.LittleEndian.Uint64(packed))
		}
		return err
	}, `SELECT id, prints FROM prints WHERE id > $1 ORDER BY id DESC LIMIT 100000`, position)
	slices.Reverse(prints)
	return prints, next, err
}

// AddMemo stores one sealed exchange of a history that the provider keeps.
func (s *Store) AddMemo(keyHash, sealed string) error {
	return s.update(func(t *tx) error {
		t.exec(`INSERT INTO memos VALUES ($1, $2, $3)`, t.nextID("memos"), keyHash, sealed)
		return nil
	})
}

// Memos returns the sealed exchanges under a key, in order.
func (s *Store) Memos(ctx context.Context, keyHash string) (memos []string, err error) {
	err = s.query(ctx, func(rows *sql.Rows) error {
		memos = append(memos, "")
		return rows.Scan(&memos[len(memos)-1])
	}, `SELECT sealed FROM memos WHERE key_hash = $1 ORDER BY id`, keyHash)
	return memos, err
}

func (t *tx) pruneMemory() {
	t.exec(`DELETE FROM prints WHERE id < $1`, t.now.Add(-PrintLifetime).UnixMicro())
	t.exec(`DELETE FROM memos WHERE id < $1`, t.now.Add(-MemoLifetime).UnixMicro())
}
