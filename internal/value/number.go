package value

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/rawjson"
)

// canonicalNumber returns the plain decimal spelling of a JSON number. It works
// on the digits, so that long ids keep all of theirs.
func canonicalNumber(s string) (string, bool) {
	if s == "" || len(s) > 64 || rawjson.NumberLen(s) != len(s) {
		return "", false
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
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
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
	commaGroups = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`)
	commaCents  = regexp.MustCompile(`^-?(\d+|\d{1,3}(\.\d{3})+),\d\d$`)
)

// findNumber returns where s holds the number key, in any spelling.
func findNumber(s, key string) (Span, bool) {
	for at := 0; at < len(s); at++ {
		if !isDigit(s[at]) && s[at] != "０"[0] {
			continue
		}
		spelling, n := numberAt(s[at:])
		if n == 0 {
			continue
		}
		found := Span{at, at + n}
		if at > 0 && s[at-1] == '-' {
			spelling, found.Start = "-"+spelling, at-1
		}
		if readNumber(spelling) == key && standsWhole(s, found) {
			return found, true
		}
		at += n - 1
	}
	return Span{}, false
}

// numberAt returns, in ASCII, the digits and separators that s starts with, and their length in s.
func numberAt(s string) (spelling string, n int) {
	var digits []byte
	kept := 0
	for i, r := range s {
		if '，' <= r && r <= '９' {
			r -= '０' - '0'
		}
		if '0' <= r && r <= '9' {
			_, size := utf8.DecodeRuneInString(s[i:])
			kept, n = len(digits)+1, i+size
		} else if r != '.' && r != ',' || len(digits) != kept || kept == 0 {
			break
		}
		digits = append(digits, byte(r))
	}
	return string(digits[:kept]), n
}

func readNumber(spelling string) string {
	switch {
	case !strings.Contains(spelling, ","):
	case commaGroups.MatchString(spelling):
		spelling = strings.ReplaceAll(spelling, ",", "")
	case commaCents.MatchString(spelling):
		spelling = strings.Replace(strings.ReplaceAll(spelling, ".", ""), ",", ".", 1)
	}
	key, _ := canonicalNumber(spelling)
	return key
}
