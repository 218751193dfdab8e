package mcplogin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// A User is the person who logs in.
type User struct {
	// Visit sends the user to an address that has been checked.
	Visit func(address string)
	// Pasted gives, a line each, the addresses at which a browser on another machine ended up.
	Pasted io.Reader
}

// Login has the user authorize argfence at a server, and stores the tokens. Its errors may quote
// the server.
func Login(ctx context.Context, server mcpconfig.Server, user User) error {
	return Keeper{}.Login(ctx, server, user)
}

// Login is [Login] for this keeper's logins.
func (k Keeper) Login(ctx context.Context, server mcpconfig.Server, user User) error {
	address, errURL := url.Parse(server.URL)
	f, errFolder := k.fileOf(server)
	if err := cmp.Or(Applies(server), errURL, errFolder); err != nil {
		return err
	}
	before, err := f.read()
	if err != nil {
		return err
	}
	refusal, err := challenge(ctx, server)
	if err != nil {
		return err
	}
	back, err := listen(server.OAuth)
	if err != nil {
		return err
	}
	defer back.listener.Close()

	l := login{MoreScopes: before.MoreScopes}
	metadata := &metadataReader{next: guard{address, http.DefaultTransport}}
	config := handlerConfig(server.OAuth, back.url, before.MoreScopes)
	config.Client = newClient(metadata)
	if registration := config.DynamicClientRegistrationConfig; registration != nil {
		// Many servers grant a client only the scopes that it registered with. The SDK registers
		// before it chooses any, so they are filled in as the metadata arrives.
		metadata.then = func() {
			scopes := union(config.ScopeFilter(union(challengedScopes(refusal), metadata.resourceScopes)), metadata.offlineScope)
			registration.Metadata.Scope = strings.Join(scopes, " ")
		}
	}
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		page, err := url.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		if err := checkAddress(address, page); err != nil {
			return nil, err
		}
		// The server's own query comes first, so the last value of a name is the SDK's.
		query := page.Query()
		last := func(name string) string { return query[name][len(query[name])-1] }
		if !query.Has("state") || !query.Has("resource") {
			return nil, errors.New("the server's authorization address is malformed")
		}
		l.Resource = last("resource")
		page.RawQuery = query.Encode() // This escapes whatever could act on a terminal.
		return back.await(ctx, user, page.String(), last("state"))
	}
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		l.TokenURL, l.AuthStyle, l.Scopes = c.Endpoint.TokenURL, c.Endpoint.AuthStyle, c.Scopes
		l.ClientID, l.ClientSecret, l.RevocationURL = c.ClientID, c.ClientSecret, metadata.revocationURL
		l.take(token)
		return oauth2.StaticTokenSource(token), nil
	}
	if err := authorize(ctx, *address, refusal, config); err != nil {
		return err
	}
	return f.locked(ctx, func() error { return f.write(l) })
}

func handlerConfig(entry mcpconfig.OAuth, redirect string, moreScopes []string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true}
	config.ScopeFilter = func(discovered []string) []string {
		if len(entry.Scopes) > 0 {
			return entry.Scopes // The user's own list is a limit, which no server widens.
		}
		return union(discovered, moreScopes)
	}
	if entry.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "argfence", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: entry.ClientID}
	if entry.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: entry.ClientSecret}
	}
	return config
}

// authorize runs the SDK's flow, which begins with a server's refusal.
func authorize(ctx context.Context, address url.URL, refusal http.Header, config *auth.AuthorizationCodeHandlerConfig) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	// These parts may hold a key, and the authorization server is told the rest.
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	return handler.Authorize(ctx, &http.Request{URL: &address}, &http.Response{StatusCode: http.StatusUnauthorized, Header: refusal, Body: http.NoBody})
}

// challenge returns the headers with which a server refuses a stranger, by either transport. Some
// refuse only calls; the SDK then looks for the metadata in its usual places.
func challenge(ctx context.Context, server mcpconfig.Server) (http.Header, error) {
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for _, probe := range [][2]string{{http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`}, {http.MethodGet, ""}} {
		request, err := http.NewRequestWithContext(ctx, probe[0], server.URL, strings.NewReader(probe[1]))
		if err != nil {
			return nil, errors.New("its url cannot be read")
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
		for name, value := range server.Headers {
			request.Header.Set(name, value)
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, errors.Unwrap(err) // The outer error quotes the URL.
		}
		response.Body.Close()
		if response.StatusCode == http.StatusUnauthorized {
			return response.Header, nil
		}
	}
	return http.Header{}, nil
}
