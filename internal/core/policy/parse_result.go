package policy

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
)

func (r *Result) read(n node) {
	namedBy, about := n, n
	n.Fields(fields{
		"format":  func(n node) { r.Format = oneOf(n, "json", "yaml") },
		"secret":  func(n node) { r.Secret = readFieldSet(n).folded() },
		"author":  func(n node) { r.Author = readFieldPath(n) },
		"where":   func(n node) { r.Where = readWhere(n) },
		"privacy": func(n node) { r.Public = n.Word("private", "public") == 1 },
		"trusted": func(n node) {
			r.TrustedLine = n.Line()
			r.Trusted = readFieldSet(n)
		},
		"named_by": func(n node) {
			namedBy = n
			r.NamedBy = n.Text()
		},
		"about": func(n node) {
			about = n
			r.About = readFieldPath(n)
		},
		"when": func(n node) {
			r.When = map[string]*value.Patterns{}
			n.Each(func(name, globs node) { r.When[name.Text()] = readPatterns(globs) })
		},
	})
	r.check(n, namedBy, about)
	if r.When != nil {
		r.Otherwise = &Result{Format: r.Format, Secret: r.Secret, Author: r.Author, Public: r.Public}
	}
}

// check fails on keys that do not fit together.
func (r *Result) check(n, namedBy, about node) {
	namesFields := len(r.Trusted.Paths)+len(r.Secret.Paths) > 0 || r.NamedBy != "" || r.Author != "" || r.About != ""
	if r.Format == "" && namesFields {
		n.Fail(`a result's format is never guessed; add "format: json" or "format: yaml" to name its fields`)
	}
	if r.NamedBy != "" && !r.Trusted.Has(r.NamedBy) {
		namedBy.Fail("named_by must itself be trusted; add %q to trusted", r.NamedBy)
	}
	if r.About != "" && !r.Trusted.Has(r.About) {
		about.Fail("about must name a trusted field; add %q to trusted", r.About)
	}
	if r.About != "" && r.Where != nil {
		about.Fail("about must be trusted in every record, so it cannot stand beside where")
	}
	if r.Where != nil && (r.Format == "" || !r.Vouches()) {
		n.Fail(`where limits what is trusted, by fields; give format and trusted too`)
	}
	record := r.Where.Record()
	for _, path := range r.Trusted.Paths {
		if record != "" && !isWithin(record, path) && !LeadsTo(record, path) {
			n.Fail("where is about the records at %q, so %q, which is outside them, would never be trusted", record, path)
		}
	}
	if r.When != nil && (len(r.When) == 0 || !r.Vouches()) {
		n.Fail("when limits what is trusted; give both, as in {trusted: all, when: {channel: [team]}}")
	}
}

func readWhere(n node) Where {
	where := Where{}
	n.Each(func(name, globs node) { where[readFieldPath(name)] = readPatterns(globs) })
	if len(where) == 0 {
		n.Fail(`where needs a field, as in {owner: ["*@acme.example"]}`)
	}
	record := where.Record()
	for path := range where {
		if ParentPath(path) != record || strings.Contains(path, "*") {
			n.Fail("the fields under where must belong to the same record, and hold no *")
		}
	}
	return where
}

func readFieldSet(n node) FieldSet {
	if n.Is("all") {
		return FieldSet{All: true}
	}
	return FieldSet{Paths: readListWith(n, readFieldPath)}
}

func readFieldPath(n node) string {
	path := n.Text()
	isNoKey := func(key string) bool { return key == "" || key != "*" && strings.ContainsAny(key, "*[") }
	if strings.HasPrefix(path, "$.") || slices.ContainsFunc(strings.Split(path, "."), isNoKey) {
		n.Fail("%q is not a dotted path; write a.b or *.b, with no $. and with lists left out", path)
	}
	return path
}
