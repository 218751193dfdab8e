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
func AsksToSend(text string, tool []string) bool { return asks(text, tool, sending) }

// AsksToChange is [AsksToSend] for any change, such as writing a file.
func AsksToChange(text string, tool []string) bool { return asks(text, tool, changing, sending) }

var (
	// After these a word is a noun, as in "my mail", or tells of the past, as in "what did she send".
	notAVerbAfter = setOf(`the my our your his her their its this that these those latest last recent new unread which what whose any each every
		el la los las mi mis su sus este esta le les mon ma mes ce cet cette der die das den meine meinen o os meu minha`)
	negations = setOf(`not never dont don t no nicht nie niemals ne não nunca without`)
	articles  = setOf(`a an new another`)
	oneself   = setOf(`me us`)
	speaking  = setOf(`tell answer remind inform`)
)

func asks(text string, tool []string, lists ...vocabulary) bool {
	var previous, candidate string
	negated := false
	for word := range proseWords(text) {
		// The word before is settled by this one: "tell me" and "a mail from" ask for no message.
		if candidate != "" && word != "from" && (!speaking[candidate] || !oneself[word]) {
			return true
		}
		candidate = ""
		if word == clauseEnd {
			previous, negated = "", false
			continue
		}
		listed := slices.ContainsFunc(lists, func(v vocabulary) bool { return v.has(word) })
		isVerb := listed || len(tool) > 0 && word == tool[0]
		isNewThing := articles[previous] && len(tool) > 1 && slices.Contains(tool[1:], word)
		if !negated && (isVerb && !notAVerbAfter[previous] || isNewThing) {
			candidate = word
		}
		// "Don't forget to send" and "if not then send" do ask.
		negated = negations[word] || negated && (word == "ever" || word == "or" || listed)
		previous = word
	}
	return candidate != ""
}

const clauseEnd = "."

// proseWords yields a text's words in lower case, and clauseEnd after each
// clause. The parts of an address or a path are no words: pay@acme.example asks for no payment.
func proseWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			token := text[:tokenLen(text)]
			text = text[len(token):]
			core := strings.TrimFunc(token, func(r rune) bool { return !isLetter(r) })
			if !strings.ContainsAny(core, `@./\_`) {
				for word := range strings.FieldsFuncSeq(strings.ToLower(core), func(r rune) bool { return !isLetter(r) }) {
					if !yield(word) {
						return
					}
				}
			} else if !yield("…") {
				return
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
