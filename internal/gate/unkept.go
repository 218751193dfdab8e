package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/terms"
)

// mostUnkept is how many terms a record keeps of what it leaves out, besides addresses and destinations.
const mostUnkept = 20_000

func isShortened(value string) bool {
	return len(value) > recordedValue && utf8.RuneCountInString(value) > recordedValue
}

// unkept returns the terms of what a call's record shortens or leaves out, so that a search still finds
// the call. They are taken after masking, since a hash would let anyone check a guess at a secret.
func unkept(d core.Decision, traced []core.Traced, total int) terms.Set {
	leavesOut := total > len(traced)
	if !leavesOut && !slices.ContainsFunc(traced, func(a core.Traced) bool { return isShortened(a.Value) }) {
		return nil
	}
	values := d.Values()
	eachList(values, func(list []core.Traced) {
		var texts []*string
		for i := range list {
			texts = append(texts, &list[i].Value)
		}
		maskJoined(" ", texts...)
	})
	var hashes []uint64
	others := map[uint64]bool{}
	for _, a := range values {
		if !leavesOut && len(a.Value) <= recordedValue {
			continue
		}
		text := approval.Hide(a.Value)
		if a.Role == core.Content && isShortened(text) {
			text = terms.WithoutProse(text)
		}
		terms.Each(text, func(term string) {
			switch hash := terms.Hash(term); {
			case others[hash]:
			case a.Role == core.Destination || strings.Contains(term, "@"):
				hashes = append(hashes, hash)
			case len(others) < mostUnkept:
				others[hash] = true
				hashes = append(hashes, hash)
			}
		})
	}
	return terms.NewSet(hashes)
}

// linkHost matches the part of a link that names its host.
var linkHost = lazy.Regexp(`://[^\s"/?#]+`)

// unkeptOfUnread returns the terms of the mail addresses and hosts in arguments that could not be read,
// since such a call runs under --observe. Nothing tells which of its other values are secret.
func unkeptOfUnread(arguments string) terms.Set {
	const mostCharacters = 1 << 18
	text := secrets.Mask(inert.Shorten(arguments, mostCharacters), nil)
	names := linkHost().FindAllString(strings.ReplaceAll(text, `\/`, "/"), -1)
	terms.Each(text, func(term string) {
		if strings.Contains(term, "@") {
			names = append(names, term)
		}
	})
	var hashes []uint64
	terms.Each(approval.Hide(strings.Join(names, " ")), func(term string) { hashes = append(hashes, terms.Hash(term)) })
	return terms.NewSet(hashes)
}

// opening returns the id that the conversation had before its first call, and that call's id. Both are
// empty unless its id has changed.
func (s *Scene) opening() (id, firstCall string) {
	at := slices.IndexFunc(s.messages, func(m core.Message) bool { return m.Kind == core.KindCall })
	if len(s.ids) < 2 || at < 0 {
		return "", ""
	}
	return s.ids[1], excerpt(s.messages[at].ID)
}
