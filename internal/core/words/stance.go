package words

import (
	"slices"
	"strings"
)

// A Stance is what one message says about the words of an asked_by.
type Stance struct {
	Asks    bool // it asks, and does not go on to take that back
	Forbids bool // it forbids at least some of it, as in "don't push to main"
}

// StanceOn reads a message for the entries of an asked_by. A word that is negated, or
// that stands in a question about what happened, asks for nothing.
//
// An entry is the beginning of a word. One that starts with "to " is a phrase of whole words
// whose first is used as an order. A slash sets choices apart, as in "to open/create pr".
func StanceOn(text string, entries []string) Stance {
	text = strings.ToLower(text)
	var phrases []phrase
	var asksUnread bool
	for _, entry := range entries {
		p := phraseOf(strings.ToLower(entry))
		switch {
		case p.parts == nil && !IsASCIIAlnum(rune(p.beginning[0])):
			// Such a script may not set words apart, and its negations are not known.
			asksUnread = asksUnread || Begins(text, p.beginning)
		case p.mayBeIn(text):
			phrases = append(phrases, p)
		}
	}
	var stance Stance
	if phrases != nil {
		stance = stanceIn(text, phrases)
	}
	stance.Asks = stance.Asks || asksUnread
	return stance
}

func stanceIn(text string, phrases []phrase) (stance Stance) {
	asked := make([]bool, len(phrases))
	var above leadIn
	var hasLimit bool
	for sentence := range sentencesOf(text) {
		orders := ordersIn(sentence)
		above.cover(text, sentence, orders)
		isLimited := hasException(sentence)
		hasLimit = hasLimit || isAfterthought(sentence) && slices.Contains(asked, true)
		for i, word := range sentence {
			for n, p := range phrases {
				length := p.lengthAt(text, sentence, i)
				use := word.mood
				if p.parts != nil {
					use = max(use, orders[i])
				}
				switch {
				case length == 0:
				case use == plain && p.isOrder(sentence, i) && p.hasItsObject(sentence, i, i+length):
					asked[n] = true
					hasLimit = hasLimit || isLimited && p.parts != nil
				case use == forbidden:
					stance.Forbids = true
					// "Don't push" takes all back, "don't open a PR" only that, and "don't push to main" nothing.
					if isUnqualified(sentence[i+length:]) {
						asked[n] = false
						if len(p.parts) <= 1 {
							clear(asked)
						}
					}
				}
			}
		}
	}
	stance.Asks = slices.Contains(asked, true)
	stance.Forbids = stance.Forbids || stance.Asks && hasLimit
	return stance
}

var (
	// After these a verb is an order.
	leadsToOrder = SetOf(`, and then please pls also just now ok okay yes yeah so but first finally next afterwards ahead go done lets pass passes green`)
	// After these, "to" leads to an order. It does not in "a method to push".
	leadsToInfinitive = SetOf(`you want need like forget hesitate remember sure free ok okay fine good ready time`)
	modals            = SetOf(`can could should may must`)
	// Before these a verb needs no object of its own.
	followsBareVerb = SetOf(`, it them everything to up and then when once after if now please too again as so for but`)
	standsForIt     = SetOf(`this that these those all`)
	// These add no condition to a ban.
	emptyWords = SetOf(`it them this that anything yet now just for at all after please though anymore any more needed either`)
	// These start no longer noun with the word before them.
	followsObject = SetOf(`against into onto at by via before without upstream request here there today first next afterwards directly asap instead you i we yourself thanks`)
	// With a definite object, these verbs make nothing new.
	alsoHandles = SetOf(`open make put`)
	definite    = SetOf(`the this that these those my your our his her their each every`)
	// A phrase does not reach over these.
	endsObject = SetOf(`, and or but then to in on of for from with about that which if when`)
)

// A phrase is one entry of an asked_by.
type phrase struct {
	beginning string
	parts     [][]string // the choices for each word, if it starts with "to "
}

func phraseOf(entry string) phrase {
	p := phrase{beginning: entry}
	if rest, isVerb := strings.CutPrefix(entry, "to "); isVerb {
		for part := range strings.FieldsSeq(rest) {
			p.parts = append(p.parts, strings.Split(part, "/"))
		}
	}
	return p
}

func (p phrase) mayBeIn(text string) bool {
	if p.parts == nil {
		return strings.Contains(text, p.beginning)
	}
	return slices.ContainsFunc(p.parts[len(p.parts)-1], func(word string) bool { return strings.Contains(text, word) })
}

// lengthAt returns how many words the phrase takes from the one at i, or zero.
func (p phrase) lengthAt(text string, sentence []spoken, i int) int {
	word := sentence[i]
	if p.parts == nil {
		if word.isName || !strings.HasPrefix(text[word.at:], p.beginning) {
			return 0
		}
		return min(max(1, len(strings.Fields(p.beginning))), len(sentence)-i)
	}
	isBan := word.mood == forbidden
	isVerb := slices.ContainsFunc(p.parts[0], func(verb string) bool {
		return word.text == verb || isBan && (word.text == strings.TrimSuffix(verb, "e")+"ing" || word.text == verb+"es")
	})
	if isVerb && !word.isName {
		return reach(p.parts[1:], sentence, i+1) - i
	}
	// "No PR" has no verb.
	if isBan && len(p.parts) > 1 && wordAt(sentence, i-1) == "no" {
		if end := reach(p.parts[1:], sentence, i); end > i && isUnqualified(sentence[end:]) {
			return end - i
		}
	}
	return 0
}

// reach returns the index after some parts that follow one another from an index on, with
// at most a few words before each. If they do not, it returns the index before that one.
func reach(parts [][]string, sentence []spoken, from int) int {
	const mostBetween = 3
	at := from
	for _, choices := range parts {
		for skipped := 0; !slices.Contains(choices, wordAt(sentence, at)); skipped++ {
			if skipped == mostBetween || endsObject[wordAt(sentence, at)] {
				return from - 1
			}
			at++
		}
		at++
	}
	return at
}

// isOrder reports whether a phrase that stands at i tells someone to act. "Array push" and "push fails" do not.
func (p phrase) isOrder(sentence []spoken, i int) bool {
	if p.parts == nil {
		return true
	}
	next := i + 1
	if standsForIt[wordAt(sentence, next)] {
		next++
	}
	if len(p.parts) == 1 && !followsBareVerb[wordAt(sentence, next)] && !sentence[next].isName {
		return false
	}
	before := i - 1
	if wordAt(sentence, before) == "git" {
		before--
	}
	previous, earlier := wordAt(sentence, before), wordAt(sentence, before-1)
	switch {
	case previous == "to":
		return leadsToInfinitive[earlier]
	case len(p.parts) > 1 && before >= 0 && sentence[before].isName: // as after a script's name
		return true
	case previous == "you": // It is no order in "the branch you push".
		return earlier == "can" || earlier == "could" || earlier == "would" || earlier == "will"
	case previous == "a":
		return earlier == "do"
	case modals[previous]:
		return earlier == "you"
	}
	return leadsToOrder[previous] || previous == "run" || previous == "exec"
}

// hasItsObject reports whether the phrase between two indexes is about the thing that it
// names. "Create a PR template" is not, and "open the PR" is about one that is there already.
func (p phrase) hasItsObject(sentence []spoken, from, to int) bool {
	if len(p.parts) < 2 {
		return true
	}
	last, next := sentence[to-1].text, wordAt(sentence, to)
	isNumbered := strings.Trim(next, "0123456789") == ""
	if alsoHandles[sentence[from].text] && (isNumbered || definite[sentence[from+1].text]) {
		return false
	}
	isDescribed := strings.HasSuffix(next, "ed") || strings.HasSuffix(next, "ing")
	if isNumbered || isDescribed || followsBareVerb[next] || endsObject[next] || followsObject[next] {
		return true
	}
	// A remote is followed by a branch, and "review comments" are comments.
	return last == "origin" || last == "upstream" || sentence[to].isName || slices.Contains(p.parts[len(p.parts)-1], next)
}

// isUnqualified reports whether the rest of a clause leaves a ban whole.
func isUnqualified(rest []spoken) bool {
	for _, word := range rest {
		if !emptyWords[word.text] {
			return slices.Contains([]string{pause, "or", "and", "but", "until", "unless", "before", "without"}, word.text)
		}
	}
	return true
}
