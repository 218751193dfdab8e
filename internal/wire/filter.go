package wire

import "github.com/argfence/argfence/internal/plumbing/rawjson"

// A Filter rewrites the model's prose as it arrives.
type Filter interface {
	Write(piece string) string
	Flush() string
}

// Filter has all text from now on filtered, and what the model has written so far remembered.
func (r *Request) Filter(newFilter func(inJSON bool) Filter) {
	if r.Filters() {
		return
	}
	r.newFilter = newFilter
	for _, p := range r.prose {
		early := rawjson.Unescape(string(p.early))
		p.written.WriteString(early)
		p.passed.WriteString(early)
		// A filter that starts inside a JSON document would lose its place, so it takes that as plain text.
		p.noted = 0
		p.filter = newFilter(r.JSON && p.written.Len() == 0)
		p.early = nil
	}
}

// Filters reports whether text is filtered.
func (r *Request) Filters() bool { return r.newFilter != nil }

// NewFilter returns a filter for plain text. Call it only if text is filtered.
func (r *Request) NewFilter() Filter { return r.newFilter(false) }

// Thought returns a text of the model's reasoning. No framework parses reasoning, so it is neither held nor remembered.
func (r *Request) Thought(key string) *Prose {
	if r.thoughts[key] == nil {
		if r.thoughts == nil {
			r.thoughts = map[string]*Prose{}
		}
		r.thoughts[key] = &Prose{filter: r.NewFilter()}
	}
	return r.thoughts[key]
}

// Inert filters a whole text that no other text continues.
func (r *Request) Inert(text string) string {
	if !r.Filters() {
		return text
	}
	filter := r.NewFilter()
	return filter.Write(text) + filter.Flush()
}

// InertJSON is Inert for a JSON string. Any other value stays as it is.
func (r *Request) InertJSON(v rawjson.Value) rawjson.Value {
	if !r.Filters() || !v.IsString() {
		return v
	}
	text := v.Text()
	if clean := r.Inert(text); clean != text {
		return rawjson.Marshal(clean)
	}
	return v
}
