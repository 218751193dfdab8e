package rawjson

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// nextQuote returns the index of the first quote in doc from at on, or -1. Most
// strings are short, and eight bytes at a time find their end sooner than a call would.
func nextQuote(doc string, at int) int {
	const ones, short = 0x0101010101010101, 48
	for end := min(at+short, len(doc)-8); at < end; at += 8 {
		word := binary.LittleEndian.Uint64([]byte(doc[at:at+8])) ^ ones*'"'
		if zeros := (word - ones) &^ word & (ones << 7); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	if n := strings.IndexByte(doc[at:], '"'); n >= 0 {
		return at + n
	}
	return -1
}

func (r *Reader) skipString() {
	for at := r.at + 1; ; at++ {
		at = nextQuote(r.doc, at)
		if at < 0 {
			r.at = len(r.doc)
			r.expected("a closing quote")
			return
		}
		escapes := 0
		for r.doc[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			r.at = at + 1
			return
		}
	}
}

func (r *Reader) skipLiteral() {
	rest := r.doc[r.at:]
	n := 0
	switch {
	case strings.HasPrefix(rest, "null"), strings.HasPrefix(rest, "true"):
		n = 4
	case strings.HasPrefix(rest, "false"):
		n = 5
	default:
		n = NumberLen(rest)
	}
	if n == 0 {
		r.expected("a value")
	}
	r.at += n
}

// NumberLen returns the length of the JSON number that s starts with, or zero.
func NumberLen(s string) int {
	digits := func(i int) int {
		for i < len(s) && '0' <= s[i] && s[i] <= '9' {
			i++
		}
		return i
	}
	start := len(s) - len(strings.TrimPrefix(s, "-"))
	end := digits(start)
	if end == start {
		return 0
	}
	if s[start] == '0' {
		end = start + 1
	}
	if end < len(s) && s[end] == '.' && digits(end+1) > end+1 {
		end = digits(end + 1)
	}
	if end+1 < len(s) && s[end]|0x20 == 'e' {
		exponent := end + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if digits(exponent) > exponent {
			end = digits(exponent)
		}
	}
	return end
}
