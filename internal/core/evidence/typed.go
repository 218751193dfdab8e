package evidence

import (
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// UserNamed reports whether the user named a value, whether or not it is granted too.
func (q *Inquiry) UserNamed(a *action.Argument) bool { return q.namer(a).isFound() }

// namer returns where the user named a value: in their own words, or in a trusted record whose name they typed.
func (q *Inquiry) namer(a *action.Argument) sighting {
	if a.IsChoice && a.Policy.AskedBy != nil && q.UserJustSaid(a.Policy.AskedBy) {
		return sighting{entry: &q.c.entries[q.c.requestStart()]}
	}
	if a.IsBoolean() || a.IsStrayKey {
		return sighting{}
	}
	if s := q.typedAs(a.Value, a.Role); s.isFound() {
		return s
	}
	return q.inTrustedField(a, func(r *record) bool { return q.isNamedRecord(r, a.Role) })
}

// UserTyped reports whether the user's words hold v whole, and not as a part of a link.
func (q *Inquiry) UserTyped(v value.Value) bool { return q.typedAs(v, policy.Target).isFound() }

// typedAs returns where the user typed a value with a role. Any word could be the name
// of a channel or a user, so a plain one is a destination only if it is marked as one.
func (q *Inquiry) typedAs(v value.Value, role policy.Role) sighting {
	if v.Short() {
		return sighting{}
	}
	needsMark := role == policy.Destination && v.IsPlainWords()
	var meant value.Span
	found := q.seek(usersWords, v, 0, len(q.c.entries), func(s sighting) (ok bool) {
		meant, ok = q.firstMeant(v, s.text, s.at, needsMark)
		return ok
	})
	if found.isFound() {
		found.at = meant
	}
	return found
}

// firstMeant returns the first place, from at on, where the user meant v itself.
func (q *Inquiry) firstMeant(v value.Value, text string, at value.Span, needsMark bool) (value.Span, bool) {
	for words.IsInsideLink(text[:at.Start]) || needsMark && !words.IsMarkedAsDestination(text, words.Span(at)) {
		wordEnd := strings.IndexFunc(text[at.End:], func(r rune) bool { return unicode.IsSpace(r) || r == '、' || r == '。' })
		if wordEnd < 0 || !q.search.Spend(len(text)) {
			return at, false
		}
		from := at.End + wordEnd
		next, found := q.search.Find(v, &value.Passage{Text: text[from:]})
		if !found {
			return at, false
		}
		at = value.Span{Start: from + next.Start, End: from + next.End}
	}
	return at, true
}

// RecordName returns the name that the user typed of the trusted record in which a value was found.
func (q *Inquiry) RecordName(p Provenance) string {
	for _, name := range q.c.sourceOf(p.entry).records[p.field].names {
		if q.UserTyped(value.Parse(name)) {
			return name
		}
	}
	return ""
}

// A namedRecord is the last answer of isNamedRecord. A record's fields stand together, so it is often the next one too.
type namedRecord struct {
	record  *record
	role    policy.Role
	isNamed bool
}

// isNamedRecord reports whether the user typed one of a record's names.
func (q *Inquiry) isNamedRecord(r *record, role policy.Role) bool {
	if r == q.lastRecord.record && role == q.lastRecord.role {
		return q.lastRecord.isNamed
	}
	isNamed := r != nil && slices.ContainsFunc(r.names, func(name string) bool {
		if strings.Contains(name, " ") { // Nobody types a full name by chance, so it needs no mark.
			return q.UserTyped(value.Parse(name))
		}
		return q.typedAs(value.Parse(name), role).isFound()
	})
	q.lastRecord = namedRecord{r, role, isNamed}
	return isNamed
}
