package mcplogin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

const maxScopes = 100

// Applies returns nil if the user can log in to a server, or else the reason why not.
func Applies(server mcpconfig.Server) error {
	address, err := url.Parse(server.URL)
	switch {
	case server.URL == "":
		return errors.New("it is a program, and only a server with a url has a login")
	case err != nil || !isConfidential(address):
		return errors.New("its url is not https, so a token would cross the network unencrypted")
	}
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return errors.New("its entry has an Authorization header of its own")
		}
	}
	return nil
}

// IsRefusal reports whether a server's answer asks for a login, or for one with more scopes.
func IsRefusal(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized || len(missingScopes(response)) > 0
}

func missingScopes(response *http.Response) []string {
	if response.StatusCode != http.StatusForbidden || challengeParameter(response.Header, "error") != "insufficient_scope" {
		return nil
	}
	return challengedScopes(response.Header)
}

func challengedScopes(header http.Header) []string {
	return strings.Fields(challengeParameter(header, "scope"))
}

func challengeParameter(header http.Header, name string) string {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // A garbled one asks for nothing.
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			return c.Params[name]
		}
	}
	return ""
}

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// Command returns the command that logs the user in to a server.
func Command(server mcpconfig.Server) string {
	quote := func(word string) string {
		if plainWord().MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	command := "argfence mcp login " + quote(server.Name)
	if server.File != "" {
		command += " --config " + quote(server.File)
	}
	return command
}

// A bearer adds the stored token to a server's requests. It reads the file each time, so that a
// login, a logout and another gateway's refresh all count at once. The SDK's own hook would not
// serve, because the SSE transport has none.
type bearer struct {
	server *url.URL
	file   file
	next   http.RoundTripper
}

// Transport returns a transport that uses the user's login to a server, once there is one.
func Transport(server mcpconfig.Server, next http.RoundTripper) http.RoundTripper {
	return Keeper{}.Transport(server, next)
}

// Transport is [Transport] for this keeper's logins.
func (k Keeper) Transport(server mcpconfig.Server, next http.RoundTripper) http.RoundTripper {
	address, errURL := url.Parse(server.URL)
	f, errFolder := k.fileOf(server)
	if errors.Join(errURL, errFolder, Applies(server)) != nil {
		return next
	}
	return &bearer{address, f, next}
}

func (b *bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != b.server.Scheme || r.URL.Host != b.server.Host {
		return b.next.RoundTrip(r)
	}
	l, err := b.file.read()
	if err != nil {
		return nil, err
	}
	token := l.AccessToken
	if l.isDue() && l.RefreshToken != "" {
		// If this fails, the old token may still be good.
		if fresh, err := b.replace(r.Context(), token); err == nil {
			token = fresh
		}
	}
	response, err := b.send(r, token)
	if err != nil || token == "" {
		return response, err
	}
	if scopes := missingScopes(response); len(scopes) > 0 {
		_ = b.noteScopes(r.Context(), scopes) // The caller reports the refusal either way.
	}
	if response.StatusCode != http.StatusUnauthorized {
		return response, nil
	}
	return b.retry(r, response, token)
}

// retry sends a request once more with a fresh token. It returns the refusal if there is none.
func (b *bearer) retry(r *http.Request, refusal *http.Response, refused string) (*http.Response, error) {
	token, err := b.replace(r.Context(), refused)
	if err == nil && token == "" {
		return refusal, nil
	}
	refusal.Body.Close()
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	if r.GetBody != nil {
		r.Body, err = r.GetBody()
		if err != nil {
			return nil, err
		}
	}
	return b.send(r, token)
}

func (b *bearer) send(r *http.Request, token string) (*http.Response, error) {
	if token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+token)
	}
	return b.next.RoundTrip(r)
}

// replace returns the token that follows a stale one, or "" if the user must log in again. A refresh
// token may be good for one use only, so whoever gets the lock first refreshes for everyone.
func (b *bearer) replace(ctx context.Context, stale string) (token string, err error) {
	err = b.file.locked(ctx, func() error {
		l, err := b.file.read()
		if err != nil || l.AccessToken != stale {
			token = l.AccessToken
			return err
		}
		if l.RefreshToken == "" {
			return nil
		}
		fresh, err := b.refresh(ctx, l)
		if err != nil {
			return err
		}
		l.take(fresh)
		token = l.AccessToken
		return b.file.write(l)
	})
	return token, err
}

// refresh returns an empty token if the login has been revoked.
func (b *bearer) refresh(ctx context.Context, l login) (*oauth2.Token, error) {
	// Cancelling halfway would spend the refresh token and lose its successor.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, newClient(guard{b.server, b.next}))
	// Unlike oauth2.Config, this one can send the resource, which MCP requires of every token request.
	request := clientcredentials.Config{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: l.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.RefreshToken}, "resource": {l.Resource}},
	}
	token, err := request.Token(ctx)
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token, nil
	case !answered:
		return nil, errors.New("cannot refresh the login: the authorization server gave no usable answer")
	case answer.Response.StatusCode == http.StatusBadRequest, answer.Response.StatusCode == http.StatusUnauthorized,
		answer.Response.StatusCode == http.StatusOK, answer.ErrorCode == "invalid_grant": // GitHub refuses with 200.
		return new(oauth2.Token), nil
	}
	return nil, fmt.Errorf("cannot refresh the login: the authorization server answered with status %d", answer.Response.StatusCode)
}

func (b *bearer) noteScopes(ctx context.Context, scopes []string) error {
	return b.file.locked(ctx, func() error {
		l, err := b.file.read()
		more := union(l.MoreScopes, l.Scopes, scopes)
		if err != nil || l.AccessToken == "" || len(more) > maxScopes || slices.Equal(more, l.MoreScopes) {
			return err
		}
		l.MoreScopes = more
		return b.file.write(l)
	})
}

func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
