package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A Waiting is an entry of the approval queue. Identical calls of one conversation share
// an entry, whose record is the first of them, so a retry does not replace what a person is reading.
type Waiting struct {
	Record
	Count    int            `json:"count"`              // how many identical calls a decision settles
	Latest   int64          `json:"latest"`             // the number of the last of them
	Whole    string         `json:"whole,omitempty"`    // every key and value, with secrets masked
	Held     bool           `json:"held"`               // an agent is waiting for the answer
	Remember *core.Approval `json:"remember,omitempty"` // what a lasting approval would cover; nil if there can be none
	Expires  time.Time      `json:"expires"`
}

// A QueueFilter selects a page of the queue. Its zero value selects all of it.
type QueueFilter struct {
	Apps          []string // nil means all
	Offset, Limit int
}

// entries returns a query for the queue's entries at a time, and its arguments.
func (f QueueFilter) entries(now int64) (query string, args []any) {
	args = []any{now}
	among := ""
	if f.Apps != nil {
		places := []string{"NULL"} // An empty list is not valid SQL.
		for _, app := range f.Apps {
			args = append(args, app)
			places = append(places, fmt.Sprintf("$%d", len(args)))
		}
		among = ` AND app IN (` + strings.Join(places, ", ") + `)`
	}
	return `SELECT min(seq) AS seq, max(seq) AS latest, count(*) AS calls, max(held_until) AS last_held
		FROM requests JOIN wholes USING (seq) WHERE status = 'pending' AND expires > $1` + among + ` GROUP BY digest`, args
}

// Queue returns a page of the calls that can still be approved, and how many entries all the pages
// have. Those that an agent is waiting for come first, and then the latest. Calls can be long, so
// each one's Whole is left for [Store.Whole].
func (s *Store) Queue(ctx context.Context, f QueueFilter) (calls []Waiting, total int, err error) {
	now := s.Now().UnixMilli()
	entries, args := f.entries(now)
	if f.Limit <= 0 {
		f.Limit = math.MaxInt32
	}
	page := fmt.Sprintf(`%s ORDER BY max(held_until) > $1 DESC, min(seq) DESC LIMIT %d OFFSET %d`, entries, f.Limit, max(f.Offset, 0))
	calls = []Waiting{}
	err = s.query(ctx, func(rows *sql.Rows) error {
		call, err := scanWaiting(rows, now)
		calls = append(calls, call)
		return err
	}, `SELECT `+columns+`, approval, expires, latest, calls, last_held
		FROM (`+page+`) AS page JOIN requests USING (seq) JOIN records USING (seq) ORDER BY last_held > $1 DESC, seq DESC`, args...)
	total = len(calls)
	if err == nil && (f.Offset > 0 || total == f.Limit) {
		err = s.query(ctx, into(&total), `SELECT count(*) FROM (`+entries+`) AS entries`, args...)
	}
	return calls, total, err
}

func scanWaiting(rows *sql.Rows, now int64) (w Waiting, err error) {
	var stored row
	var approval []byte
	var held, expires int64
	if err := rows.Scan(append(stored.fields(), &approval, &expires, &w.Latest, &w.Count, &held)...); err != nil {
		return w, err
	}
	w.Held, w.Expires = now < held, time.UnixMilli(expires).UTC()
	w.Record, err = stored.record()
	return w, errors.Join(err, json.Unmarshal(approval, &w.Remember))
}
