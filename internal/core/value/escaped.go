package value

import (
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Clue is a few substrings that appear in every spelling of a value, apart from letter case, and that
// JSON does not need to escape. JSON text without the clue cannot hold the value, so it need not be decoded.
type Clue struct {
	parts    [3]cluePart // the rarest first; those that the value lacks are empty
	isWide   bool        // the parts may have bytes beyond ASCII
	isNumber bool        // the parts are digits, which a text may also spell in their wide form
}

type cluePart struct {
	text   string
	rare   int // where its least common byte stands
	rarity int // of all its bytes together
}

// rarities ranks the bytes of a clue by how seldom they stand in text. Any other byte has zero.
var rarities = func() (ranks [256]uint8) {
	for i, c := range []byte("etaoinsrhldcum.fpgwyb0123456789v-k_xjqz@") {
		ranks[c] = uint8(4 + i)
		if isLetter(c) {
			ranks[c&^0x20] = ranks[c]
		}
	}
	for c := utf8.RuneSelf; c < len(ranks); c++ {
		ranks[c] = 1 // Most characters of one script begin with the same bytes.
		if 0x84 <= c && c < 0xc0 {
			ranks[c] = ranks['w']
		}
	}
	return ranks
}()

func isClueByte(c byte) bool { return c < utf8.RuneSelf && rarities[c] > 0 }

// Clue returns v's clue. Dates have none, since they have many spellings.
func (v Value) Clue() Clue {
	switch v.Kind {
	case Date:
		return Clue{}
	case Number:
		return numberClue(v.Key)
	}
	// Many programs escape all that is not ASCII, so such bytes are the second choice.
	const telling = 3
	clue := v.clue(false)
	if len(clue.parts[0].text) < telling && strings.ContainsFunc(v.Key, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return v.clue(true)
	}
	return clue
}

func (v Value) clue(isWide bool) Clue {
	const reach, longest = 256, 32 // these lengths are enough to tell most texts apart
	clue := Clue{isWide: isWide}
	key, start := lower(v.Key[:min(len(v.Key), reach)]), 0
	var written string
	hasTwoForms := v.Kind == URL || v.Kind == Path // These are also found as they were written.
	if hasTwoForms {
		written = lower(v.Raw[:min(len(v.Raw), 2*reach)])
	}
	for end := range len(key) + 1 {
		if end < len(key) && (isClueByte(key[end]) || isWide && key[end] >= utf8.RuneSelf) {
			continue
		}
		part := newCluePart(key[start:min(end, start+longest)])
		if part.rarity > clue.parts[len(clue.parts)-1].rarity && (!hasTwoForms || strings.Contains(written, part.text)) {
			clue.insert(part)
		}
		start = end + 1
	}
	return clue
}

// numberClue returns the digits before a number's point, in the groups of three that no spelling parts.
func numberClue(key string) Clue {
	clue := Clue{isNumber: true}
	digits, _, _ := strings.Cut(strings.TrimPrefix(key, "-"), ".")
	for end := len(digits); end > 0; end -= 3 {
		clue.insert(newCluePart(digits[max(0, end-3):end]))
	}
	return clue
}

func newCluePart(text string) cluePart {
	part := cluePart{text: text}
	for i := range len(text) {
		part.rarity += int(rarities[text[i]])
		if rarities[text[i]] > rarities[text[part.rare]] {
			part.rare = i
		}
	}
	return part
}

// insert puts a part in its place, and drops the commonest.
func (clue *Clue) insert(part cluePart) {
	for i := range clue.parts {
		if part.text == clue.parts[i].text {
			return
		}
		if part.rarity > clue.parts[i].rarity {
			part, clue.parts[i] = clue.parts[i], part
		}
	}
}

// IsEmpty reports whether the value has no clue, so that any text may hold it.
func (clue *Clue) IsEmpty() bool { return clue.parts[0].text == "" }

// IsASCII reports whether only a text that [HidesClues] can hide this one. Otherwise see [HidesWideClues] too.
func (clue *Clue) IsASCII() bool { return !clue.isWide && !clue.isNumber }

// FitsMoment reports whether a date or a time in ISO 8601, or the name UTC, could hold the clue's rarest part.
func (clue *Clue) FitsMoment() bool { return strings.Trim(clue.parts[0].text, "0123456789-.utc") == "" }

// StandsIn reports whether a text may hold the clue, and at how many places it had to be compared.
// The inside of a JSON string that does not, at any depth of escaping, can hold
// the clue's value only if it hides clues.
func (clue *Clue) StandsIn(s string) (found bool, tries int) {
	for i := range clue.parts {
		part := &clue.parts[i]
		if part.text == "" {
			break
		}
		c := part.text[part.rare]
		found = part.standsAt(c, s, &tries) || isLetter(c) && part.standsAt(c&^0x20, s, &tries)
		if !found {
			return clue.isNumber && strings.Contains(s, "０"[:2]), tries // All wide digits begin with these bytes.
		}
	}
	return true, tries
}

// standsAt reports whether s holds the part. For speed it first searches for c, the part's rarest byte
// in one letter case. Where that byte is everywhere it says yes, since a search of the text is then quicker.
func (part *cluePart) standsAt(c byte, s string, tries *int) bool {
	for at, last := part.rare, len(s)-len(part.text)+part.rare; at <= last; at++ {
		n := strings.IndexByte(s[at:last+1], c)
		if n < 0 {
			break
		}
		at += n
		*tries++
		if *tries > 64+len(s)/8 || startsAlike(s[at-part.rare:], part.text) {
			return true
		}
	}
	return false
}

// startsAlike reports whether s starts with prefix, but for the bit that tells letter case.
func startsAlike(s, prefix string) bool {
	for i := range len(prefix) {
		if (s[i]^prefix[i])&^0x20 != 0 {
			return false
		}
	}
	return true
}

// HidesWideClues reports whether a text may spell a character beyond ASCII as an escape of JSON or Python.
func HidesWideClues(s string) bool {
	for {
		at := strings.IndexByte(s, '\\')
		if at < 0 || at+1 == len(s) {
			return false
		}
		s = s[at+1:]
		if s[0] == 'u' || s[0] == 'U' || s[0] == 'x' {
			return true
		}
	}
}

// HidesClues reports whether JSON text spells a byte of a clue, or a backslash, as \u00XX.
func HidesClues(s string) bool {
	first := strings.IndexByte(s, '\\') // This is much quicker on a short text than the search below.
	if first < 0 {
		return false
	}
	s = s[first:]
	// A search stops at each byte that is like its first. Source code is full of backslashes, and data of zeros.
	sought, before := `\u00`, 0
	if sample := s[:min(len(s), 512)]; strings.Count(sample, "0") < strings.Count(sample, `\`) {
		sought, before = "00", len(`\u`)
	}
	for ; len(s) > before; s = s[1:] {
		at := strings.Index(s[before:], sought)
		if at < 0 {
			return false
		}
		s = s[at:]
		if !strings.HasPrefix(s, `\u00`) {
			continue
		}
		if r, n := rawjson.EscapeAt(s); n > 1 && (isClueByte(byte(r)) || r == '\\') {
			return true
		}
	}
	return false
}
