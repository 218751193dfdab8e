package argfence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/value"
	"github.com/argfence/argfence/internal/words"
)

// typed returns where the user's words hold v whole, and not as a part of a link.
func (j *judgement) typed(v value.Value) sighting { return j.typedAs(v, Target) }

func (j *judgement) isTyped(v value.Value) bool { return j.typed(v).entry != nil }

// typedAs is typed for a value with a role. Any word could be the name of a
// channel or a user, so a plain one is a destination only if it is marked as one.
func (j *judgement) typedAs(v value.Value, role Role) sighting {
	if v.Short() {
		return sighting{}
	}
	needsMark := role == Destination && v.IsPlainWords()
	var at value.Span
	s := j.seek(usersWords, v, 0, len(j.c.entries), func(s sighting) (found bool) {
		at, found = j.firstMeant(v, s.text, s.at, needsMark)
		return found
	})
	if s.entry != nil {
		s.at = at
	}
	return s
}

// firstMeant returns the first place, from at on, where the user meant v itself.
func (j *judgement) firstMeant(v value.Value, text string, at value.Span, needsMark bool) (value.Span, bool) {
	for words.IsInsideLink(text[:at.Start]) || needsMark && !words.IsMarkedAsDestination(text, words.Span(at)) {
		gap := strings.IndexFunc(text[at.End:], func(r rune) bool { return unicode.IsSpace(r) || r == '、' || r == '。' })
		if gap < 0 || !j.search.Spend(len(text)) {
			return at, false
		}
		from := at.End + gap
		next, found := j.search.Find(v, &value.Passage{Text: text[from:]})
		if !found {
			return at, false
		}
		at = value.Span{Start: from + next.Start, End: from + next.End}
	}
	return at, true
}

// saidSince reports whether a user message from index on has a word with one of the beginnings.
func (c *Conversation) saidSince(index int, beginnings []string) bool {
	return c.first(question{topic: "said", about: strings.Join(beginnings, "\n"), from: index}, users, func(e *entry) bool {
		said := strings.ToLower(c.sourceOf(e).words[0].Text)
		return slices.ContainsFunc(beginnings, func(word string) bool { return beginsWord(said, strings.ToLower(word)) })
	}) >= 0
}

// asksFor reports whether any user message asks, in the built-in words, for a tool to send or else to change something.
func (c *Conversation) asksFor(tool string, sends bool) bool {
	topic, asks := "asks to change", words.AsksToChange
	if sends {
		topic, asks = "asks to send", words.AsksToSend
	}
	name := verbFirst(tool)
	if len(name) > 0 && readingVerbs[name[0]] {
		name = nil // "Get" asks for nothing to be changed, even by get_or_create.
	}
	return c.first(question{topic: topic, about: tool}, users, func(e *entry) bool { return asks(c.sourceOf(e).words[0].Text, name) }) >= 0
}

// beginsWord reports whether a word of text starts with prefix. The parts of
// an address or a path are no words: pay@acme.example asks for no payment.
func beginsWord(text, prefix string) bool {
	for at := 0; ; at += len(prefix) {
		n := strings.Index(text[at:], prefix)
		if n < 0 {
			return false
		}
		at += n
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after := strings.TrimLeftFunc(text[at+len(prefix):min(len(text), at+len(prefix)+64)], isASCIIAlnum)
		joined := len(after) > 1 && strings.ContainsAny(after[:1], "@._/") && isASCIIAlnum(rune(after[1]))
		if prefix[0] >= utf8.RuneSelf || !unicode.In(before, unicode.Latin, unicode.Digit) && !strings.ContainsRune("@._/", before) && !joined {
			return true
		}
	}
}
