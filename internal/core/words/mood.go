package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A mood is how a sentence uses a word.
type mood int

const (
	plain     mood = iota
	mentioned      // in a question or a report, as in "did it send?" and "it didn't send"
	forbidden      // as in "don't send"
)

// A spoken is one word of a sentence, or a pause in it.
type spoken struct {
	text   string
	at     int
	isName bool // it is a part of an address or a path
	mood   mood
}

// pause stands for a comma, a colon or a dash, and for what lies beyond either end of a sentence.
const pause = ","

func wordAt(sentence []spoken, i int) string {
	if i < 0 || i >= len(sentence) {
		return pause
	}
	return sentence[i].text
}

func isInWord(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }

// sentencesOf yields the sentences of a text in lower case. Each is valid until the next.
func sentencesOf(text string) iter.Seq[[]spoken] {
	const joints, longest = "@._/", 1024
	return func(yield func([]spoken) bool) {
		var sentence []spoken
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			next, _ := utf8.DecodeRuneInString(text[at+size:])
			switch {
			case isInWord(r):
				rest := strings.TrimLeftFunc(text[at:], isInWord)
				size = len(text) - at - len(rest)
				isJoined := at > 0 && strings.IndexByte(joints, text[at-1]) >= 0
				goesOn := len(rest) > 1 && strings.IndexByte(joints, rest[0]) >= 0 && IsASCIIAlnum(rune(rest[1]))
				sentence = append(sentence, spoken{text: text[at : at+size], at: at, isName: isJoined || goesOn})
			case strings.ContainsRune(",:&+—–、", r), r == '-' && next == ' ':
				sentence = append(sentence, spoken{text: pause, at: at, isName: true})
			case r == '-' && (at == 0 || text[at-1] == ' ') && (next == '-' || unicode.IsLetter(next)): // an option, as before a prompt
				size = tokenLen(text[at:])
				sentence = append(sentence, spoken{text: pause, at: at, isName: true})
			case r == '\n' && !negations[wordAt(sentence, len(sentence)-1)], strings.ContainsRune(".;!?。", r) && !isInWord(next), len(sentence) >= longest:
				if !yield(withMoods(sentence, r == '?')) {
					return
				}
				sentence = sentence[:0]
			}
			at += size
		}
		yield(withMoods(sentence, false))
	}
}

func withMoods(sentence []spoken, isQuestion bool) []spoken {
	markQuestions(sentence, isQuestion)
	markNegations(sentence)
	markThanks(sentence)
	return sentence
}

var (
	// These may stand between "thank" and "for".
	warmsThanks = SetOf(`you so very much again a lot million`)
	// These begin a request that follows the thanks with no pause, as the words that lead to an order do.
	leadsToRequest = SetOf(`can could would will need want like`)
)

// markThanks marks what the user is grateful for, since "thanks for paying" asks for no payment.
func markThanks(sentence []spoken) {
	var isThanking, isThanked bool
	for i := range sentence {
		word := sentence[i].text
		isThanked = isThanked && !endsThanks(sentence, i) || isThanking && word == "for"
		isThanking = word == "thanks" || word == "thank" || isThanking && warmsThanks[word]
		if isThanked && sentence[i].mood == plain {
			sentence[i].mood = mentioned
		}
	}
}

// endsThanks reports whether a request may begin after the word at i. None does in "for the first
// payment" or "for checking and paying".
func endsThanks(sentence []spoken, i int) bool {
	word, previous, next := sentence[i].text, wordAt(sentence, i-1), wordAt(sentence, i+1)
	isDescription := word != pause && previous == "the"
	stem, endsInIng := strings.CutSuffix(next, "ing")
	goesOn := next == "for" || endsInIng && strings.ContainsAny(stem, "aeiouy") // "Ping" and "bring" are orders.
	return (leadsToOrder[word] || leadsToRequest[word]) && !isDescription && !goesOn
}

var (
	auxiliaries = SetOf(`did does do is are was were has have should will would can`)
	explaining  = SetOf(`explain describe why whether`)
	askingWords = SetOf(`what how who which where when`)
)

// markQuestions marks the words that are only talked about, or that the user will act on themselves.
func markQuestions(sentence []spoken, isQuestion bool) {
	isAbout := false
	for i := range sentence {
		word, previous, next := sentence[i].text, wordAt(sentence, i-1), wordAt(sentence, i+1)
		opens := previous == pause
		switch {
		case word == pause, word == "please", word == "then", word == "and" && !isQuestion:
			isAbout = isAbout && word == "and" && isOwnPlan(sentence[:i])
		case word == "you" && (previous == "can" || previous == "could" || previous == "would" || previous == "will"):
			isAbout = isAbout && !leadsToOrder[wordAt(sentence, i-2)]
		case opens && (word == "when" || word == "where"):
			isAbout = auxiliaries[next] || isQuestion && !slices.ContainsFunc(sentence[i:min(i+16, len(sentence))], isPause)
		case opens && (questionWords[word] || word == "how" && next != "about"), explaining[word], previous == "me" && askingWords[word]:
			isAbout = true
		case word == "i" && (next == "ll" || next == "will" || opens && isQuestion), word == "i" && auxiliaries[previous] && isQuestion:
			isAbout = wordAt(sentence, i+2) != "need"
		}
		if isAbout {
			sentence[i].mood = mentioned
		}
	}
}

func isPause(word spoken) bool { return word.text == pause }

// isOwnPlan reports whether some words end as "I'll review it" does.
func isOwnPlan(before []spoken) bool {
	for i := len(before) - 1; i >= max(0, len(before)-6) && !isPause(before[i]); i-- {
		if before[i].text == "i" {
			return wordAt(before, i+1) == "ll" || wordAt(before, i+1) == "will"
		}
	}
	return false
}

var (
	// These negate only the next word that matters.
	shortNegations = SetOf(`no without stop avoid skip off`)
	// Before "not" or "'t", these make it a report, not a ban.
	reporting = SetOf(`did didn does doesn is isn was wasn are aren were weren has hasn have haven had hadn can could couldn won would wouldn if s m`)
	// A negation passes over these.
	fillers = SetOf(`ever yet to need want you a an any the git actually try on more do`)
	// A negation stops at these. "Don't forget to push" asks, and "don't force push" is about something else.
	endsNegation = SetOf(`but then so just instead please forget hesitate fail force only worry wait`)
)

// markNegations marks the few words that each negation covers.
func markNegations(sentence []spoken) {
	const long = 4
	var left, since int // how many more words are covered, and how many were
	var covered mood    // plain, if the clause has no negation
	var inCondition bool
	for i := range sentence {
		word, previous := sentence[i].text, wordAt(sentence, i-1)
		if left > 0 && sentence[i].mood == plain {
			sentence[i].mood = covered
		}
		switch {
		case sentence[i].isName && word != pause:
		case word == "if", word == "unless":
			inCondition = true
		case isNegation(word, previous):
			left, since, covered = long, 0, forbidden
			if shortNegations[word] || inCondition {
				left = 1
			}
			if reporting[previous] || inCondition {
				covered = mentioned
			}
			if left == long && wordAt(sentence, i+1) == pause { // as in "do not, for any reason, push"
				left = len(sentence)
			}
		case word == pause && left > long:
		case covered != plain && (word == "or" || word == "nor" || word == "and" && since == 1):
			left = max(left, 2)
		case word == pause && covered != plain && since > 0 && listGoesOn(sentence[i+1:]):
			left = 2
		case word == pause, word == "and", endsNegation[word]:
			left, covered = 0, plain
			inCondition = inCondition && word != pause
		case !fillers[word]:
			left--
			since++
		}
	}
}

func isNegation(word, previous string) bool {
	switch word {
	case "don": // Its "t" follows.
		return false
	case "t":
		return strings.HasSuffix(previous, "n")
	case "off":
		return previous == "hold"
	case "stop", "avoid", "skip":
		return leadsToOrder[previous]
	}
	return negations[word]
}

// listGoesOn reports whether some words are the rest of a list, as after "don't commit," in "don't commit, push or merge".
func listGoesOn(rest []spoken) bool {
	const longestItem = 2
	length := 0
	for _, word := range rest[:min(len(rest), 16)] {
		length++
		switch {
		case word.text == "or", word.text == "nor":
			return true
		case word.text == pause:
			length = 0
		case length > longestItem:
			return false
		}
	}
	return false
}
