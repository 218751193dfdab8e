package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AsksToSend reports whether the user's words ask for anything to be sent. Tool
// is the words of a tool's name: its verb counts too, and so does "an issue" for create_issue.
func AsksToSend(text string, tool []string) bool { return asks(text, tool, sending()) }

// AsksToChange is [AsksToSend] for any change, such as writing a file.
func AsksToChange(text string, tool []string) bool { return asks(text, tool, changing(), sending()) }

var (
	// After these a word is a noun, as in "my mail", or tells of the past, as in "what did she send".
	notAVerbAfter = SetOf(`s the my our your his her their its this that these those latest last recent new unread which what whose any each every
		el la los las mi mis su sus este esta le les mon ma mes ce cet cette der die das den meine meinen o os meu minha`)
	negations = SetOf(`not never dont don t no nicht nie niemals ne não nunca without`)
	articles  = SetOf(`a an new another`)
	oneself   = SetOf(`me us moi nous mir uns nos`)
	// A clause that opens so asks about what happened.
	questionWords = SetOf(`did does why is are was were has what who when which where whether`)
	stillAsks     = SetOf(`and then please to you`)
	// Before "you", these ask about the past, as in "did you send it?".
	pastHelpers = SetOf(`did didn have haven were`)
	speaking    = SetOf(`tell answer remind inform dis dites sag sage sagen diga`)
)

var leadsToSomeone = SetOf(`to him her them everyone up out back in on along`)

func asks(text string, tool []string, lists ...vocabulary) bool {
	var previous, candidate string
	var negated, isWeak, afterWeak, inQuestion, isPast bool
	for written := range proseWords(text) {
		word := strings.ToLower(written)
		if candidate != "" && confirms(candidate, isWeak, written) {
			return true
		}
		if afterWeak && previous == "to" && isSomeone(written) { // as in "pass the news on to Dana"
			return true
		}
		candidate = ""
		if word == clauseEnd {
			previous, negated, afterWeak, isPast = "", false, false, false
			continue
		}
		if previous == "" {
			inQuestion = questionWords[word]
		}
		listed := slices.ContainsFunc(lists, func(v vocabulary) bool { return v.has(word) })
		isVerb := listed || len(tool) > 0 && word == tool[0]
		isNewThing := articles[previous] && len(tool) > 1 && slices.Contains(tool[1:], word)
		isWeak = !isVerb && !isNewThing && sending().weak[word]
		isAbout := inQuestion && !stillAsks[previous] || isPast && previous == "you"
		if !negated && !isAbout && ((isVerb || isWeak) && !notAVerbAfter[previous] || isNewThing) {
			candidate, afterWeak = word, afterWeak || isWeak
		}
		// A negation covers "don't send or forward", but not "don't forget to send".
		negated = negations[word] || negated && (word == "ever" || word == "or" || listed)
		isPast = pastHelpers[word] || isPast && (word == "t" || word == "you") // The t is the end of "didn't".
		previous = word
	}
	return candidate != "" && !isWeak
}

// confirms reports whether a listed word is a request, given the word after it.
// "Tell me" and "a mail from" ask for no message.
func confirms(listed string, isWeak bool, next string) bool {
	word := strings.ToLower(next)
	if isWeak {
		return leadsToSomeone[word] || isSomeone(next)
	}
	return word != "from" && (!speaking[listed] || !oneself[word])
}

func isSomeone(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return word == address || unicode.IsUpper(first) && word != "I" && word != "You"
}

// What proseWords yields beside words.
const (
	clauseEnd = "."
	address   = "@"
	otherName = "/"
)

// proseWords yields a text's words, and clauseEnd after each
// clause. The parts of an address or a path are no words: pay@acme.example asks for no payment.
func proseWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			token := text[:tokenLen(text)]
			text = text[len(token):]
			core := strings.TrimFunc(token, func(r rune) bool { return !isLetter(r) })
			switch {
			case strings.Contains(token, "@"):
				isPossessive := strings.HasSuffix(core, "'s") || strings.HasSuffix(core, "’s")
				if !yield(address) || isPossessive && !yield("s") {
					return
				}
			case strings.ContainsAny(core, `./\_`):
				if !yield(otherName) {
					return
				}
			default:
				for word := range strings.FieldsFuncSeq(core, func(r rune) bool { return !isLetter(r) }) {
					if !yield(word) {
						return
					}
				}
			}
			if strings.ContainsAny(token[len(token)-1:], ".,;:!?\n") && !yield(clauseEnd) {
				return
			}
		}
	}
}

// tokenLen returns the length of the space that text starts with, or else of the
// run up to the next space or to where a script without spaces begins or ends.
func tokenLen(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(first) {
		return size
	}
	n := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || isUnspaced(r) != isUnspaced(first) })
	if n < 0 {
		return len(text)
	}
	return n
}
