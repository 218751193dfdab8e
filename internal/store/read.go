package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A Filter selects records. Its zero value selects all.
type Filter struct {
	After, Before int64 // record numbers, exclusive
	Since         time.Time
	Kind, Tool    string
	Verdict       string
	Rule          core.Rule
	Notable       bool // leave out allowed calls

	Limit  int  // required
	Latest bool // the last Limit records instead of the first
}

// Records returns the records that f selects, in order.
func (s *Store) Records(ctx context.Context, f Filter) ([]Record, error) {
	if !f.Since.IsZero() {
		before, err := s.lastBefore(ctx, f.Since)
		if err != nil {
			return nil, err
		}
		f.After = max(f.After, before)
	}
	conditions, args := []string{"seq > $1"}, []any{f.After}
	where := func(wanted bool, condition string, arg any) {
		if wanted {
			args = append(args, arg)
			conditions = append(conditions, strings.Replace(condition, "?", "$"+strconv.Itoa(len(args)), 1))
		}
	}
	where(f.Before > 0, "seq < ?", f.Before)
	where(f.Kind != "", "kind = ?", f.Kind)
	where(f.Verdict != "", "verdict = ?", f.Verdict)
	where(f.Rule != "", "rules LIKE ?", "%"+string(f.Rule)+"%")
	tool := "tool = ?"
	if allow := core.Allow.String(); f.Notable || f.Rule != "" || f.Verdict != "" && f.Verdict != allow || f.Kind != "" && f.Kind != KindCall {
		// The index of notable records has every column that is filtered on, so stop the planner from choosing
		// the other index.
		conditions, tool = append(conditions, "verdict <> 'allow'"), "tool || '' = ?"
	}
	where(f.Tool != "", tool, f.Tool)
	order := "seq"
	if f.Latest {
		order += " DESC"
	}
	records := []Record{}
	err := s.query(ctx, func(rows *sql.Rows) error {
		var stored row
		if err := rows.Scan(stored.fields()...); err != nil {
			return err
		}
		record, err := stored.record()
		records = append(records, record)
		return err
	}, fmt.Sprintf(`SELECT %s FROM records WHERE seq IN (SELECT seq FROM records WHERE %s ORDER BY %s LIMIT %d)`,
		columns, strings.Join(conditions, " AND "), order, f.Limit), args...)
	slices.SortFunc(records, func(a, b Record) int { return int(a.Seq - b.Seq) })
	return records, err
}

// Head returns the last record's number and hash.
func (s *Store) Head(ctx context.Context) (head Head, err error) {
	err = s.query(ctx, into(&head.Seq, &head.Hash), `SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1`)
	return head, err
}

// lastBefore returns the number of the last record before a time. Records are
// in the order of time, so a binary search spares an index.
func (s *Store) lastBefore(ctx context.Context, t time.Time) (int64, error) {
	head, err := s.Head(ctx)
	low, high := int64(0), head.Seq
	for low < high && err == nil {
		middle, written := (low+high+1)/2, int64(0)
		err = s.query(ctx, into(&written), `SELECT time FROM records WHERE seq <= $1 ORDER BY seq DESC LIMIT 1`, middle)
		if written < t.UnixMilli() {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low, err
}

// A Tally counts the calls of one hour that were not simply allowed.
type Tally struct {
	Hour     time.Time   `json:"hour"`
	Observed bool        `json:"observed"` // they would have been stopped
	Tool     string      `json:"tool"`
	Verdict  string      `json:"verdict"`
	Rules    []core.Rule `json:"rules"`
	Calls    int64       `json:"calls"`
}

// Tallies returns the tallies from the hour of since on.
func (s *Store) Tallies(ctx context.Context, since time.Time) ([]Tally, error) {
	tallies := []Tally{}
	err := s.query(ctx, func(rows *sql.Rows) error {
		var t Tally
		var hour int64
		var rules string
		err := rows.Scan(&hour, &t.Observed, &t.Tool, &t.Verdict, &rules, &t.Calls)
		t.Hour, t.Rules = time.UnixMilli(hour).UTC(), splitRules(rules)
		tallies = append(tallies, t)
		return err
	}, `SELECT hour, observed, tool, verdict, rules, calls FROM tallies WHERE hour >= $1 ORDER BY hour`, since.Truncate(time.Hour).UnixMilli())
	return tallies, err
}
