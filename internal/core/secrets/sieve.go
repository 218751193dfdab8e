package secrets

import (
	"encoding/binary"
	"slices"
	"sync"
)

// A sieve finds the places in a text where one of some short marks may begin, so that the
// rest is not looked at closely. It passes every mark, in any letter case, and a few other places.
//
// For each of a mark's first four bytes, it has the groups of marks that allow each value there.
type sieve [4][256]uint64

// anyByte stands for any byte in a mark, and endOfWord for any that is no part of a word.
const (
	anyByte   = '?'
	endOfWord = '$'
)

// newSieve returns a sieve for marks. A mark's bytes after the fourth do not count.
func newSieve(marks []string) *sieve {
	s := new(sieve)
	for n, mark := range marks {
		for i, want := range []byte((mark + "????")[:len(s)]) {
			for c := range 256 {
				if want == anyByte || want == endOfWord && !word[c] || c == int(want) || letter[want] && c == int(want^0x20) {
					s[i][c] |= 1 << (n % 64)
				}
			}
		}
	}
	return s
}

// next returns the first place from i on where a mark may begin, or else the length of the text.
// Each of the last three places may be one.
func (s *sieve) next(text string, i int) int {
	for ; i+len(s) <= len(text); i++ {
		w := binary.LittleEndian.Uint32([]byte(text[i : i+len(s)]))
		if s[0][byte(w)]&s[1][byte(w>>8)]&s[2][byte(w>>16)]&s[3][byte(w>>24)] != 0 {
			return i
		}
	}
	return min(i, len(text))
}

// shapeStarts has the bytes at which [findShapes] can find a secret, or digits to skip.
var shapeStarts = sync.OnceValue(func() *sieve {
	marks := []string{"----", ".eyJ", ":", "=", "Bearer", "Basic"}
	for _, d := range digits {
		marks = append(marks, string(d))
	}
	for _, t := range tokens {
		marks = append(marks, t.prefixes...)
	}
	return newSieve(marks)
})

// leadMarks has a mark that begins inside each word that can introduce a credential:
// an option, a link's scheme, or a name that ends in a label.
var leadMarks = sync.OnceValue(func() *sieve {
	marks := []string{"-", "?://"}
	for _, label := range slices.Concat(passwordEndings, keyEndings, passwordWords, vagueWords) {
		marks = append(marks, label[max(0, len(label)-3):]+string(endOfWord))
	}
	return newSieve(marks)
})
