package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/words"
)

// This file answers what the user asked for.

// wordsOf returns the user's own words in a system or user message.
func (c *Conversation) wordsOf(e *entry) string { return c.sourceOf(e).words[0].Text }

// Words returns the user's own words in each system and user message.
func (c *Conversation) Words() (all []string) {
	for i := range c.entries {
		if e := &c.entries[i]; prompts.has(e) {
			all = append(all, c.wordsOf(e))
		}
	}
	return all
}

// LatestWords returns the user's own words in the last user message, even if they only approve a call.
func (c *Conversation) LatestWords() string {
	if c.turn < 0 {
		return ""
	}
	e := &c.entries[c.turn]
	if c.sourceOf(e).approves {
		return e.text()
	}
	return c.wordsOf(e)
}

// requestStart returns the index of the user's latest request, or -1. A message with
// no words of the user's, such as a tool's image that an agent passes on, is none.
func (c *Conversation) requestStart() int {
	for i := c.turn; i >= 0; i-- {
		e := &c.entries[i]
		if e.Kind == KindUser && (c.policy.UntrustedPrompt() || strings.TrimSpace(c.wordsOf(e)) != "") {
			return i
		}
	}
	return -1
}

// UserSaid reports whether a user message asks in the words of an asked_by, and no later one takes that back.
func (q *Inquiry) UserSaid(askedBy []string) bool {
	asks := func(s words.Stance) bool { return s.Asks }
	takesBack := func(s words.Stance) bool { return s.Forbids && !s.Asks }
	for from := 0; ; {
		asked := q.c.firstStance("asks", askedBy, from, asks)
		if asked < 0 {
			return false
		}
		from = q.c.firstStance("takes back", askedBy, asked+1, takesBack)
		if from < 0 {
			return true
		}
	}
}

// UserJustSaid is [Inquiry.UserSaid] for the latest request alone. One that also
// forbids a part, as in "push, but don't push to main", does not say which part a call is.
func (q *Inquiry) UserJustSaid(askedBy []string) bool {
	onlyAsks := func(s words.Stance) bool { return s.Asks && !s.Forbids }
	return q.c.firstStance("only asks", askedBy, q.c.requestStart(), onlyAsks) >= 0
}

func (c *Conversation) firstStance(topic string, askedBy []string, from int, test func(words.Stance) bool) int {
	return c.first(question{topic: topic, about: strings.Join(askedBy, "\n"), from: from}, users, func(e *entry) bool {
		return test(words.StanceOn(c.wordsOf(e), askedBy))
	})
}

// UserAskedToSend reports whether any user message asks, in the built-in words or the tool's own, for something to be sent.
func (q *Inquiry) UserAskedToSend() bool {
	return q.askedToSend.of(func() bool { return q.userAsked("asks to send", words.AsksToSend) })
}

// UserAskedForAChange is [Inquiry.UserAskedToSend] for any change.
func (q *Inquiry) UserAskedForAChange() bool {
	return q.userAsked("asks to change", words.AsksToChange)
}

func (q *Inquiry) userAsked(topic string, asks func(text string, tool []string) bool) bool {
	tool := q.Action.RequestWords()
	asksFrom := func(from int) bool {
		return q.c.first(question{topic: topic, about: q.Action.Tool, from: from}, users, func(e *entry) bool { return asks(q.c.wordsOf(e), tool) }) >= 0
	}
	// In a long history, the latest message is the likeliest to ask, and then the others need not be read.
	return q.c.bytes > longHistory && asksFrom(q.c.turn) || asksFrom(0)
}

// UserWrote reports whether one of [words.Sentences] is a whole sentence of the user's own.
func (q *Inquiry) UserWrote(sentence string) bool {
	sentencesOf := func(e *entry) []string { return words.Sentences(q.c.wordsOf(e)) }
	return len(q.c.filed(question{topic: "sentences"}, prompts, sentence, sentencesOf)) > 0
}
