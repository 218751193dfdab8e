package apps

import (
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// TokenRule says what [IsToken] asks for.
const TokenRule = "must be 16 or more letters, digits or any of -_.~+=; make one with: openssl rand -hex 24"

var (
	soundToken = lazy.Regexp(`^[\w.~+=-]{16,}$`)
	variable   = lazy.Regexp(`^\$\{(\w+)\}$`)
)

// IsToken reports whether a token is long enough, and stands in a URL as it is.
func IsToken(text string) bool { return soundToken().MatchString(text) }

// readToken reads a token, or the ${VARIABLE} that holds one. No error quotes a token.
func (r *reader) readToken(n node, app string) string {
	token, subject := n.Text(), "a token that is not written as ${VARIABLE}"
	if match := variable().FindStringSubmatch(token); match != nil {
		token, subject = r.Getenv(match[1]), "$"+match[1]
		if token == "" {
			n.Fail("%s is not set where argfence runs", subject)
		}
	}
	switch {
	case !IsToken(token):
		n.Fail("%s %s", subject, TokenRule)
	case token == r.SharedToken:
		n.Fail("this is the server's shared token; give %s its own, or leave the line out", app)
	case r.owners[token] != "":
		n.Fail("%s has this token too, and each would open the other; give each its own", r.owners[token])
	}
	r.owners[token] = app
	return token
}
