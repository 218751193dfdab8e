package action

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// This file recognises tools that only work something out from their arguments.

var (
	calculatorWords = words.SetOf(`calculate calculator calc compute math maths arithmetic`)
	// Words that a calculator's name may have besides.
	calculatorFiller = words.SetOf(`evaluate eval solve do simple basic tool expression`)
	operations       = words.SetOf(`add subtract multiply divide sum average mean median sqrt cbrt power pow modulo
		abs round floor ceil trunc exp sin cos tan asin acos atan sinh cosh tanh factorial gcd lcm`)
	operandWords = words.SetOf(`a b x y n num1 num2 first second number numbers base exponent`)

	convertingWords = words.SetOf(`convert converter conversion translate translator translation
		time timezone zone date unit units temperature length weight distance text`)
	convertingVerbs    = words.SetOf(`convert converter conversion translate translator translation`)
	convertedArguments = words.SetOf(`from to source target time timezone tz zone date datetime format value unit units
		temperature text language lang`)

	codingVerbs    = words.SetOf(`encode decode hash slugify`)
	codingWords    = words.SetOf(`encode decode hash slugify base64 base32 hex url html jwt md5 sha1 sha256 sha512 string text`)
	codedArguments = words.SetOf(`input text string value data encoding algorithm component`)

	mathName   = lazy.Regexp(`\b(?:math\.)?(?:sqrt|round|abs|min|max|sum|floor|ceil|sin|cos|tan|log|log10|ln|exp|pi)\b`)
	smallPower = lazy.Regexp(`(?:\*\*|\^) ?\d{1,3}\b`)
)

// onlyComputes reports whether the call is a sum, or encodes or converts a time, a measure or a text.
func (a *Action) onlyComputes(whole, own []string, arguments argumentNames) bool {
	switch {
	case len(own) == 0, actingVerbs.Any(whole[:max(0, len(whole)-len(own))]):
		return false
	case isCalculator(own):
		// Many calculators hand their text to an interpreter, so the text itself must be harmless.
		return !slices.ContainsFunc(arguments.possible, isActingOption) && a.everyText(func(_, text string) bool { return operations[text] || isArithmetic(text) })
	case operations[own[0]] && operandWords.All(own[1:]):
		return len(arguments.declared) > 0 && arguments.areWithin(operandWords) && a.everyText(func(_, text string) bool { return isArithmetic(text) })
	case codingVerbs.Any(own) && codingWords.All(own):
		return len(arguments.declared) > 0 && arguments.areWithin(codedArguments)
	}
	return convertingVerbs.Any(own) && convertingWords.All(own) && len(arguments.possible) > 0 && arguments.areWithin(convertedArguments)
}

// isCalculator reports whether a name says that the tool calculates, and not what.
func isCalculator(name []string) bool {
	saysMore := func(word string) bool { return !calculatorWords[word] && !calculatorFiller[word] }
	return !slices.ContainsFunc(name, saysMore) && (calculatorWords.Any(name) || slices.Contains(name, "expression"))
}

// isArithmetic reports whether text has only numbers, operators and common functions.
// It may have one small power, since a tower of them would keep an interpreter busy for ever.
func isArithmetic(text string) bool {
	if power := smallPower().FindStringIndex(text); power != nil {
		text = text[:power[0]] + " " + text[power[1]:]
	}
	text = mathName().ReplaceAllString(text, "0")
	return !strings.Contains(text, "**") && strings.Trim(text, "0123456789+-*/%()., ") == ""
}

// everyText reports whether all the call's strings, at any depth, are accepted with their keys.
func (a *Action) everyText(accept func(key, text string) bool) bool {
	return everyText(rawjson.NewReader(a.JSON), "", accept)
}

func everyText(r *rawjson.Reader, key string, accept func(key, text string) bool) bool {
	accepted := true
	switch r.Peek() {
	case '{':
		for name := range r.Object() {
			accepted = everyText(r, name.Text(), accept) && accepted
		}
	case '[':
		for range r.Array() {
			accepted = everyText(r, key, accept) && accepted
		}
	case '"':
		return accept(key, r.Value().Text())
	default:
		r.Value()
	}
	return accepted
}
