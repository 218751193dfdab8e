package value

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// Phone, account and card numbers are written in groups, which are no part of the number.

const (
	fewestDigits = 7  // of a phone number
	mostGrouped  = 64 // bytes, with the separators
	shortestIBAN = 15
)

var (
	groupedRun = lazy.Regexp(`(?i)\b[a-z]{2}\d\d[a-z\d]*(?:[ -](?:[a-z\d]{4}|[a-z]*\d[a-z\d]*)\b)*|\(?\+?\(?\d(?:(?:\)[ .-]?|[ .-]?\(|[ .-])?\d)*`)
	// wordsAfter matches words that follow an IBAN and only look like its last groups.
	wordsAfter = lazy.Regexp(`(?i)(?:[ -][a-z]{4})+$`)
	// notGrouped matches a date or a decimal, whose separators mean something.
	notGrouped = lazy.Regexp(`^\d{4}[.-]\d\d?[.-]\d\d?\b|^\d\d?[.-]\d\d?[.-]\d{4}\b|^[^+.][^.]*\.[^.]*$`)
	separator  = strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "")
)

// Ungrouped returns a phone, account or card number without its separators and in capitals.
// It returns nothing for any other text.
func Ungrouped(s string) string {
	if len(s) < fewestDigits || len(s) > mostGrouped || !isDigit(s[2]) && !isDigit(s[3]) && !isDigit(s[4]) && !isDigit(s[5]) {
		return ""
	}
	if groupedRun().FindString(s) != s || notGrouped().MatchString(s) || isIP(s) {
		return ""
	}
	if strings.Contains(s, "+") {
		s = strings.Replace(s, "(0)", "", 1) // This zero is dialled only inside the country.
	}
	key := strings.ToUpper(separator.Replace(s))
	if len(strings.TrimPrefix(key, "+")) < fewestDigits || isLetter(key[0]) && len(key) < shortestIBAN {
		return ""
	}
	return key
}

// GroupedIn returns the phone, account and card numbers that stand whole in a text, as they are written.
func GroupedIn(text string) (found []Span) {
	for _, match := range groupedRun().FindAllStringIndex(text, MaxList) {
		run := wordsAfter().ReplaceAllString(text[match[0]:match[1]], "")
		at := Span{match[0], match[0] + len(run)}
		if Ungrouped(run) != "" && standsWhole(text, at) {
			found = append(found, at)
		}
	}
	return found
}

// DiffersByCountry reports whether two ungrouped phone numbers are the same but for a country code
// that just one of them has. Nothing shows which country the other one is in.
func DiffersByCountry(a, b string) bool {
	if strings.HasPrefix(b, "+") {
		a, b = b, a
	}
	national := strings.TrimLeft(b, "0")
	code, sameEnd := strings.CutSuffix(a, national)
	return sameEnd && len(national) >= fewestDigits && strings.HasPrefix(code, "+") && len(code) <= len("+999")
}

// Identity is the same for all spellings of a value, even those that [Value.Key] tells apart.
// It errs towards a match, so use it only where a match is the safe answer.
func (v Value) Identity() string {
	if v.Kind == URL {
		return strings.TrimSuffix(strings.TrimPrefix(v.Key, "www."), "/")
	}
	if key := Ungrouped(v.Key); key != "" {
		const ending = 9 // digits, which a phone number keeps with or without its country
		return strings.TrimPrefix(key[max(0, len(key)-ending):], "+")
	}
	return v.Key
}
