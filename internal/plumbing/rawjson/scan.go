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

// marks returns a word that has its high bit set in just those bytes in which word has b.
func marks(word uint64, b byte) uint64 {
	differences := word ^ lowBits*uint64(b)
	return ^(differences&^highBits + (highBits - lowBits) | differences) & highBits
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

// skipEscapedQuotes passes over quotes that have a single backslash before them, for as long as they
// come close together, as in a string that holds JSON or code. It starts after a quote, and passes no other kind.
func skipEscapedQuotes(doc string, at int) int {
	var earlier uint64 // the backslashes of the word before
	for end := at + nearby; at < end && at+8 <= len(doc); at += 8 {
		word := wordAt(doc, at)
		quotes, backslashes := marks(word, '"'), marks(word, '\\')
		afterOne, afterTwo := backslashes<<8|earlier>>56, backslashes<<16|earlier>>48
		surelyEscaped := afterOne &^ afterTwo
		if others := quotes &^ surelyEscaped; others != 0 {
			return at + firstMark(others)
		}
		if quotes != 0 {
			end = at + nearby
		}
		earlier = backslashes
	}
	return at
}

// IndexLatinEscape returns the index of the first `\u00` in s, or -1. Only such an escape can spell an ASCII character.
func IndexLatinEscape(s string) int {
	at := strings.IndexByte(s, '\\')
	if at < 0 {
		return -1
	}
	rest := s[at:]
	for len(rest) > 32 && !hasBackslashU(rest[:17]) && !hasBackslashU(rest[16:33]) {
		rest = rest[32:]
	}
	if n := strings.Index(rest, `\u00`); n >= 0 {
		return len(s) - len(rest) + n
	}
	return -1
}

// hasBackslashU reports whether `\u` starts in the first 16 bytes of s, which has 17.
func hasBackslashU(s string) bool {
	first := (wordAt(s, 0) ^ lowBits*'\\') | (wordAt(s, 1) ^ lowBits*'u')
	second := (wordAt(s, 8) ^ lowBits*'\\') | (wordAt(s, 9) ^ lowBits*'u')
	return marks(first, 0)|marks(second, 0) != 0
}
