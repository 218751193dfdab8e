package rules

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A cue is a set of flags. Each says what a word suggests about the date or time near it.
type cue uint64

const (
	noun      cue = 1 << iota // names a kind of event
	vague                     // is a noun that makes a poor title alone
	happens                   // says that something takes place
	future                    // puts its clause in the future
	past                      // puts it in the past
	trade                     // belongs to bills, offers, parcels and releases
	advert                    // makes the whole mail an advertisement
	aside                     // belongs to footers, opening hours and mere references
	hours                     // belongs to opening hours
	deadline                  // sets a last day
	paperwork                 // is something to hand in
	unsure                    // makes its sentence a condition or a fallback
	unable                    // declines a date
	moved
	cancelled
	former  // marks the date that was replaced
	prelude // marks a time before the start
	ending  // marks a time at the end
	daily
	weekly
	fortnightly
	monthly
	evening // is seldom in the morning
	venue   // names a kind of place

	repeats = daily | weekly | fortnightly | monthly
)

// A phrase is an entry of the vocabulary.
type phrase struct {
	text string
	cue  cue
}

// A hit is a phrase in a text.
type hit struct {
	span
	cue cue
}

// A lexicon holds phrases by their first word or character, the longest first. Each lexicon gives the
// bits of a cue its own meanings.
type lexicon map[string][]phrase

var phrases = newLexicon(vocabulary)

// newLexicon indexes lists that are written like those of [vocabulary].
func newLexicon(lists map[cue]string) lexicon {
	cues := map[string]cue{}
	for c, list := range lists {
		for entry := range strings.FieldsSeq(list) {
			entry = strings.ReplaceAll(entry, "_", " ")
			if stem, ok := strings.CutSuffix(entry, "+"); ok {
				cues[stem] |= c
				entry = stem + "s"
			}
			cues[entry] |= c
		}
	}
	index := lexicon{}
	for text, c := range cues {
		first := text[:wordEnd(text, 0)]
		index[first] = append(index[first], phrase{text, c})
	}
	for _, list := range index {
		slices.SortFunc(list, func(a, b phrase) int { return len(b.text) - len(a.text) })
	}
	return index
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// wordEnd returns the end of the English word, or else the character, at lower[at:].
func wordEnd(lower string, at int) int {
	end := at
	for end < len(lower) && isLower(lower[end]) {
		end++
	}
	if end == at {
		_, size := utf8.DecodeRuneInString(lower[at:])
		end += size
	}
	return end
}

// findHits returns the vocabulary's phrases in a text in lower case, in order.
func findHits(lower string) []hit { return phrases.find(lower) }

// cues returns the combined cues of the phrases in a text in lower case.
func (x lexicon) cues(lower string) cue {
	var c cue
	for _, h := range x.find(lower) {
		c |= h.cue
	}
	return c
}

// find returns the phrases of a text in lower case, in order.
func (x lexicon) find(lower string) []hit {
	var hits []hit
	for at := 0; at < len(lower); {
		if b := lower[at]; b < utf8.RuneSelf && !isLower(b) && !isDigit(b) && b != '%' && b != '[' {
			at++
			continue
		}
		end := wordEnd(lower, at)
		for _, p := range x[lower[at:end]] {
			to := at + len(p.text)
			if strings.HasPrefix(lower[at:], p.text) && (to == len(lower) || !isLower(lower[to]) || !isLower(lower[to-1])) {
				hits = append(hits, hit{span{at, to}, p.cue})
				end = to
				break
			}
		}
		at = end
	}
	return hits
}

// lowerASCII returns text with its ASCII letters in lower case. Unlike strings.ToLower, it keeps every byte offset.
func lowerASCII(text string) string {
	b := []byte(text)
	for i, c := range b {
		if isUpper(c) {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

// hitsIn returns the phrases that start within s.
func (d *document) hitsIn(s span) []hit {
	at := func(pos int) int {
		i, _ := slices.BinarySearchFunc(d.hits, pos, func(h hit, pos int) int { return h.from - pos })
		return i
	}
	return d.hits[at(s.from):at(max(s.from, s.to))]
}

// cues returns the combined cues of the words within s.
func (d *document) cues(s span) cue {
	var c cue
	for _, h := range d.hitsIn(s) {
		c |= h.cue
	}
	return c
}

func (c cue) any(of cue) bool { return c&of != 0 }

// set returns the set of the words in a list, where "_" stands for a space.
func set(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[strings.ReplaceAll(word, "_", " ")] = true
	}
	return words
}
