package value

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Clue is a substring that appears in every spelling of a value, apart from letter case, and that
// JSON does not need to escape. JSON text without the clue cannot hold the value, so it need not be decoded.
type Clue struct {
	text string // empty if the value has none
	rare int    // where its least common byte stands
}

// byFrequency has the bytes of a clue, from the most common in text to the least.
const byFrequency = "etaoinsrhldcum.fpgwyb0123456789v-k_xjqz@"

func isClueByte(c byte) bool { return isHostByte(c) || c == '@' }

// Clue returns v's clue. Numbers, dates, paths and links have none, since they have many spellings.
func (v Value) Clue() (clue Clue) {
	if v.Kind != Address && v.Kind != Text && v.Kind != Fragment {
		return clue
	}
	const reach, longest = 256, 32 // these lengths are enough to tell most texts apart
	key, start := v.Key[:min(len(v.Key), reach)], 0
	for end := range len(key) + 1 {
		if end < len(key) && isClueByte(key[end]) {
			continue
		}
		if end-start > len(clue.text) {
			clue.text = key[start:end]
		}
		start = end + 1
	}
	clue.text = lower(clue.text[:min(len(clue.text), longest)])
	rarest := -1
	for i := range len(clue.text) {
		if rank := strings.IndexByte(byFrequency, clue.text[i]); rank > rarest {
			clue.rare = i
			rarest = rank
		}
	}
	return clue
}

// IsEmpty reports whether the value has no clue, so that any text may hold it.
func (clue Clue) IsEmpty() bool { return clue.text == "" }

// StandsIn reports whether a text holds the clue, and at how many places it had to be compared.
// The inside of a JSON string that does not, at any depth of escaping, can hold
// the clue's value only if it [HidesClues].
func (clue Clue) StandsIn(s string) (found bool, tries int) {
	c := clue.text[clue.rare]
	found = clue.standsAt(c, s, &tries) || isLetter(c) && clue.standsAt(c&^0x20, s, &tries)
	return found, tries
}

// standsAt reports whether s holds the clue. For speed it first searches for c, the clue's rarest byte
// in one letter case.
func (clue Clue) standsAt(c byte, s string, tries *int) bool {
	for at, last := clue.rare, len(s)-len(clue.text)+clue.rare; at <= last; at++ {
		n := strings.IndexByte(s[at:last+1], c)
		if n < 0 {
			break
		}
		at += n
		*tries++
		if start := at - clue.rare; strings.EqualFold(s[start:start+len(clue.text)], clue.text) {
			return true
		}
	}
	return false
}

// HidesClues reports whether JSON text spells a byte of a clue, or a backslash, as \u00XX.
func HidesClues(s string) bool {
	for {
		at := strings.Index(s, `\u00`)
		if at < 0 || at+6 > len(s) {
			return false
		}
		if r, n := rawjson.EscapeAt(s[at:]); n > 1 && (isClueByte(byte(r)) || r == '\\') {
			return true
		}
		s = s[at+4:]
	}
}
