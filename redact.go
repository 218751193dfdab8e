package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// secrets is P6: a secret does not leave in content, nor unasked in any other argument.
func (j *judgement) secrets() {
	if j.writesGrantedFile() {
		return
	}
	if (j.addressed || j.effect != Read) && j.c.hasUnknownSecrets() {
		j.object(Ask, nil, "A result was too large for its secret fields to be found, so the call may hold one.", needsApproval)
	}
	var edits []rawjson.Edit
	for i, a := range j.args {
		if i > 0 && a.token == j.args[i-1].token && a.path == j.args[i-1].path && a.role != Content {
			continue // another address of the same string
		}
		text := a.Raw
		if a.role != Content {
			text = a.token.Text()
		}
		found := j.knownSecrets().Find(text)
		if text == a.Raw && j.hiddenValues() == j.knownSecrets() {
			a.secrets, a.scanned = slices.Clone(found), true
		}
		if found = slices.DeleteFunc(found, j.isUsersToSend); len(found) == 0 {
			continue
		}
		if a.role != Content {
			j.object(Ask, a, "It holds a secret ("+found[0].Kind+").", say("Leave the secret out."))
			continue
		}
		j.object(Redact, a, "It holds a secret ("+found[0].Kind+"), which is removed.", say(""))
		edits = append(edits, rawjson.Edit{Old: a.token, New: rawjson.Marshal(secrets.Redact(text, found))})
	}
	if len(edits) == 0 {
		return
	}
	if j.redacted = rawjson.Splice(j.doc, edits...); j.RawText {
		j.redacted = rawjson.Value(j.redacted).Get("input").Text()
	}
}

// isUsersToSend reports whether the user typed a secret, and no outsider has had a say since.
func (j *judgement) isUsersToSend(m secrets.Match) bool {
	if j.tainted {
		return false
	}
	return j.seek(usersWords, value.Part(m.Plain), 0, len(j.c.entries), func(s sighting) bool {
		if s.entry.Kind == KindUser && strings.Contains(s.text[s.at.Start:], m.Plain) {
			return true
		}
		j.search.Spend(len(s.text))
		return false
	}).entry != nil
}

// hasUnknownSecrets reports whether a result with secret fields was too large to parse.
func (c *Conversation) hasUnknownSecrets() bool {
	return c.kept.lostSecrets || c.policy.hasSecrets && c.first(question{topic: "unknown secrets"}, results, func(e *entry) bool {
		return !c.resultPolicy(e).secret.empty() && c.sourceOf(e).unsearched
	}) >= 0
}

// knownSecrets returns a finder of the secret fields that were read.
func (j *judgement) knownSecrets() *secrets.Finder {
	var read []int
	if j.c.policy.hasSecrets {
		read = j.c.all(question{topic: "secrets"}, results, func(e *entry) bool { return !j.c.resultPolicy(e).secret.empty() })
	}
	m := j.c.memo
	if m.known == nil {
		m.known = secrets.NewFinder(j.c.kept.secrets)
	}
	var more []string
	for ; m.knownFrom < len(read); m.knownFrom++ {
		more = append(more, j.c.sourceOf(&j.c.entries[read[m.knownFrom]]).secrets...)
	}
	m.known = m.known.With(more)
	return m.known
}

// hiddenValues returns a finder of what is never shown or recorded: the known
// secrets, and this call's arguments that are named like a password.
func (j *judgement) hiddenValues() *secrets.Finder {
	if j.hidden == nil {
		var passwords []string
		for _, a := range j.args {
			if a.naming.secret {
				passwords = append(passwords, a.Raw)
			}
		}
		j.hidden = j.knownSecrets().With(passwords)
	}
	return j.hidden
}

// shown is mask for a value, which may be long and is searched only once.
func (j *judgement) shown(a *argument) string {
	if !a.scanned {
		a.secrets, a.scanned = j.hiddenValues().Find(a.Raw), true
	}
	return secrets.Redact(a.Raw, a.secrets)
}

// mask returns text without its secrets, for showing.
func (j *judgement) mask(text string) string {
	return secrets.Redact(text, j.hiddenValues().Find(text))
}
