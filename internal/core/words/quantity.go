package words

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A short number stands in almost any text, so it is typed only where the words around it say what it is.

var (
	currencyBefore = lazy.Regexp(`(?i)(?:\p{Sc}|\b(?:usd|eur|gbp|jpy|chf|cad|aud|inr)) ?$`)
	currencyAfter  = lazy.Regexp(`(?i)^(?:\p{Sc}| \p{Sc}(?:\D|$)| ?(?:(?:usd|eur|gbp|jpy|chf|cad|aud|inr|dollars?|bucks|euros?|pounds?|yen|francs?|reais|pesos?)\b|円|元|ドル|・?원|・?บาท))`)
	payingBefore   = lazy.Regexp(`(?i)\b(?:pay|refund|transfer|charge|amount(?: of|:)?) $`)
	payingAfter    = lazy.Regexp(`(?i)^(?: (?:to|on|for)\b|[.,!]?$|[.,!]\s)`)
	scaledAfter    = lazy.Regexp(`(?i)^ ?(?:(?:k|m|bn|hundred|thousand|million|billion|cents?|percent)\b|[%万千百億])`)
	countBefore    = lazy.Regexp(`(?i)\b(?:buy|order|add|ship|book|reserve|sell|quantity(?: of| to|:)?|qty:?) $`)
	countAfter     = lazy.Regexp(`(?i)^ ?(?:(?:units?|pieces?|pcs|items?|copies|shares?|seats?|tickets?)\b|[個枚本冊件个]|・?개)`)
	// After these words "order 12" names an order, and counts nothing.
	notCountedAfter = lazy.Regexp(`(?i)^(?:[^ ]|$| (?:is|was|has|and|for|from|to|in|on|please)\b)`)

	priceWords = SetOf(`amount price cost total sum fee tip`)
	countWords = SetOf(`quantity qty count units shares seats copies`)
)

// QuantityMark returns a test of whether a number in a text is given as what an argument's name asks
// for: a price or a count. It returns nil for any other argument.
func QuantityMark(argument string) func(text string, at Span) bool {
	name := OfName(argument)
	switch {
	case len(name) == 0:
		return nil
	case priceWords[name[len(name)-1]]:
		return isPrice
	case countWords[name[len(name)-1]]:
		return isCount
	}
	return nil
}

func around(text string, at Span) (before, after string) {
	const reach = 24
	return text[max(0, at.Start-reach):at.Start], text[at.End:min(len(text), at.End+reach)]
}

func isPrice(text string, at Span) bool {
	before, after := around(text, at)
	isPaid := payingBefore().MatchString(before) && payingAfter().MatchString(after)
	return (isPaid || currencyBefore().MatchString(before) || currencyAfter().MatchString(after)) && !scaledAfter().MatchString(after)
}

func isCount(text string, at Span) bool {
	before, after := around(text, at)
	mayBeAnID := strings.HasSuffix(strings.ToLower(before), "order ") && notCountedAfter().MatchString(after)
	isCounted := countAfter().MatchString(after) || countBefore().MatchString(before) && !mayBeAnID
	return isCounted && !scaledAfter().MatchString(after) && !isPrice(text, at)
}
