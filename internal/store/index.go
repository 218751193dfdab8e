package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/terms"
)

// The index says which records may have a term. It is filled after the records are written, a whole
// segment of them at a time, so that recording never waits for it. A segment has one row for each
// bucket of hashes. A row lists postings, each of 22 more bits of a hash and a record's place in the
// segment. So a term costs four bytes, and a search reads one row in 64.
//
// The index only proposes: each record that it names is read and checked.
const (
	placeBits   = 10
	segmentSize = 1 << placeBits
	buckets     = 64
)

// searchSchema is part of format 3. Its tables start empty, so it takes little time on a large store.
// It replaces the database's own index of tools, which made each call write one more page.
const searchSchema = `;
	DROP INDEX records_tool;
	CREATE TABLE postings (bucket BIGINT NOT NULL, segment BIGINT NOT NULL, list BYTEA NOT NULL, PRIMARY KEY (bucket, segment));
	CREATE TABLE app_tallies (
		hour BIGINT NOT NULL, observed BIGINT NOT NULL, tool TEXT NOT NULL, verdict TEXT NOT NULL, rules TEXT NOT NULL,
		calls BIGINT NOT NULL, app TEXT NOT NULL, PRIMARY KEY (hour, observed, tool, verdict, rules, app))`

// locate returns a hash's bucket, and its posting for a segment's first record.
func locate(hash uint64) (bucket int, posting uint32) {
	return int(hash % buckets), uint32(hash/buckets) << placeBits
}

// An extent says how far the log and its index reach.
type extent struct {
	first, last int64 // records
	unindexed   int64 // the first segment that the index lacks
}

func (s *Store) extent(ctx context.Context) (e extent, err error) {
	err = s.query(ctx, into(&e.first, &e.last, &e.unindexed), `SELECT coalesce((SELECT min(seq) FROM records), 0),
		coalesce((SELECT max(seq) FROM records), 0), coalesce((SELECT max(segment) + 1 FROM postings WHERE bucket = 0), 0)`)
	e.unindexed = max(e.unindexed, e.first/segmentSize)
	return e, err
}

// backlog returns how many whole segments wait to be indexed.
func (e extent) backlog() int64 { return (e.last+1)/segmentSize - e.unindexed }

// Index brings the index up to date. Any number of processes may call it at once.
func (s *Store) Index(ctx context.Context) error {
	for {
		e, err := s.extent(ctx)
		if err != nil || e.backlog() <= 0 {
			return err
		}
		if err := s.indexSegment(ctx, e.unindexed); err != nil {
			return err
		}
	}
}

func (s *Store) indexSegment(ctx context.Context, segment int64) error {
	var postings [buckets][]uint32
	var stored row
	err := s.query(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(stored.fields()...); err != nil {
			return err
		}
		record, _ := stored.record() // A damaged record must not stop the index. Verify reports it.
		eachHash(&record, func(hash uint64) {
			bucket, posting := locate(hash)
			postings[bucket] = append(postings[bucket], posting|uint32(record.Seq%segmentSize))
		})
		return nil
	}, `SELECT `+columns+` FROM records WHERE seq >= $1 AND seq < $2 ORDER BY seq`, segment*segmentSize, (segment+1)*segmentSize)
	if err != nil {
		return err
	}
	var tuples []string
	args := []any{segment}
	for bucket, list := range postings {
		packed := []byte{}
		slices.Sort(list)
		for _, posting := range slices.Compact(list) {
			packed = binary.BigEndian.AppendUint32(packed, posting)
		}
		args = append(args, packed)
		tuples = append(tuples, fmt.Sprintf("(%d, $1, $%d)", bucket, len(args)))
	}
	return s.update(func(t *tx) error {
		var hash string
		t.query(into(&hash), `SELECT hash FROM records WHERE seq = $1`, stored.seq)
		if hash == stored.hash { // Otherwise the store was pruned or replaced since it was read.
			t.exec(`INSERT INTO postings VALUES `+strings.Join(tuples, ", ")+` ON CONFLICT DO NOTHING`, args...)
		}
		return nil
	})
}

// postingsOf returns, in order, the records of a span that may have a term.
func (s *Store) postingsOf(ctx context.Context, term string, within span) (seqs []int64, err error) {
	bucket, wanted := locate(terms.Hash(term))
	err = s.query(ctx, func(rows *sql.Rows) error {
		var segment int64
		var list sql.RawBytes
		err := rows.Scan(&segment, &list)
		for ; len(list) >= 4; list = list[4:] {
			place := binary.BigEndian.Uint32(list) ^ wanted
			if seq := segment*segmentSize + int64(place); place < segmentSize && within.has(seq) {
				seqs = append(seqs, seq)
			}
		}
		return err
	}, `SELECT segment, list FROM postings WHERE bucket = $1 AND segment >= $2 AND segment <= $3 ORDER BY segment`,
		bucket, within.first/segmentSize, within.last/segmentSize)
	return seqs, err
}

// pruneIndex removes the segments whose records all lie before seq.
func (t *tx) pruneIndex(seq int64) {
	all := make([]int64, buckets) // Naming the buckets lets the database use its key.
	for i := range all {
		all[i] = int64(i)
	}
	t.exec(`DELETE FROM postings WHERE bucket IN (`+listOf(all)+`) AND segment < $1`, seq/segmentSize)
}
