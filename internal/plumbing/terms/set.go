package terms

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A Set holds the hashes of some terms, in six bytes each. They are sorted, so they tell nothing of a text's order.
type Set []byte

const hashBytes = 6

// NewSet returns the set of some hashes, which it sorts.
func NewSet(hashes []uint64) (set Set) {
	slices.Sort(hashes)
	for _, h := range slices.Compact(hashes) {
		set = binary.BigEndian.AppendUint16(set, uint16(h>>32))
		set = binary.BigEndian.AppendUint32(set, uint32(h))
	}
	return set
}

// Hashes returns the set's members.
func (s Set) Hashes() (hashes []uint64) {
	for ; len(s) >= hashBytes; s = s[hashBytes:] {
		hashes = append(hashes, uint64(binary.BigEndian.Uint16(s))<<32|uint64(binary.BigEndian.Uint32(s[2:])))
	}
	return hashes
}

// WithoutProse returns a text without its plain words. What stays is each stretch between spaces that
// has a digit or an @, or has one of . / \ _ - inside it: addresses, links, paths, numbers and ids.
func WithoutProse(text string) string {
	var kept strings.Builder
	for {
		at := nextMark(text)
		if at < 0 {
			return kept.String()
		}
		start, end := at, at
		for start > 0 && text[start-1] > ' ' {
			start--
		}
		for end < len(text) && text[end] > ' ' {
			end++
		}
		// Short gaps stay, since they may be inside a number such as GB29 NWBK 6016.
		gap := text[:start]
		if len(gap) > len(" NWBK ") || gap != strings.ToUpper(gap) {
			gap = " ; "
		}
		kept.WriteString(gap)
		kept.WriteString(text[start:end])
		text = text[end:]
	}
}

// The bytes that show a stretch to be no plain word.
const (
	anywhere = 1 + iota
	inside
)

var marks = [256]byte{
	'0': anywhere, '1': anywhere, '2': anywhere, '3': anywhere, '4': anywhere, '5': anywhere, '6': anywhere, '7': anywhere,
	'8': anywhere, '9': anywhere, '@': anywhere, 0xEF: anywhere, // Full-width characters start with 0xEF.
	'.': inside, '/': inside, '\\': inside, '_': inside, '-': inside,
}

// nextMark reads bytes rather than words, because it runs on all the content of an allowed call.
func nextMark(text string) int {
	for i := range len(text) {
		if mark := marks[text[i]]; mark == anywhere || mark == inside && i+1 < len(text) && text[i+1] > ' ' {
			return i
		}
	}
	return -1
}
