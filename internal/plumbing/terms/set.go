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
	follows := false
	for field := range strings.FieldsSeq(text) {
		isBankCode := follows && len(field) == 4 && field == strings.ToUpper(field)
		keep := isBankCode || namesSomething(field)
		if keep {
			kept.WriteString(field)
			kept.WriteByte(' ')
		} else if follows {
			kept.WriteString("; ") // Numbers on the two sides are not one.
		}
		follows = keep
	}
	return kept.String()
}

func namesSomething(field string) bool {
	for i, r := range field {
		switch fold(r) {
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '@':
			return true
		case '.', '/', '\\', '_', '-':
			if i+1 < len(field) {
				return true
			}
		}
	}
	return false
}
