package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// A span is the records from first to last.
type span struct{ first, last int64 }

func (s span) has(seq int64) bool { return s.first <= seq && seq <= s.last }

const (
	stride         = 64 * segmentSize // records whose postings are read at once, so that a search can stop early
	candidateBatch = 256              // records that are read at once
	longestBacklog = 4                // segments that a search scans; it indexes a longer backlog first
	longestPhrase  = 12               // words of a phrase that are looked up; the record is checked for all
)

// search serves a filter that asks about the inside of records.
func (s *Store) search(ctx context.Context, f Filter) ([]Record, error) {
	conditions := f.conditions()
	if f.Conversation != "" {
		c, err := s.conversation(ctx, f.Conversation, f.Scan)
		if err != nil {
			return nil, err
		}
		conditions = slices.Insert(conditions, 0, c)
	}
	return s.find(ctx, f, conditions...)
}

// find returns the records that meet some conditions, in order. Of f it reads After, Before, Limit, Latest and Scan.
func (s *Store) find(ctx context.Context, f Filter, conditions ...condition) ([]Record, error) {
	e, err := s.extent(ctx)
	if err == nil && !f.Scan && e.backlog() > longestBacklog {
		_ = s.Index(ctx) // Whatever stays unindexed is scanned.
		e, err = s.extent(ctx)
	}
	if err != nil {
		return nil, err
	}
	tail := e.unindexed * segmentSize
	if f.Scan {
		tail = 0
	}
	found := []Record{}
	parts := divide(span{max(f.After+1, e.first), min(cmp.Or(f.Before, e.last+1)-1, e.last)}, tail)
	for _, part := range inOrder(parts, f.Latest) {
		seqs, err := s.candidates(ctx, conditions, part, part.first < tail)
		if err != nil {
			return nil, err
		}
		for batch := range slices.Chunk(inOrder(seqs, f.Latest), candidateBatch) {
			records, err := s.recordsWhere(ctx, `seq IN (`+listOf(batch)+`)`)
			if err != nil {
				return nil, err
			}
			records = slices.DeleteFunc(records, func(r Record) bool { return !meets(&r, conditions) })
			found = append(found, inOrder(records, f.Latest)...)
			if len(found) >= f.Limit {
				return inOrder(found[:max(f.Limit, 0)], f.Latest), nil
			}
		}
	}
	return inOrder(found, f.Latest), nil
}

// divide cuts a span into strides, none of which reaches across the start of the tail.
func divide(whole span, tail int64) (parts []span) {
	for first := whole.first; first <= whole.last; {
		last := min(first+stride-1, whole.last)
		if first < tail {
			last = min(last, tail-1)
		}
		parts = append(parts, span{first, last})
		first = last + 1
	}
	return parts
}

func inOrder[T any](items []T, reversed bool) []T {
	if reversed {
		slices.Reverse(items)
	}
	return items
}

// candidates returns, in order, the records of a span that may meet every condition.
func (s *Store) candidates(ctx context.Context, conditions []condition, within span, indexed bool) ([]int64, error) {
	seqs := make([]int64, within.last-within.first+1)
	for i := range seqs {
		seqs[i] = within.first + int64(i)
	}
	if !indexed {
		return seqs, nil
	}
	for _, c := range conditions {
		phrases := slices.Clone(c.value)
		for _, term := range c.labels {
			phrases = append(phrases, []string{term})
		}
		either := intersect(seqs, slices.Sorted(slices.Values(c.seqs)))
		for _, phrase := range phrases {
			having, err := s.narrow(ctx, seqs, phrase[:min(len(phrase), longestPhrase)])
			if err != nil {
				return nil, err
			}
			either = append(either, having...)
		}
		slices.Sort(either)
		seqs = slices.Compact(either)
	}
	return seqs, nil
}

// narrow returns those of some records that may have every term.
func (s *Store) narrow(ctx context.Context, seqs []int64, terms []string) ([]int64, error) {
	for _, term := range terms {
		if len(seqs) == 0 {
			break
		}
		postings, err := s.postingsOf(ctx, term, span{seqs[0], seqs[len(seqs)-1]})
		if err != nil {
			return nil, err
		}
		seqs = intersect(seqs, postings)
	}
	return seqs, nil
}

// intersect returns the numbers that two sorted lists share.
func intersect(a, b []int64) (both []int64) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			both = append(both, a[0])
			a, b = a[1:], b[1:]
		}
	}
	return both
}

// listOf returns numbers as SQL lists them.
func listOf(numbers []int64) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(texts, ",")
}
