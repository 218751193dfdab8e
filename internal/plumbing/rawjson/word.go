package rawjson

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// The functions in this file look at eight bytes at a time. The standard library's searches are
// faster over a long distance, but cost more than that for each stop, and JSON has a stop every few bytes.

// nearby is the distance up to which eight bytes at a time are faster than a call to the library.
const nearby = 48

const (
	lowBits  = 0x0101010101010101
	highBits = lowBits << 7
)

func wordAt(s string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(s[at : at+8])) }

// marks returns a word that has its high bit set in the first byte in which word has b. Later bytes may be marked wrongly.
func marks(word uint64, b byte) uint64 {
	differences := word ^ lowBits*uint64(b)
	return (differences - lowBits) &^ differences & highBits
}

func firstMark(marked uint64) int { return bits.TrailingZeros64(marked) / 8 }

// nextQuote returns the index of the first quote in doc from at on, or -1.
func nextQuote(doc string, at int) int {
	for end := min(at+nearby, len(doc)-8); at < end; at += 8 {
		if quotes := marks(wordAt(doc, at), '"'); quotes != 0 {
			return at + firstMark(quotes)
		}
	}
	if n := strings.IndexByte(doc[at:], '"'); n >= 0 {
		return at + n
	}
	return -1
}

// nextStop returns the offset of the first quote, backslash or control character from at on, or else the length of doc.
func nextStop(doc string, at int) int {
	for ; at+8 <= len(doc); at += 8 {
		word := wordAt(doc, at)
		// This is [marks] for all three at once.
		stops := ((word ^ lowBits*'"' - lowBits) | (word ^ lowBits*'\\' - lowBits) | (word - lowBits*' ')) &^ word & highBits
		if stops != 0 {
			return at + firstMark(stops)
		}
	}
	for at < len(doc) && doc[at] >= ' ' && doc[at] != '"' && doc[at] != '\\' {
		at++
	}
	return at
}
