package terms

import (
	"slices"
	"strings"
)

// A Query is a value to look for. A text carries it if it has any of these phrases.
type Query []Phrase

// A Phrase is one term, or several words that follow each other.
type Phrase []string

// Parse reads a value as a person would paste it. It returns nil if the value has no letter or digit.
func Parse(value string) Query {
	all := readings(strings.TrimSpace(value))
	text := all[0]
	if !strings.Contains(text, `\`) { // In a Windows path, \n is no escape.
		text = all[len(all)-1]
	}
	if rest, ok := strings.CutPrefix(text, "mailto:"); ok {
		text, _, _ = strings.Cut(rest, "?")
	}
	_, rest, isLink := strings.Cut(text, "://")
	if isLink {
		text = rest
	}
	words := split(text)
	if len(words) == 0 {
		return nil
	}
	bare := text[words[0].start:words[len(words)-1].end]
	var addresses Query
	isHost := false
	eachName(text, words, func(name string) {
		isHost = isHost || name == bare
		mailbox, _, isAddress := strings.Cut(name, "@")
		if isAddress && strings.Contains(strings.ReplaceAll(text, mailbox+"+", ""), mailbox) { // A +tag that was asked for counts.
			addresses = append(addresses, Phrase{name})
		}
	})
	if addresses != nil && !isLink {
		return addresses
	}
	phrase := wordsOf(text)
	query := Query{phrase}
	if isHost {
		query = Query{{bare}}
	}
	eachNumber(text, words, func(number string) {
		if !isHost && number == strings.Join(phrase, "") {
			query = append(query, Phrase{number})
		}
	})
	return query
}

func wordsOf(text string) (phrase Phrase) {
	for _, w := range split(text) {
		phrase = append(phrase, w.in(text))
	}
	return phrase
}

// In reports whether a text carries the value.
func (q Query) In(text string) bool {
	return slices.ContainsFunc(q, func(p Phrase) bool { return p.in(text) })
}

func (p Phrase) in(text string) (found bool) {
	if len(p) == 1 {
		Each(text, func(term string) { found = found || term == p[0] })
		return found
	}
	spaced := func(words Phrase) string { return " " + strings.Join(words, " ") + " " }
	return slices.ContainsFunc(readings(text), func(reading string) bool { return strings.Contains(spaced(wordsOf(reading)), spaced(p)) })
}

// InSet reports whether a set has every term of some phrase. A set knows nothing of their order.
func (q Query) InSet(set Set) bool {
	hashes := set.Hashes()
	lacks := func(term string) bool { return !slices.Contains(hashes, Hash(term)) }
	return slices.ContainsFunc(q, func(p Phrase) bool { return !slices.ContainsFunc(p, lacks) })
}
