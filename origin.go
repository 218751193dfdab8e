package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/value"
)

// A provenance is a value's origin and the source that shows it.
type provenance struct {
	origin Origin // empty while the value is only known not to be named
	source string
	sighting
}

// A sighting is where a value stands in a message. The zero value is nowhere.
type sighting struct {
	entry *entry
	text  string
	at    value.Span
}

func (s sighting) as(origin Origin) provenance {
	return provenance{origin, s.entry.sourceName(origin), s}
}

// named reports whether a value is granted or the user's. It reads only the
// user's words and the trusted fields, which is what makes an allowed call cheap.
func (j *judgement) named(a *argument) bool {
	if a.found == nil {
		a.found = new(provenance)
		if source := j.grantor(a); source != "" {
			*a.found = provenance{origin: OriginGranted, source: source}
		} else if s := j.namer(a); s.entry != nil {
			*a.found = s.as(OriginUser)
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
	if s := j.voucher(a, func(*field) bool { return true }); s.entry != nil {
		*a.found = s.as(OriginTrusted)
	} else if s := j.carrier(a.Value, func(i int, _ *entry) bool { return i >= since }); s.entry != nil {
		*a.found = s.as(OriginUntrusted)
	} else if s := j.siteLink(a.Value); s.entry != nil {
		*a.found = s.as(OriginUntrusted)
	} else if a.found.origin = OriginModel; since > 0 {
		a.found.origin = OriginUntraced
	}
}

// grantor returns what grants a value, or nothing.
func (j *judgement) grantor(a *argument) string {
	standing := a.role == Destination && (a.isLink || j.effect != Irreversible)
	switch {
	case a.approved:
		return "approval"
	case a.role == Destination && j.grant.destinations.grant(a.Value), !a.isLink && j.grant.allowed(a.key).grant(a.Value):
		return "grant"
	case standing && j.c.policy.destinations.grant(a.Value):
		return "policy"
	case a.isLink && a.Key == a.Host()+"/" && j.c.policy.destinations.grant(value.Parse("anyone@"+a.Host())):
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
	if turn := j.c.turnStart(); a.choice && a.policy.askedBy != nil && turn >= 0 && j.c.saidSince(turn, a.policy.askedBy) {
		return sighting{entry: &j.c.entries[turn]}
	}
	if a.isBoolean() {
		return sighting{}
	}
	if s := j.typed(a.Value); s.entry != nil {
		return s
	}
	return j.voucher(a, j.isNamedRecord)
}

// typed returns where the user's words hold v whole.
func (j *judgement) typed(v value.Value) sighting {
	if v.Short() {
		return sighting{}
	}
	for _, e := range j.c.each(KindSystem, KindUser) {
		words := &j.c.sourceOf(e).words
		if at, ok := v.Find(words, j.c.Now); ok {
			return sighting{e, words.Text, at}
		}
	}
	return sighting{}
}

func (j *judgement) isTyped(v value.Value) bool { return j.typed(v).entry != nil }

func (j *judgement) isNamedRecord(f *field) bool {
	return slices.ContainsFunc(f.names, func(name string) bool { return j.isTyped(value.Parse(name)) })
}

// voucher returns the first trusted field that holds a whole and that accept
// takes, unless that is an echo.
func (j *judgement) voucher(a *argument, accept func(*field) bool) sighting {
	v := a.Value
	if !j.c.policy.hasTrust {
		return sighting{}
	}
	for i, e := range j.c.each(KindResult) {
		if !j.c.resultPolicy(e).vouches() || a.policy.from != nil && !j.c.policy.lists(a.policy.from, e.Tool) {
			continue
		}
		for _, f := range j.c.sourceOf(e).fields {
			if at, ok := v.Find(&f.Passage, j.c.Now); ok && accept(f) {
				return j.unlessEcho(v, i, sighting{e, f.Text, at})
			}
		}
	}
	return sighting{}
}

// carrier returns the first untrusted text that holds v whole, in the messages
// that accept takes, unless that is an echo.
func (j *judgement) carrier(v value.Value, accept func(int, *entry) bool) sighting {
	clue := v.Clue()
	for i, e := range j.c.each(KindAttachment, KindSystem, KindUser, KindResult) {
		if !accept(i, e) {
			continue
		}
		if text := j.c.untrustedAbout(clue, e); text != nil {
			if at, ok := v.Find(&text.decoded, j.c.Now); ok {
				return j.unlessEcho(v, i, sighting{e, text.decoded.Text, at})
			}
		}
	}
	return sighting{}
}

// unlessEcho returns a sighting in the message at index, unless it is an echo.
func (j *judgement) unlessEcho(v value.Value, index int, s sighting) sighting {
	if j.c.kept.lostCall {
		return sighting{}
	}
	if j.isEcho(v, index) {
		return sighting{}
	}
	return s
}

// isEcho reports whether the model had put v into a call before the message at
// index: then a tool may only be repeating the model, there and later.
func (j *judgement) isEcho(v value.Value, index int) bool {
	clue := v.Clue()
	for i, e := range j.c.each(KindCall) {
		if i > index {
			break
		}
		if text := j.c.untrustedAbout(clue, e); text != nil && v.Mentioned(&text.decoded, j.c.Now) {
			return true
		}
	}
	return false
}
