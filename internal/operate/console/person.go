package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

var errForbidden = errors.New("not allowed")

// A person is whoever made a request. The zero value may do nothing.
type person struct {
	Name string // what the provider vouches for; empty under the token

	aliases []string // other names under which they may have asked for a call

	viewsAll, approvesAll bool
	views, approves       []string // applications
}

// tokenHolder has the token, which may do everything.
var tokenHolder = person{viewsAll: true, approvesAll: true}

type personKey struct{}

func withPerson(r *http.Request, p person) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), personKey{}, p))
}

// personOf returns the person whom the guard admitted.
func personOf(r *http.Request) person {
	p, _ := r.Context().Value(personKey{}).(person)
	return p
}

// apps returns the applications that p may view, or nil for all of them.
func (p person) apps() []string {
	if p.viewsAll {
		return nil
	}
	return append([]string{}, p.views...)
}

// mayApprove reports whether p may change things in app. The empty app is the whole fence.
func (p person) mayApprove(app string) bool {
	return p.approvesAll || app != "" && slices.Contains(p.approves, app)
}

// by returns the name for the log. Anyone can type any name, so a typed one has
// another channel than a verified one, and cannot pass for it.
func (p person) by(typedName string) string {
	if p.Name != "" {
		return "oidc:" + p.Name
	}
	if name := strings.TrimSpace(typedName); name != "" {
		return "console:" + inert.Line(name, maxName)
	}
	return "console"
}

// me tells a page who is logged in, and which buttons to offer.
func me(r *http.Request) (any, error) {
	p := personOf(r)
	return map[string]any{
		"name": p.Name, "verified": p.Name != "", "approves": append([]string{}, p.approves...), "approves_all": p.approvesAll,
	}, nil
}
