package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/terms"
)

// shortID is how many characters of a caller's or a conversation's hash are printed, and enough to search by.
const shortID = 8

// label returns the term for a field's value. No text has such a term, since none has a space.
func label(field, value string) string { return field + " " + value }

// labelsOf returns the terms that say what a record is, apart from its values.
func labelsOf(r *Record) []string {
	labels := []string{label("app", r.App), label("tool", r.Tool), label("kind", r.Kind), label("verdict", r.Verdict)}
	add := func(field, value string) {
		if value != "" {
			labels = append(labels, label(field, value))
		}
	}
	addID := func(field, id string) {
		add(field, id)
		add(field, id[:min(len(id), shortID)])
	}
	add("caller", strings.ToLower(r.CallerName))
	addID("caller", r.Caller)
	addID("conversation", r.Conversation)
	addID("opening", r.Opening)
	if r.Opening != "" {
		add("first call", r.Opening+r.FirstCall)
	}
	if r.Ref != 0 {
		add("ref", strconv.FormatInt(r.Ref, 10))
	}
	if r.Verdict != core.Allow.String() {
		add("notable", "yes")
	}
	for _, rule := range r.Rules {
		add("rule", string(rule))
	}
	return labels
}

// eachHash visits the hash of each term under which a record is indexed.
func eachHash(r *Record, visit func(uint64)) {
	visitTerm := func(term string) { visit(terms.Hash(term)) }
	for _, term := range labelsOf(r) {
		visitTerm(term)
	}
	for _, a := range r.Args {
		terms.Each(a.Value, visitTerm)
	}
	for _, hash := range r.Unkept.Hashes() {
		visit(hash)
	}
}

// A condition is one thing that a search asks of a record: any of the labels, any of the numbers, or the value.
type condition struct {
	labels []string
	seqs   []int64
	value  terms.Query
}

// having returns the condition that a field has one of some values.
func having(field string, values ...string) (c condition) {
	for _, value := range values {
		c.labels = append(c.labels, label(field, value))
	}
	return c
}

// meets reports whether a record meets every condition. It reads the record alone, never the index.
func meets(r *Record, conditions []condition) bool {
	labels := labelsOf(r)
	hasLabel := func(wanted string) bool { return slices.Contains(labels, wanted) }
	for _, c := range conditions {
		if !slices.ContainsFunc(c.labels, hasLabel) && !slices.Contains(c.seqs, r.Seq) && !carries(r, c.value) {
			return false
		}
	}
	return true
}

func carries(r *Record, value terms.Query) bool {
	return value != nil && (slices.ContainsFunc(r.Args, func(a core.Traced) bool { return value.In(a.Value) }) || value.InSet(r.Unkept))
}

// conditions returns what a filter asks, apart from its conversation and its span.
func (f Filter) conditions() (all []condition) {
	if f.Value != "" {
		all = append(all, condition{value: terms.Parse(f.Value)})
	}
	for _, field := range [][2]string{
		{"caller", strings.ToLower(f.Caller)}, {"rule", string(f.Rule)}, {"tool", f.Tool}, {"app", f.App}, {"verdict", f.Verdict}, {"kind", f.Kind},
	} {
		if field[1] != "" {
			all = append(all, having(field[0], field[1]))
		}
	}
	if f.Notable {
		all = append(all, having("notable", "yes"))
	}
	if f.Apps != nil {
		all = append(all, having("app", f.Apps...))
	}
	return all
}
