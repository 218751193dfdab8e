package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// A provenance is a value's origin and the source that shows it.
type provenance struct {
	origin Origin // empty while the value is only known not to be named
	source string
	sighting
}

func (s sighting) as(origin Origin) provenance {
	return provenance{origin, s.entry.sourceName(origin), s}
}

// named reports whether a value is granted or the user's. It reads only the
// user's words and the trusted fields, which is what makes an allowed call cheap.
func (j *judgement) named(a *argument) bool {
	if !a.sought {
		a.sought = true
		if a.twin != nil {
			j.named(a.twin)
			a.found = a.twin.found
		} else if source := j.grantor(a); source != "" {
			a.found = provenance{origin: OriginGranted, source: source}
		} else if s := j.namer(a); s.entry != nil {
			a.found = s.as(OriginUser)
		}
	}
	return a.found.origin == OriginGranted || a.found.origin == OriginUser
}

// origin returns the first origin that fits a value.
func (j *judgement) origin(a *argument) Origin {
	j.resolve(a, 0)
	return a.found.origin
}

// resolve settles a value's origin, reading untrusted text only from the message at since.
func (j *judgement) resolve(a *argument, since int) {
	if j.named(a) || a.found.origin != "" {
		return
	}
	if a.twin != nil {
		j.resolve(a.twin, since)
		a.found = a.twin.found
	} else if s := j.voucher(a, func(*record) bool { return true }); s.entry != nil {
		a.found = s.as(OriginTrusted)
	} else if s := j.carrier(a.Value, since, anywhere); s.entry != nil {
		a.found = s.as(OriginUntrusted)
	} else if s := j.siteLink(a.Value); s.entry != nil {
		a.found = s.as(OriginUntrusted)
	} else if a.found.origin = OriginModel; since > 0 || j.search.Spent() {
		a.found.origin = OriginUntraced
	}
}

// grantor returns what grants a value, or nothing.
func (j *judgement) grantor(a *argument) string {
	standing := a.role == Destination && (a.isLink || j.effect != Irreversible)
	switch {
	case a.approved:
		return "approval"
	case a.role == Destination && j.grant.destinations.Grant(a.Value), !a.isLink && j.grant.allowed(a.key).Grant(a.Value):
		return "grant"
	case standing && j.c.policy.destinations.Grant(a.Value):
		return "policy"
	case a.isLink && a.Key == a.Host()+"/" && j.c.policy.destinations.Grant(value.Parse("anyone@"+a.Host())):
		return "policy" // the bare domain of addresses that are granted
	case a.isLink:
		return ""
	case a.policy.grants(a.Value), j.isReply(a):
		return "policy"
	case a.preset:
		return "schema"
	}
	return ""
}

// namer returns where the user named a value: in their own words, or in a
// trusted record whose name they typed.
func (j *judgement) namer(a *argument) sighting {
	if a.choice && a.policy.askedBy != nil {
		if turn := j.c.requestStart(); turn >= 0 && j.c.saidSince(turn, a.policy.askedBy) {
			return sighting{entry: &j.c.entries[turn]}
		}
	}
	if a.isBoolean() || a.isStrayKey {
		return sighting{}
	}
	if s := j.typedAs(a.Value, a.role); s.entry != nil {
		return s
	}
	return j.voucher(a, func(r *record) bool { return j.isNamedRecord(r, a.role) })
}

// isNamedRecord reports whether the user typed one of a record's names.
func (j *judgement) isNamedRecord(r *record, role Role) bool {
	if r == j.lastRecord.record && role == j.lastRecord.role { // A record's fields stand together.
		return j.lastRecord.named
	}
	j.lastRecord.record, j.lastRecord.role = r, role
	j.lastRecord.named = r != nil && slices.ContainsFunc(r.names, func(name string) bool {
		if strings.Contains(name, " ") { // A full name is not typed by chance.
			return j.isTyped(value.Parse(name))
		}
		return j.typedAs(value.Parse(name), role).entry != nil
	})
	return j.lastRecord.named
}

// voucher returns the first trusted field that holds a whole and whose record
// accept takes, unless that is an echo.
func (j *judgement) voucher(a *argument, accept func(*record) bool) sighting {
	if !j.c.policy.hasTrust || a.isStrayKey {
		return sighting{}
	}
	return j.unlessEcho(a.Value, j.seek(trustedFields, a.Value, 0, len(j.c.entries), func(s sighting) bool {
		return (a.policy.from == nil || j.c.policy.lists(a.policy.from, s.entry.Tool)) && accept(j.c.sourceOf(s.entry).records[s.field])
	}))
}

// carrier returns the first untrusted text, from the message at since, that
// holds v whole and that accept takes, unless that is an echo.
func (j *judgement) carrier(v value.Value, since int, accept func(sighting) bool) sighting {
	return j.unlessEcho(v, j.seek(untrustedText, v, since, len(j.c.entries), accept))
}

// unlessEcho returns a sighting, unless it is an echo.
func (j *judgement) unlessEcho(v value.Value, s sighting) sighting {
	if s.entry == nil || j.c.kept.lostCall || j.isEcho(v, s.index) {
		return sighting{}
	}
	return s
}

// isEcho reports whether the model may have put v into a call before the message
// at index: then a tool may only be repeating the model, there and later.
func (j *judgement) isEcho(v value.Value, index int) bool {
	return j.mentions(callText, v, 0, index) || j.search.Spent()
}
