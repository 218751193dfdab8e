package core

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/rules"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/core/words"
)

// A Traced is a value as the record keeps it.
type Traced struct {
	Arg
	From    string   `json:"from,omitempty"`    // the file, mail or page that its source read
	Passage *Passage `json:"passage,omitempty"` // that it was found in, if any
	Permit  *Permit  `json:"permit,omitempty"`  // if the call runs; without the path, value and words, which stand beside it
}

// A Passage is a short excerpt of a source around a value, with secrets removed.
type Passage struct {
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

func (p *Passage) text() string {
	if p == nil {
		return ""
	}
	return secrets.Mask(p.Before+p.Match+p.After, nil)
}

// Trace is [Decision.Args] for a record: it returns at most limit values, those
// that a rule objected to first, and how many there are in all. For an allowed
// call its cost does not grow with the conversation, since a value that no rule
// looked for is searched only in the latest messages.
func (d Decision) Trace(limit int) (traced []Traced, total int) {
	r := d.review
	if r == nil {
		return nil, 0
	}
	values := r.Action.Values
	if len(values) > limit {
		values = slices.Clone(values)
		slices.SortStableFunc(values, func(a, b *action.Argument) int { return rank(r, a) - rank(r, b) })
		values = values[:limit]
	}
	traced = slices.Grow(traced, len(values))
	for _, a := range values {
		var permit *Permit
		if d.hasPermits() {
			permit = new(r.PermitOf(a))
		}
		if d.Verdict.Runs() {
			r.RecentProvenance(a)
		}
		traced = append(traced, Traced{r.Describe(a), fromOf(r, a), passageOf(r, a), permit})
	}
	return traced, len(r.Action.Values)
}

// Values returns the path, role and text of each value, in order and without the certain secrets. It traces none.
func (d Decision) Values() []Traced {
	if d.review == nil {
		return nil
	}
	values := make([]Traced, len(d.review.Action.Values))
	for i, a := range d.review.Action.Values {
		values[i].Arg = Arg{Path: a.Path, Value: d.review.Shown(a), Role: a.Role}
		if a.IsDestination() {
			values[i].Role = Destination
		}
	}
	return values
}

// rank is lower for the values that matter more to a reader.
func rank(r *rules.Review, a *action.Argument) int {
	switch {
	case r.ObjectedTo(a):
		return 0
	case a.IsDestination():
		return 1
	}
	return 2
}

const (
	passageContext = 80   // bytes kept on each side
	secretReach    = 4096 // how far a secret that touches the passage may reach
	passageStep    = 1024
)

func passageOf(r *rules.Review, a *action.Argument) *Passage {
	text, at := r.Provenance(a).Passage()
	if text == "" || r.HasUnknownSecrets() {
		return nil
	}
	// The ends are rounded, so that neighbouring values have the same text around them, and it is searched once.
	from := max(0, at.Start-secretReach) / passageStep * passageStep
	text = text[from:min(len(text), (at.End+secretReach+passageStep)/passageStep*passageStep)]
	start, end := at.Start-from, at.End-from
	found := r.HiddenIn(text)
	before := maskedPart(text, found, cutNear(text, start-passageContext, start), start)
	if end > start+2*passageContext {
		return &Passage{before, maskedPart(text, found, start, cutNear(text, start+2*passageContext, start)) + "…", ""}
	}
	return &Passage{before, maskedPart(text, found, start, end), maskedPart(text, found, end, cutNear(text, end+passageContext, end))}
}

// maskedPart returns a part of a text, without any part of the secrets that were found in the whole.
func maskedPart(text string, found []secrets.Match, start, end int) string {
	var inside []secrets.Match
	for _, m := range found {
		if m.End > start && m.Start < end {
			inside = append(inside, secrets.Match{Start: max(m.Start, start) - start, End: min(m.End, end) - start})
		}
	}
	part := secrets.Redact(text[start:end], inside)
	if utf8.ValidString(part) { // This test is much quicker than the repair.
		return part
	}
	return strings.ToValidUTF8(part, "")
}

// cutNear moves a cut towards limit until it splits no word. Otherwise a part of a
// code or a key could be stored, and nothing would recognise it.
func cutNear(text string, at, limit int) int {
	at = min(max(at, 0), len(text))
	for at != limit && at > 0 && at < len(text) && words.IsASCIIAlnum(rune(text[at-1])) && words.IsASCIIAlnum(rune(text[at])) {
		at += cmp.Compare(limit, at)
	}
	return at
}
