package store

import (
	"context"
	"database/sql"
	"time"
)

// These limits bound the sample of conversations that a server keeps under --observe.
// The application that has the most gives up its oldest conversation for a new one.
const (
	SampleLifetime = 7 * 24 * time.Hour
	MaxSamples     = 500
	MaxSampleBytes = 1 << 20  // of one conversation
	maxSampleTotal = 32 << 20 // of all
)

// A Sample is one conversation as it last stood. It is readable text, and no part of the log or its chain.
type Sample struct {
	ID       string
	App      string
	Replaces string // an id that the conversation may have had before
	Text     string
}

// KeepSample stores a conversation in place of its earlier state. One that is too large is left out.
// Call [Store.TrimSamples] after each few.
func (s *Store) KeepSample(sample Sample) error {
	if len(sample.Text) > MaxSampleBytes {
		return nil
	}
	return s.update(func(t *tx) error {
		t.exec(`DELETE FROM samples WHERE id = $1 OR id = $2`, sample.ID, sample.Replaces)
		t.exec(`INSERT INTO samples VALUES ($1, $2, $3, $4, $5)`, sample.ID, sample.App, t.now.UnixMilli(), len(sample.Text), sample.Text)
		return nil
	})
}

// TrimSamples removes the conversations that are over the limits on the whole sample.
func (s *Store) TrimSamples() error {
	return s.update(func(t *tx) error {
		t.exec(`DELETE FROM samples WHERE id IN (SELECT id FROM (
			SELECT id, sum(bytes) OVER fairly AS total, row_number() OVER fairly AS place
			FROM (SELECT id, bytes, time, row_number() OVER (PARTITION BY app ORDER BY time DESC, id) AS turn FROM samples) AS turns
			WINDOW fairly AS (ORDER BY turn, time DESC, id)
			) AS ranked WHERE total > $1 OR place > $2)`, maxSampleTotal, MaxSamples)
		return nil
	})
}

// Samples returns the text of each of an application's conversations, the oldest first.
// It removes those that have expired, since no server may have run since then.
func (s *Store) Samples(ctx context.Context, app string) (texts []string, err error) {
	err = s.update(func(t *tx) error {
		t.pruneSamples()
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = s.query(ctx, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	}, `SELECT conversation FROM samples WHERE app = $1 ORDER BY time, id`, app)
	return texts, err
}

// ForgetSamples removes every conversation, and returns how many there were.
func (s *Store) ForgetSamples() (count int, err error) {
	err = s.update(func(t *tx) error {
		t.query(into(&count), `SELECT count(*) FROM samples`)
		t.exec(`DELETE FROM samples`)
		return nil
	})
	return count, err
}

func (t *tx) pruneSamples() {
	t.exec(`DELETE FROM samples WHERE time < $1`, t.now.Add(-SampleLifetime).UnixMilli())
}
