package secrets

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// issuers lists ranges of a card number's first four digits, with the lengths in use.
var issuers = []struct {
	low, high string
	lengths   []int
}{
	{"4000", "4999", []int{16, 19}}, // Visa
	{"5100", "5599", []int{16}},     // Mastercard
	{"2221", "2720", []int{16}},     // Mastercard
	{"3400", "3499", []int{15}},     // American Express
	{"3700", "3799", []int{15}},     // American Express
	{"3000", "3059", []int{14, 16}}, // Diners Club
	{"3600", "3699", []int{14, 16}}, // Diners Club
	{"3800", "3999", []int{14, 16}}, // Diners Club
	{"3528", "3589", []int{16}},     // JCB
	{"6011", "6011", []int{16, 19}}, // Discover
	{"6440", "6599", []int{16, 19}}, // Discover
	{"6200", "6299", []int{16, 19}}, // UnionPay
}

var (
	joiner   = byteset.Of(".-")
	groupGap = byteset.Of(" -+") // a query writes a space as a plus
)

// cardAt reads the number that starts at i. If it is not a card number, the match
// has no kind, and covers the digits that the caller can skip.
func cardAt(text string, i int) Match {
	end := digit.End(text, i)
	if end-i == 2 && upper.At(text, i-1) && upper.At(text, i-2) && startsWord(text, i-2) {
		return span(i, ibanEnd(text, end), "")
	}
	if !startsWord(text, i) || joiner.At(text, i-1) && digit.At(text, i-2) || strings.HasSuffix(text[:i], "+") && end-i < 16 {
		return span(i, end, "")
	}
	longer := end // with a last group of three, which may also be a security code
	if end-i == 4 && groupGap.At(text, end) {
		for separator := text[end : end+1]; strings.HasPrefix(text[end:], separator); end = longer {
			longer = digit.End(text, end+1)
			if n := longer - end - 1; n < 4 || n > 6 {
				break
			}
		}
	}
	for _, e := range [...]int{longer, end} {
		continues := alnum.At(text, e) || joiner.At(text, e) && digit.At(text, e+1)
		if !continues && digit.At(text, e-1) && isCard(text[i:e]) {
			return span(i, e, "card number")
		}
	}
	return span(i, end, "")
}

// ibanEnd skips the groups of four that follow an IBAN's check digits.
func ibanEnd(text string, i int) int {
	for strings.HasPrefix(text[i:], " ") && upperDigit.End(text, i+1) == i+5 {
		i += 5
	}
	return i
}

// isCard checks the issuer, the length and the Luhn sum of s.
func isCard(s string) bool {
	const shortest = 14
	if len(s) < shortest {
		return false
	}
	n, sum := 0, 0
	for i := len(s) - 1; i >= 0; i-- {
		if digit[s[i]] {
			d := int(s[i]-'0') << (n % 2)
			n, sum = n+1, sum+d/10+d%10
		}
	}
	for _, r := range issuers {
		if sum%10 == 0 && slices.Contains(r.lengths, n) && r.low <= s[:4] && s[:4] <= r.high {
			return true
		}
	}
	return false
}
