package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/value"
)

// A provenance is a value's origin and the source that shows it.
type provenance struct {
	origin Origin // empty while the value is only known not to be named
	source string
}

// named reports whether a value is granted or the user's. It reads only the
// user's words and the trusted fields, which is what makes an allowed call cheap.
func (j *judgement) named(a *argument) bool {
	if a.found == nil {
		a.found = new(provenance)
		if source := j.grantor(a); source != "" {
			*a.found = provenance{OriginGranted, source}
		} else if e := j.namer(a); e != nil {
			*a.found = provenance{OriginUser, e.sourceName(OriginUser)}
		}
	}
	return a.found.origin == OriginGranted || a.found.origin == OriginUser
}

// origin returns the first origin that fits a value.
func (j *judgement) origin(a *argument) Origin {
	if j.named(a) || a.found.origin != "" {
		return a.found.origin
	}
	if e := j.voucher(a.Value, func(*field) bool { return true }); e != nil {
		*a.found = provenance{OriginTrusted, e.sourceName(OriginTrusted)}
	} else if e := j.carrier(a.Value, func(int, *entry) bool { return true }); e != nil {
		*a.found = provenance{OriginUntrusted, e.sourceName(OriginUntrusted)}
	} else {
		a.found.origin = OriginModel
	}
	return a.found.origin
}

// grantor returns what grants a value, or nothing.
func (j *judgement) grantor(a *argument) string {
	standing := a.role == Destination && (a.isLink || j.effect != Irreversible)
	switch {
	case a.role == Destination && j.grant.destinations.grant(a.Value), !a.isLink && j.grant.allowed(a.key).grant(a.Value):
		return "grant"
	case standing && j.c.policy.destinations.grant(a.Value):
		return "policy"
	case a.isLink && a.Key == a.Host()+"/" && j.c.policy.destinations.grant(value.Parse("anyone@"+a.Host())):
		return "policy" // the bare domain of addresses that are granted
	case a.isLink:
		return ""
	case a.policy.allow.grant(a.Value), a.policy.max != nil && a.Within(*a.policy.max):
		return "policy"
	case a.preset:
		return "schema"
	}
	return ""
}

// namer returns the message by which the user named a value: their own words,
// or a trusted record whose name they typed.
func (j *judgement) namer(a *argument) *entry {
	if a.isBoolean() {
		return nil
	}
	if e := j.typed(a.Value); e != nil {
		return e
	}
	return j.voucher(a.Value, j.isNamedRecord)
}

// typed returns the message in which the user's words hold v whole.
func (j *judgement) typed(v value.Value) *entry {
	if v.Short() {
		return nil
	}
	for _, e := range j.c.each(KindSystem, KindUser) {
		if _, ok := v.Find(&j.c.sourceOf(e).words, j.c.Now); ok {
			return e
		}
	}
	return nil
}

func (j *judgement) isNamedRecord(f *field) bool {
	return slices.ContainsFunc(f.names, func(name string) bool { return j.typed(value.Parse(name)) != nil })
}

// voucher returns the first result that holds v whole in a trusted field which
// accept takes, unless that is an echo.
func (j *judgement) voucher(v value.Value, accept func(*field) bool) *entry {
	for i, e := range j.c.each(KindResult) {
		if !j.c.resultPolicy(e).vouches() {
			continue
		}
		for _, f := range j.c.sourceOf(e).fields {
			if _, ok := v.Find(&f.Passage, j.c.Now); ok && accept(f) {
				return j.unlessEcho(v, i)
			}
		}
	}
	return nil
}

// carrier returns the first message, of those that accept takes, whose untrusted
// text holds v whole, unless that is an echo.
func (j *judgement) carrier(v value.Value, accept func(int, *entry) bool) *entry {
	for i, e := range j.c.each(KindAttachment, KindSystem, KindUser, KindResult) {
		if text := j.c.untrustedAbout(v, e); text != nil {
			if _, ok := v.Find(&text.decoded, j.c.Now); ok && accept(i, e) {
				return j.unlessEcho(v, i)
			}
		}
	}
	return nil
}

// unlessEcho returns the message at index, unless the model had put v into a
// call before it: then a tool may only be repeating the model, here and later.
func (j *judgement) unlessEcho(v value.Value, index int) *entry {
	for i, e := range j.c.each(KindCall) {
		if i > index {
			break
		}
		if v.Mentioned(&j.c.sourceOf(e).untrusted.decoded, j.c.Now) {
			return nil
		}
	}
	return &j.c.entries[index]
}
