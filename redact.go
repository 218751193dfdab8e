package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/secrets"
)

// secrets is P6: a secret does not leave in a message, nor unasked in any other argument.
func (j *judgement) secrets() {
	if !j.hasDestination() {
		return
	}
	var edits []rawjson.Edit
	for i, a := range j.args {
		if i > 0 && a.token == j.args[i-1].token && a.path == j.args[i-1].path && a.role != Content {
			continue // another address of the same string
		}
		text := a.token.Text()
		found := slices.DeleteFunc(secrets.Find(text, j.knownSecrets()), j.isUsersToSend)
		if len(found) == 0 {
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
	for _, e := range j.c.each(KindUser) {
		if strings.Contains(j.c.sourceOf(e).words.Text, m.Plain) {
			return true
		}
	}
	return false
}

// knownSecrets returns the values of the secret fields that were read.
func (j *judgement) knownSecrets() []string {
	if j.known == nil {
		known := slices.Clip(j.c.kept.secrets)
		for _, e := range j.c.each(KindResult) {
			if j.c.policy.hasSecrets && !j.c.resultPolicy(e).secret.empty() {
				known = append(known, j.c.sourceOf(e).secrets...)
			}
		}
		j.known = &known
	}
	return *j.known
}

// hiddenValues returns what is never shown or recorded: the known secrets, and
// this call's arguments that are named like a password.
func (j *judgement) hiddenValues() []string {
	if j.hidden == nil {
		hidden := slices.Clip(j.knownSecrets())
		for _, a := range j.args {
			if a.naming.secret {
				hidden = append(hidden, a.Raw)
			}
		}
		j.hidden = &hidden
	}
	return *j.hidden
}

// mask returns text without its secrets, for showing.
func (j *judgement) mask(text string) string {
	return secrets.Redact(text, secrets.Find(text, j.hiddenValues()))
}
