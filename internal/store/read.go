package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A Filter selects records. Its zero value selects all.
type Filter struct {
	After, Before int64     // record numbers, exclusive
	Since, Until  time.Time // Until is exclusive
	Kind, Tool    string
	Verdict       string
	Rule          core.Rule
	Notable       bool // leave out allowed calls

	Value        string // that a call carried, in any usual spelling
	Conversation string // its id, or the number of one of its records
	Caller       string // a name or a hash
	App          string
	Apps         []string // those that the reader may see; nil means all
	Scan         bool     // read every record, and trust no index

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
	if !f.Until.IsZero() {
		last, err := s.lastBefore(ctx, f.Until)
		if err != nil {
			return nil, err
		}
		f.Before = min(cmp.Or(f.Before, last+1), last+1)
	}
	// The database's index of notable records has their tools. Only the search index has those of allowed calls.
	notable := f.Notable || f.Rule != "" || f.Verdict != "" && f.Verdict != core.Allow.String() || f.Kind != "" && f.Kind != KindCall
	if f.Value != "" || f.Conversation != "" || f.Caller != "" || f.App != "" || f.Apps != nil || f.Tool != "" && !notable {
		return s.search(ctx, f)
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
	where(f.Tool != "", "tool = ?", f.Tool)
	if notable {
		conditions = append(conditions, "verdict <> 'allow'")
	}
	order := "seq"
	if f.Latest {
		order += " DESC"
	}
	return s.recordsWhere(ctx, fmt.Sprintf(`seq IN (SELECT seq FROM records WHERE %s ORDER BY %s LIMIT %d)`,
		strings.Join(conditions, " AND "), order, f.Limit), args...)
}

// recordsWhere returns the records that meet a condition in SQL, in order.
func (s *Store) recordsWhere(ctx context.Context, condition string, args ...any) ([]Record, error) {
	records := []Record{}
	err := s.query(ctx, func(rows *sql.Rows) error {
		var stored row
		if err := rows.Scan(stored.fields()...); err != nil {
			return err
		}
		record, err := stored.record()
		records = append(records, record)
		return err
	}, `SELECT `+columns+` FROM records WHERE `+condition, args...)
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
	App      string      `json:"app,omitempty"`
}

// A TallyFilter selects the hours that a period touches. Its zero value selects all.
type TallyFilter struct {
	Since, Until time.Time
	Apps         []string // nil means all
}

// Tallies returns the tallies that f selects, by hour.
func (s *Store) Tallies(ctx context.Context, f TallyFilter) ([]Tally, error) {
	until := int64(math.MaxInt64)
	if !f.Until.IsZero() {
		until = f.Until.UnixMilli()
	}
	tallies := []Tally{}
	err := s.query(ctx, func(rows *sql.Rows) error {
		var t Tally
		var hour int64
		var rules string
		err := rows.Scan(&hour, &t.Observed, &t.Tool, &t.Verdict, &rules, &t.Calls, &t.App)
		t.Hour, t.Rules = time.UnixMilli(hour).UTC(), splitRules(rules)
		if f.Apps == nil || slices.Contains(f.Apps, t.App) {
			tallies = append(tallies, t)
		}
		return err
	}, `SELECT hour, observed, tool, verdict, rules, calls, '' FROM tallies WHERE hour >= $1 AND hour < $2
		UNION ALL SELECT hour, observed, tool, verdict, rules, calls, app FROM app_tallies WHERE hour >= $1 AND hour < $2
		ORDER BY hour`, f.Since.Truncate(time.Hour).UnixMilli(), until)
	return tallies, err
}
