package rules

import (
	"slices"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// secrets is P6: a secret is removed from content, and asks in any other argument.
//
// It may stay in a granted local file. One that the user typed passes until an outsider has had a say.
func (r *Review) secrets() {
	if r.writesGrantedFile() {
		return
	}
	if (r.call.Addressed || r.call.Effect != policy.Read) && r.HasUnknownSecrets() {
		r.object(ask, "A result was too large for its secret fields to be found, so the call may hold one.", needsApproval)
	}
	var edits []rawjson.Edit
	for i, a := range r.call.Args {
		text := a.Raw
		if a.Role != policy.Content {
			// One string may hold several addresses, and is searched whole with the first.
			if i > 0 && a.Token == r.call.Args[i-1].Token && a.Path == r.call.Args[i-1].Path {
				continue
			}
			text = a.Token.Text()
		}
		found := slices.DeleteFunc(r.SecretsIn(a, text), func(m secrets.Match) bool { return !r.Tainted() && r.UserTypedSecret(m) })
		switch {
		case len(found) == 0:
		case a.Role == policy.Content:
			r.objectTo(a, redact, "It holds a secret ("+found[0].Kind+"), which is removed.", "")
			edits = append(edits, rawjson.Edit{Old: a.Token, New: rawjson.Marshal(secrets.Redact(text, found))})
		default:
			r.objectTo(a, ask, "It holds a secret ("+found[0].Kind+").", "Leave the secret out.")
		}
	}
	if len(edits) == 0 {
		return
	}
	r.Redacted = rawjson.Splice(r.call.JSON, edits...)
	if r.call.RawText {
		r.Redacted = rawjson.Value(r.Redacted).Get("input").Text()
	}
}
