package store

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"time"
)

// These limits say how long the store keeps what judging needs between requests. The store cannot read
// any of it: prints are salted hashes, and memos are encrypted by the caller.
const (
	PrintLifetime = 7 * 24 * time.Hour
	MemoLifetime  = 30 * 24 * time.Hour
)

// A Recollection is what one reply leaves in the store for judging later requests.
type Recollection struct {
	Prints []uint64 // of text that a model wrote while tainted
	Memos  []Memo
}

// A Memo is one sealed exchange of a history that the provider keeps.
type Memo struct{ KeyHash, Sealed string }

// IsEmpty reports whether there is nothing to store.
func (r Recollection) IsEmpty() bool { return len(r.Prints)+len(r.Memos) == 0 }

func (r *Recollection) add(more Recollection) {
	r.Prints, r.Memos = append(r.Prints, more.Prints...), append(r.Memos, more.Memos...)
}

// Recollect stores a recollection by itself. To store one together with a call's record, use [Entry].
func (s *Store) Recollect(r Recollection) error {
	if r.IsEmpty() {
		return nil
	}
	return s.commit(&batch{recollection: r})
}

// nextID starts the expression for a table's next key, which is also the row's time in microseconds.
// Keys only grow, so a reader that has seen one row has seen all before it.
const nextID = `(SELECT CASE WHEN max(id) >= $1 THEN max(id) + 1 ELSE $1 END FROM `

func (t *tx) recollect(r Recollection) {
	if len(r.Prints) > 0 {
		packed, _ := binary.Append(nil, binary.LittleEndian, r.Prints) // a slice of integers always encodes
		t.exec(`INSERT INTO prints VALUES (`+nextID+`prints), $2)`, t.now.UnixMicro(), base64.StdEncoding.EncodeToString(packed))
	}
	for _, m := range r.Memos {
		t.exec(`INSERT INTO memos VALUES (`+nextID+`memos), $2, $3)`, t.now.UnixMicro(), m.KeyHash, m.Sealed)
	}
}

// PrintsAfter returns up to about limit of the latest prints that were stored
// after a position, the oldest first, and the position to ask from next.
func (s *Store) PrintsAfter(position int64, limit int) (prints []uint64, next int64, err error) {
	next = position
	err = s.hotQuery(context.Background(), func(rows *sql.Rows) error {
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

// Memos returns the sealed exchanges under a key, in order.
func (s *Store) Memos(ctx context.Context, keyHash string) (memos []string, err error) {
	err = s.hotQuery(ctx, func(rows *sql.Rows) error {
		memos = append(memos, "")
		return rows.Scan(&memos[len(memos)-1])
	}, `SELECT sealed FROM memos WHERE key_hash = $1 ORDER BY id`, keyHash)
	return memos, err
}

func (t *tx) pruneMemory() {
	t.exec(`DELETE FROM prints WHERE id < $1`, t.now.Add(-PrintLifetime).UnixMicro())
	t.exec(`DELETE FROM memos WHERE id < $1`, t.now.Add(-MemoLifetime).UnixMicro())
}
