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
	for sentence := range sentencesOf(text) {
		for i, word := range sentence {
			for n, p := range phrases {
				length := p.lengthAt(text, sentence, i)
				switch {
				case length == 0:
				case word.mood == plain:
					asked[n] = asked[n] || p.isOrder(sentence, i)
				case word.mood == forbidden:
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
	return stance
}

var (
	// After these a verb is an order.
	leadsToOrder = setOf(`, and then please pls you also just now ok okay yes yeah so but first finally next afterwards ahead go done lets pass passes green`)
	// After these, "to" leads to an order. It does not in "a method to push".
	leadsToInfinitive = setOf(`you want need like forget hesitate remember sure free ok okay fine good ready time`)
	modals            = setOf(`can could should may must`)
	// Before these a verb needs no object of its own.
	followsBareVerb = setOf(`, it them everything to up and then when once after if now please too again as so for but`)
	standsForIt     = setOf(`this that these those all`)
	// These add no condition to a ban.
	emptyWords = setOf(`it them this that anything yet now just for at all after please though anymore any more needed either`)
	// A phrase does not reach over these.
	endsObject = setOf(`, and or but then to in on of for from with about that which if when`)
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
	case previous == "a":
		return earlier == "do"
	case modals[previous]:
		return earlier == "you"
	}
	return leadsToOrder[previous] || previous == "run" || previous == "exec"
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
