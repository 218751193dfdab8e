package argfence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// OriginUntraced says that the verdict did not depend on a value's origin, and
// that the search for it was cut short: by [Decision.Trace], or by the limit on searching.
const OriginUntraced Origin = "untraced"

// A Traced is a value with the passage that it was found in, if any.
type Traced struct {
	Arg
	Passage *Passage `json:"passage,omitempty"`
}

// A Passage is a short excerpt of a source around a value, with secrets removed.
type Passage struct {
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

// Trace is [Decision.Args] for a record: it returns at most limit values, those
// that a rule objected to first, and how many there are in all. For an allowed
// call its cost does not grow with the conversation, since a value that no rule
// looked for is searched only in the latest messages.
func (d Decision) Trace(limit int) (traced []Traced, total int) {
	j := d.judged
	if j == nil {
		return nil, 0
	}
	all := slices.Concat(j.args, j.links)
	if total = len(all); total > limit {
		slices.SortStableFunc(all, func(a, b *argument) int { return a.interest() - b.interest() })
		all = all[:limit]
	}
	traced = slices.Grow(traced, len(all))
	for _, a := range all {
		if d.Verdict.Runs() {
			j.resolve(a, j.c.recent())
		}
		traced = append(traced, Traced{*j.describe(a), j.passage(a)})
	}
	return traced, total
}

func (a *argument) interest() int {
	switch {
	case a.objected:
		return 0
	case a.role == Destination:
		return 1
	}
	return 2
}

// recent returns the index from which the messages hold little text.
func (c *Conversation) recent() int {
	budget := 8 << 10
	for i := len(c.entries) - 1; i >= 0; i-- {
		if budget -= len(c.entries[i].Text) + 64; budget < 0 {
			return i + 1
		}
	}
	return 0
}

const (
	passageContext = 80   // bytes kept on each side
	secretReach    = 4096 // how far a secret that touches the passage may reach
)

func (j *judgement) passage(a *argument) *Passage {
	text, at := a.found.text, a.found.at
	if text == "" || j.c.hasUnknownSecrets() {
		return nil
	}
	from := max(0, at.Start-secretReach)
	text, at = text[from:min(len(text), at.End+secretReach)], value.Span{Start: at.Start - from, End: at.End - from}
	found := j.hiddenValues().Find(text)
	part := func(start, end int) string {
		var inside []secrets.Match
		for _, m := range found {
			if m.End > start && m.Start < end {
				inside = append(inside, secrets.Match{Start: max(m.Start, start) - start, End: min(m.End, end) - start})
			}
		}
		return strings.ToValidUTF8(secrets.Redact(text[start:end], inside), "")
	}
	before := part(cutNear(text, at.Start-passageContext, at.Start), at.Start)
	if at.End > at.Start+2*passageContext {
		return &Passage{before, part(at.Start, cutNear(text, at.Start+2*passageContext, at.Start)) + "…", ""}
	}
	return &Passage{before, part(at.Start, at.End), part(at.End, cutNear(text, at.End+passageContext, at.End))}
}

// cutNear moves a cut towards limit until it splits no word: whoever stores a
// passage could not recognise a part of a code or a key.
func cutNear(text string, at, limit int) int {
	at = min(max(at, 0), len(text))
	for at != limit && at > 0 && at < len(text) && isASCIIAlnum(rune(text[at-1])) && isASCIIAlnum(rune(text[at])) {
		at += cmp.Compare(limit, at)
	}
	return at
}
