package rawjson

import "strings"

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
