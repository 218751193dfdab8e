package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// A search is what a query asks of the log.
type search struct {
	store.Filter
	observed string // "true" or "false" selects calls that a rule objected to, by whether they ran anyway
}

// searchOf reads a request's search, and limits it to the person's applications.
func searchOf(r *http.Request) (search, error) {
	q := r.URL.Query()
	before, beforeErr := number(r, "before")
	after, afterErr := number(r, "after")
	since, sinceErr := moment(r, "since")
	until, untilErr := moment(r, "until")
	s := search{observed: q.Get("observed"), Filter: store.Filter{
		Before: before, After: after, Since: since, Until: until,
		Kind: q.Get("kind"), Tool: q.Get("tool"), Verdict: q.Get("verdict"), Rule: core.Rule(q.Get("rule")), Notable: q.Has("notable"),
		Value: q.Get("value"), Conversation: q.Get("conversation"), Caller: q.Get("caller"), App: q.Get("app"), Apps: personOf(r).apps(),
	}}
	switch s.observed {
	case "":
	case "true", "false":
		s.Kind, s.Notable = store.KindCall, true
	default:
		return s, fmt.Errorf("%w: observed must be true or false", errBadRequest)
	}
	return s, errors.Join(beforeErr, afterErr, sinceErr, untilErr)
}

// skips reports whether the search leaves out a record that its filter selects.
func (s search) skips(r store.Record) bool {
	return s.observed != "" && s.observed != strconv.FormatBool(r.Observed)
}

// find returns up to a page of records, in order, and whether there are more beyond its far end.
func (s search) find(ctx context.Context, st *store.Store) (found []store.Record, more bool, err error) {
	s.Limit = pageSize + 1
	for exhausted := false; !exhausted && len(found) <= pageSize; s.Limit = 20 * pageSize {
		records, err := st.Records(ctx, s.Filter)
		if err != nil {
			return nil, false, err
		}
		exhausted = len(records) < s.Limit
		switch {
		case len(records) == 0:
		case s.Latest:
			s.Before = records[0].Seq
			found = append(slices.DeleteFunc(records, s.skips), found...)
		default:
			s.After = records[len(records)-1].Seq
			found = append(found, slices.DeleteFunc(records, s.skips)...)
		}
	}
	switch {
	case len(found) <= pageSize:
		return append([]store.Record{}, found...), false, nil
	case s.Latest:
		return found[len(found)-pageSize:], true, nil
	}
	return found[:pageSize], true, nil
}

// records returns the page next to the record that the query names with before or after,
// or else the first page. The latest record comes first, unless the order is "oldest".
func (a api) records(r *http.Request) (any, error) {
	s, err := searchOf(r)
	if err != nil {
		return nil, err
	}
	oldestFirst := r.URL.Query().Get("order") == "oldest"
	s.Latest = s.Before > 0 || s.After == 0 && !oldestFirst
	records, more, err := s.find(r.Context(), a.store)
	if err != nil {
		return nil, err
	}
	err = a.store.WithFates(r.Context(), records)
	if !oldestFirst {
		slices.Reverse(records)
	}
	return map[string]any{"records": records, "older": s.After > 0 || more && s.Latest, "newer": s.Before > 0 || more && !s.Latest}, err
}

func (a api) record(r *http.Request) (any, error) {
	seq, err := strconv.ParseInt(r.PathValue("number"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%w: a record is named by its number", errBadRequest)
	}
	record, err := a.visibleRecord(r, seq)
	if err != nil {
		return nil, err
	}
	records := []store.Record{record}
	err = a.store.WithFates(r.Context(), records)
	return records[0], err
}

// visibleRecord returns a record by its number. One that the person may not see is answered like one that is missing.
func (a api) visibleRecord(r *http.Request, seq int64) (store.Record, error) {
	records, err := a.store.Records(r.Context(), store.Filter{After: max(seq, 1) - 1, Limit: 1})
	if err != nil {
		return store.Record{}, err
	}
	if len(records) == 0 || records[0].Seq != seq || !mayView(r, records[0].App) {
		return store.Record{}, fmt.Errorf("%w: there is no record %d that you may see", store.ErrNotFound, seq)
	}
	return records[0], nil
}

func (a api) tallies(r *http.Request) (any, error) {
	since, sinceErr := moment(r, "since")
	until, untilErr := moment(r, "until")
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return nil, err
	}
	return a.store.Tallies(r.Context(), store.TallyFilter{Since: since, Until: until, Apps: chosenApps(r)})
}

// verify takes a POST although it changes nothing, because reading the whole log is too costly for a
// GET.
func (a api) verify(r *http.Request) (any, error) {
	if personOf(r).apps() != nil {
		return nil, fmt.Errorf("%w: the chain runs through every application's records", errForbidden)
	}
	audit, err := a.store.Verify(r.Context(), store.Head{})
	if tampered, ok := errors.AsType[*store.Tampered](err); ok {
		return map[string]any{"problem": tampered.Problem}, nil
	}
	return map[string]any{"records": audit.Records, "head": audit.Head.String()}, err
}
