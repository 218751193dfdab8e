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
	if s := q.respelled(a); s.isFound() {
		return s
	}
	return q.inTrustedField(a, func(r recordName) bool { return q.isNamedRecord(r, a.Role) })
}

// UserTyped reports whether the user's words hold v whole, and not as a part of a link.
func (q *Inquiry) UserTyped(v value.Value) bool { return q.typedAs(v, policy.Target).isFound() }

// typedAs returns where the user typed a value with a role. Any word could be the name
// of a channel or a user, so a plain one is a destination only if it is marked as one.
func (q *Inquiry) typedAs(v value.Value, role policy.Role) sighting {
	if v.Short() {
		return sighting{}
	}
	if role == policy.Destination && v.IsPlainWords() {
		return q.typedWhere(v, words.IsMarkedAsDestination)
	}
	return q.typedWhere(v, nil)
}

// A mark reports whether the words around a value show that the user meant it.
type mark func(text string, at words.Span) bool

// typedWhere returns where the user typed a value, with a mark if one is given.
func (q *Inquiry) typedWhere(v value.Value, isMarked mark) sighting {
	var meant value.Span
	found := q.seek(usersWords, v, 0, len(q.c.entries), func(s sighting) (ok bool) {
		meant, ok = q.firstMeant(v, s.text, s.at, isMarked)
		return ok
	})
	if found.isFound() {
		found.at = meant
	}
	return found
}

// firstMeant returns the first place, from at on, where the user meant v itself.
func (q *Inquiry) firstMeant(v value.Value, text string, at value.Span, isMarked mark) (value.Span, bool) {
	// A fragment need not stand whole, so its mark alone decides.
	for v.Kind != value.Fragment && words.IsInsideLink(text[:at.Start]) || isMarked != nil && !isMarked(text, words.Span(at)) {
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
	for _, name := range p.record.texts() {
		if q.UserTyped(value.Parse(name)) {
			return name
		}
	}
	return ""
}

// A namedRecord is the last answer of isNamedRecord. A record's fields stand together, so it is often the next one too.
type namedRecord struct {
	record  recordName
	role    policy.Role
	isNamed bool
}

// isNamedRecord reports whether the user typed one of a record's names.
func (q *Inquiry) isNamedRecord(r recordName, role policy.Role) bool {
	if r == q.lastRecord.record && role == q.lastRecord.role {
		return q.lastRecord.isNamed
	}
	isNamed := r != "" && slices.ContainsFunc(r.texts(), func(name string) bool {
		if strings.Contains(name, " ") { // Nobody types a full name by chance, so it needs no mark.
			return q.UserTyped(value.Parse(name))
		}
		return q.typedAs(value.Parse(name), role).isFound()
	})
	q.lastRecord = namedRecord{r, role, isNamed}
	return isNamed
}

// IsInUnnamedRecord reports whether a trusted value is an id from a pack's list of names, and the user
// did not type its name. A pack lists such ids only so that typed names can be looked up.
func (q *Inquiry) IsInUnnamedRecord(a *action.Argument) bool {
	found := q.Provenance(a)
	if found.Origin != Trusted || q.c.tool(found.entry.Tool).Pack == "" {
		return false
	}
	return q.c.resultPolicy(found.entry).NamedBy != ""
}

// IsInAnySource reports whether untrusted text has a name in any form, even inside a word.
func (q *Inquiry) IsInAnySource(name string) bool {
	return q.mentions(untrustedText, value.Part(name), 0, len(q.c.entries)) || q.GaveUp()
}
