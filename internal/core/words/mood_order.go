package words

import (
	"slices"
	"strings"
)

// A frame is what the earlier words of a sentence make of a verb. Unlike a word's own
// mood it reaches over "and" and commas, as in "I'll review, commit and push".
type frame struct {
	mood        mood
	endsAtPause bool
}

var (
	subordinators = SetOf(`if when whenever unless until because whether`)
	timeWords     = SetOf(`before after once while time`)
	otherSubjects = SetOf(`i we he she they someone somebody people`)
	subjectModals = SetOf(`will would can could should may might must shall ll`)
	banWords      = SetOf(`cannot nobody neither nor avoid refrain forbidden prohibited banned disallowed`)
	contrastWords = SetOf(`except rather instead anywhere outside`)
	consentWords  = SetOf(`ask approval approve approves approved confirm confirms confirmation permission consent`)
	// After "to", these start a purpose and name no place: "a script to build and push", but "switch to main and push".
	stepVerbs = SetOf(`add amend build bump commit create lint merge rebase review run sign squash stage tag test update`)
	// These end a condition that has no comma, as in "if the tests pass push".
	endsCondition = SetOf(`then done pass passes green`)
)

// ordersIn returns the mood that its frame gives each word of a sentence.
func ordersIn(sentence []spoken) []mood {
	moods := make([]mood, len(sentence))
	needsConsent := waitsForConsent(sentence)
	var current frame
	for i := range sentence {
		moods[i] = current.mood
		if wordAt(sentence, i-1) == "force" { // "Don't force push" is about something else.
			moods[i] = mentioned
		}
		if needsConsent {
			moods[i] = forbidden
		}
		current = current.after(sentence, i)
	}
	return moods
}

// after returns the frame of the words that follow the one at i.
func (f frame) after(sentence []spoken, i int) frame {
	word, previous, next := sentence[i].text, wordAt(sentence, i-1), wordAt(sentence, i+1)
	isCondition := f.mood == mentioned && f.endsAtPause
	switch {
	case word == pause && f.endsAtPause:
		return frame{}
	case sentence[i].isName:
	case word == "but", previous == pause && (word == "so" || word == "just" || word == "please" || word == "instead"):
		return frame{}
	case f.mood == forbidden:
	case isCondition && endsCondition[word] && next != "and" && previous != "and":
		return frame{}
	case isCondition:
	case negates(sentence, i):
		// "It doesn't build, fix it" reports, and "you are not allowed" bans.
		isReport := reporting[previous] && !slices.ContainsFunc(sentence[max(0, i-3):i], isYou)
		if isReport || word == "no" && previous != pause && previous != "under" {
			return frame{mood: mentioned, endsAtPause: true}
		}
		return frame{mood: forbidden}
	case subordinators[word], timeWords[word] && (next == "you" || otherSubjects[next]):
		return frame{mood: mentioned, endsAtPause: f.mood == plain}
	case word == "you" && (next == "to" || subjectModals[previous] || subjectModals[next]):
		return frame{}
	case otherSubjects[word]:
		// A bare verb cannot continue "I fixed it,".
		return frame{mood: mentioned, endsAtPause: strings.HasSuffix(next, "ed") && next != "need" || next == "ve" || next == "m"}
	case subjectModals[word] && previous != "you" && next != "you", word == "me" && previous == "let" && next != "know", word == "to" && previous == "how":
		return frame{mood: mentioned}
	case word == "to" && stepVerbs[next] && !leadsToInfinitive[previous]:
		return frame{mood: mentioned}
	}
	return f
}

func isYou(word spoken) bool { return word.text == "you" }

// negates reports whether the word at i rules something out. "No, push" and "don't forget" do not.
func negates(sentence []spoken, i int) bool {
	word, next := sentence[i].text, wordAt(sentence, i+1)
	if word == "without" || word == "no" && next == pause || next == "forget" || next == "hesitate" || next == "worry" {
		return false
	}
	return !sentence[i].isName && (banWords[word] || isNegation(word, wordAt(sentence, i-1)))
}

// hasException reports whether a sentence rules anything out, as "push, but not to main" does.
func hasException(sentence []spoken) bool {
	for i, word := range sentence {
		if negates(sentence, i) || contrastWords[word.text] || word.text == "without" {
			return true
		}
	}
	return false
}

// isAfterthought reports whether a sentence is only an exception to an earlier one, as "Not to main." is.
func isAfterthought(sentence []spoken) bool {
	for i := range min(len(sentence), 3) {
		if negates(sentence, i) && (endsObject[wordAt(sentence, i+1)] || len(sentence) <= i+2) {
			return true
		}
	}
	return false
}

// waitsForConsent reports whether a sentence keeps the last word for the user, as "push, but ask me first" does.
func waitsForConsent(sentence []spoken) bool {
	for i, word := range sentence {
		previous, next := wordAt(sentence, i-1), wordAt(sentence, i+1)
		isConsent := consentWords[word.text] || word.text == "check" && next == "with" ||
			word.text == "i" && (subordinators[previous] || timeWords[previous]) && (next == "say" || next == "tell" || next == "give")
		if isConsent && !word.isName && word.mood != forbidden {
			return true
		}
	}
	return false
}

// A leadIn is a line that ends in a colon. It lends its frame to the list below, as "Never do these:" does.
type leadIn struct {
	mood mood
	end  int // where the last sentence under it ends
}

// cover applies the lead-in to a sentence's moods if the sentence is under it, and notes a new one.
func (h *leadIn) cover(text string, sentence []spoken, moods []mood) {
	if len(sentence) == 0 {
		return
	}
	first, last := sentence[0], sentence[len(sentence)-1]
	gap := text[h.end:first.at]
	isItem := isPause(first) || strings.ContainsAny(gap, "*•") || strings.Trim(first.text, "0123456789") == ""
	if strings.Count(gap, "\n") > 1 && !isItem {
		h.mood = plain
	}
	h.end = last.at
	if text[last.at] == ':' {
		h.mood = moods[len(moods)-1]
		return
	}
	for i := range moods {
		moods[i] = max(moods[i], h.mood)
	}
}
