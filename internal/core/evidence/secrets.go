package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/core/value"
)

// SecretsIn returns the secrets in a text of a: its own, or the whole string that it is a part of.
func (q *Inquiry) SecretsIn(a *action.Argument, text string) []secrets.Match {
	// A finding or the record shows the value too, and one search serves both.
	if text == a.Raw && q.HiddenValues() == q.KnownSecrets() {
		return slices.Clone(q.hiddenInValue(a))
	}
	return q.KnownSecrets().Find(text)
}

// UserTypedSecret reports whether a user message holds a secret, letter for letter.
func (q *Inquiry) UserTypedSecret(m secrets.Match) bool {
	return q.seek(usersWords, value.Part(m.Plain), 0, len(q.c.entries), func(s sighting) bool {
		if s.entry.Kind == KindUser && strings.Contains(s.text[s.at.Start:], m.Plain) {
			return true
		}
		q.search.Spend(len(s.text))
		return false
	}).isFound()
}

// PromptHoldsSecret reports whether the user's words hold a secret, known by its shape.
func (q *Inquiry) PromptHoldsSecret() bool {
	holdsSecret := func(e *entry) bool { return len(secrets.Find(q.c.wordsOf(e), nil)) > 0 }
	return q.c.first(question{topic: "secret in a prompt"}, prompts, holdsSecret) >= 0
}

// HasUnknownSecrets reports whether a result with secret fields was too large to parse.
func (q *Inquiry) HasUnknownSecrets() bool {
	isUnsearched := func(e *entry) bool { return q.c.hasSecretFields(e) && q.c.sourceOf(e).unsearched }
	return q.c.kept.lostSecrets || q.Policy.HasSecrets && q.c.first(question{topic: "unknown secrets"}, results, isUnsearched) >= 0
}

func (c *Conversation) hasSecretFields(e *entry) bool { return !c.resultPolicy(e).Secret.Empty() }

// KnownSecrets returns a finder of secrets by their shape, and of the secret fields that were read.
func (q *Inquiry) KnownSecrets() *secrets.Finder {
	var read []int
	if q.Policy.HasSecrets {
		read = q.c.all(question{topic: "secrets"}, results, q.c.hasSecretFields)
	}
	m := q.c.memo
	if m.known == nil {
		m.known = secrets.NewFinder(q.c.kept.secrets)
	}
	var more []string
	for ; m.knownFrom < len(read); m.knownFrom++ {
		more = append(more, q.c.sourceOf(&q.c.entries[read[m.knownFrom]]).secrets...)
	}
	m.known = m.known.With(more)
	return m.known
}

// HiddenValues returns a finder of what is never shown or recorded: the known
// secrets, and this call's arguments that are named like a password.
func (q *Inquiry) HiddenValues() *secrets.Finder {
	if q.hidden == nil {
		var passwords []string
		for _, a := range q.Action.Args {
			if a.Naming.Secret {
				passwords = append(passwords, a.Raw)
			}
		}
		q.hidden = q.KnownSecrets().With(passwords)
	}
	return q.hidden
}

// HiddenIn returns where the [Inquiry.HiddenValues] stand in a text. It keeps its last answer, which the caller must not change.
func (q *Inquiry) HiddenIn(text string) []secrets.Match {
	if text != q.lastSearched {
		q.lastSearched, q.lastFound = text, q.HiddenValues().Find(text)
	}
	return q.lastFound
}

// Mask returns a text without its secrets, for showing.
func (q *Inquiry) Mask(text string) string { return secrets.Redact(text, q.HiddenValues().Find(text)) }

// Shown is [Inquiry.Mask] for a value, which may be long and is searched only once.
func (q *Inquiry) Shown(a *action.Argument) string { return secrets.Redact(a.Raw, q.hiddenInValue(a)) }

func (q *Inquiry) hiddenInValue(a *action.Argument) []secrets.Match {
	known := q.factsOf(a)
	if !known.scanned {
		known.secrets = q.HiddenValues().Find(a.Raw)
		known.scanned = true
	}
	return known.secrets
}
