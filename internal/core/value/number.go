package value

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// maxNumberLen is the length of the longest number; more digits are text.
const maxNumberLen = 64

// canonicalNumber returns the plain decimal spelling of a JSON number. It works
// on the digits, so that long ids keep all of theirs.
func canonicalNumber(s string) (string, bool) {
	if s == "" || len(s) > maxNumberLen || rawjson.NumberLen(s) != len(s) {
		return "", false
	}
	if isDigit(s[0]) && !strings.ContainsAny(s, ".eE") {
		return s, true
	}
	mantissa, exponent, scaled := strings.Cut(lower(s), "e")
	digits, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if scaled {
		const reach = 20
		shift, err := strconv.Atoi(exponent)
		if err != nil || shift < -reach || shift > reach {
			return "", false
		}
		zeros := strings.Repeat("0", reach)
		digits = zeros + whole + fraction + zeros
		point := reach + len(whole) + shift
		whole, fraction = digits[:point], digits[point:]
	}
	whole = strings.TrimLeft(whole, "0")
	if whole == "" {
		whole = "0"
	}
	fraction = strings.TrimRight(fraction, "0")
	if fraction != "" {
		whole += "." + fraction
	}
	if negative && whole != "0" {
		whole = "-" + whole
	}
	return whole, true
}

// Within reports whether v is a number from zero to limit.
func (v Value) Within(limit float64) bool {
	n, err := strconv.ParseFloat(v.Key, 64)
	return v.Kind == Number && err == nil && n >= 0 && n <= limit
}

var (
	commaGroups = lazy.Regexp(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`)
	commaCents  = lazy.Regexp(`^-?(\d+|\d{1,3}(\.\d{3})+),\d\d$`)
)

// findNumber returns where s holds the number key, in any spelling.
func findNumber(s, key string) (Span, bool) {
	for number, at := range numbers(s) {
		if number == key && standsWhole(s, at) {
			return at, true
		}
	}
	return Span{}, false
}

// wholeNumbers is like numbers, but skips those that are part of a longer word or number.
func wholeNumbers(s string) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		for number, at := range numbers(s) {
			if standsWhole(s, at) && !yield(number, at) {
				return
			}
		}
	}
}

// numbers yields the key of each number in s, and where it stands.
func numbers(s string) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		for at := 0; at < len(s); at++ {
			if !isDigit(s[at]) && s[at] != "０"[0] {
				continue
			}
			found := Span{at, at + numberLen(s[at:])}
			if found.End == at {
				continue
			}
			if at > 0 && s[at-1] == '-' {
				found.Start--
			}
			if !yield(readNumber(strings.Map(narrow, s[found.Start:found.End])), found) {
				return
			}
			at = found.End - 1
		}
	}
}

// narrow returns the ASCII form of a wide digit or separator.
func narrow(r rune) rune {
	if '，' <= r && r <= '９' {
		return r - ('０' - '0')
	}
	return r
}

// numberLen returns the length of the digits, with single separators between them, that s starts with.
func numberLen(s string) (n int) {
	for i, r := range s {
		if c := narrow(r); '0' <= c && c <= '9' {
			n = i + utf8.RuneLen(r)
		} else if c != '.' && c != ',' || i != n || n == 0 {
			break
		}
	}
	return n
}

func readNumber(spelling string) string {
	switch {
	case len(spelling) > 2*maxNumberLen, !strings.Contains(spelling, ","):
	case commaGroups().MatchString(spelling):
		spelling = strings.ReplaceAll(spelling, ",", "")
	case commaCents().MatchString(spelling):
		spelling = strings.Replace(strings.ReplaceAll(spelling, ".", ""), ",", ".", 1)
	}
	key, _ := canonicalNumber(spelling)
	return key
}
