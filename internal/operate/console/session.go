package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/store"
)

var (
	errRefused = fmt.Errorf("%w: the login failed", errForbidden)
	errNoGroup = fmt.Errorf("%w: your account is in no group that may use this console", errForbidden)
)

// loginRoutes are those that a page needs before it has a session, and the one that ends it.
func (c Config) loginRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/login/ways", endpoint(c.ways))
	if c.OIDC != nil {
		mux.Handle("POST /api/login/begin", endpoint(c.begin))
		mux.Handle("POST /api/login/finish", endpoint(c.finish))
		mux.Handle("POST /api/login/end", endpoint(c.end))
	}
	return mux
}

// ways tells a page how one can log in.
func (c Config) ways(*http.Request) (any, error) {
	ways := map[string]any{"token": c.Token != ""}
	if c.OIDC != nil {
		ways["home"] = c.OIDC.URL
	}
	return ways, nil
}

// begin stores nothing, so that strangers cannot fill the store.
func (c Config) begin(r *http.Request) (any, error) {
	a := attempt(NewToken())
	page, err := c.OIDC.loginPage(r.Context(), a)
	return map[string]any{"attempt": a, "page": page}, err
}

// finish takes what the provider sent the person back with, and answers with a session's token.
func (c Config) finish(r *http.Request) (any, error) {
	var back struct {
		Attempt attempt `json:"attempt"`
		State   string  `json:"state"`
		Code    string  `json:"code"`
	}
	if err := json.NewDecoder(r.Body).Decode(&back); err != nil {
		return nil, fmt.Errorf("%w: the body must be a JSON object: %w", errBadRequest, err)
	}
	if back.Attempt == "" || back.State != back.Attempt.state() {
		return nil, fmt.Errorf("%w: it was not begun in this tab", errRefused)
	}
	who, err := c.OIDC.identify(r.Context(), back.Attempt, back.Code)
	if err != nil {
		return nil, err
	}
	if _, err := c.personFor(r.Context(), who); err != nil {
		return nil, err
	}
	token, err := c.OIDC.OpenSession(c.Store, back.State, who)
	if errors.Is(err, store.ErrAttemptUsed) {
		return nil, fmt.Errorf("%w: %w", errRefused, err)
	}
	return map[string]any{"token": token}, err
}

// end needs no role, so that someone who has lost theirs can still log out.
func (c Config) end(r *http.Request) (any, error) {
	return struct{}{}, c.Store.EndSession(c.OIDC.sessionKey(bearer(r)))
}

// OpenSession returns the token of a new session, for a person whom the provider has identified.
func (o *OIDC) OpenSession(st *store.Store, state string, who store.Identity) (string, error) {
	// A page takes no token with a slash from its address, so a link cannot log anyone in as its sender.
	token := "session/" + NewToken()
	return token, st.OpenSession(state, o.sessionKey(token), who, o.Lifetime)
}

// sessionKey binds a session to its provider and client, since another's groups may have the same names.
func (o *OIDC) sessionKey(token string) string {
	return fmt.Sprintf("%q %q %q", o.Issuer, o.ClientID, token)
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// sessionHolder returns the person whose session a request carries.
func (c Config) sessionHolder(r *http.Request) (person, error) {
	who, err := c.Store.Session(r.Context(), c.OIDC.sessionKey(bearer(r)))
	if errors.Is(err, store.ErrNoSession) {
		return person{}, errLogin
	}
	if err != nil {
		return person{}, err
	}
	return c.personFor(r.Context(), who)
}

// personFor works out the roles anew for each request, so that a change to the configured groups holds at once.
func (c Config) personFor(ctx context.Context, who store.Identity) (person, error) {
	apps, err := c.Store.Apps(ctx)
	if err != nil {
		return person{}, err
	}
	p := c.OIDC.roles(who, apps)
	if !p.viewsAll && len(p.views) == 0 {
		return person{}, errNoGroup
	}
	if c.Off.Has(control.ConsoleRoles) {
		p.viewsAll, p.approvesAll = true, true
	}
	return p, nil
}

// roles gives a person what their groups allow. An approver is a viewer too.
func (o *OIDC) roles(who store.Identity, apps []store.App) person {
	isIn := func(groups []string) bool {
		return slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(who.Groups, group) })
	}
	p := person{Name: who.Name, aliases: who.Aliases, approvesAll: isIn(o.Approvers), viewsAll: isIn(o.Approvers) || isIn(o.Viewers)}
	for _, app := range apps {
		if isIn(app.Approvers) {
			p.approves = append(p.approves, app.Name)
		}
		if isIn(app.Approvers) || isIn(app.Viewers) {
			p.views = append(p.views, app.Name)
		}
	}
	return p
}
