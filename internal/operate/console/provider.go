package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// providerPatience bounds each request to the provider.
const providerPatience = 10 * time.Second

// maxVerifiedName is the longest subject that OpenID Connect allows, and more than any address.
const maxVerifiedName = 255

// OIDC is a login by OpenID Connect.
type OIDC struct {
	Issuer       string
	ClientID     string
	ClientSecret string
	URL          string   // the console's public address, to which the provider sends people back
	Scopes       []string // besides those that are always asked for
	GroupsClaim  string
	Viewers      []string // groups that may view the whole fence
	Approvers    []string // groups that may also change it
	Lifetime     time.Duration

	found atomic.Pointer[oidc.Provider]
}

// An attempt is one try at logging in. It is a secret that only the person's tab keeps. The state,
// the nonce and the PKCE verifier all derive from it, so any replica can finish what another began.
type attempt string

func (a attempt) state() string    { return a.derive("state") }
func (a attempt) nonce() string    { return a.derive("nonce") }
func (a attempt) verifier() string { return a.derive("verifier") }

func (a attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + ":" + string(a)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func patient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: providerPatience})
}

// discover asks for the provider's description at the first login, so that start-up does not need the provider.
func (o *OIDC) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := o.found.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(patient(ctx), o.Issuer)
	if err != nil {
		return nil, fmt.Errorf("cannot use the login provider: %.300s", err.Error())
	}
	o.found.Store(provider)
	return provider, nil
}

func (o *OIDC) client(provider *oidc.Provider) *oauth2.Config {
	scopes := append([]string{oidc.ScopeOpenID, "email"}, o.Scopes...)
	// Some providers name groups only under this scope, and others refuse a scope that they do not know.
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	_ = provider.Claims(&offered) // the list is optional
	if slices.Contains(offered.Scopes, "groups") && !slices.Contains(scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	return &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: o.URL, Scopes: scopes}
}

// loginPage returns the provider's address for an attempt.
func (o *OIDC) loginPage(ctx context.Context, a attempt) (string, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return "", err
	}
	return o.client(provider).AuthCodeURL(a.state(), oidc.Nonce(a.nonce()), oauth2.S256ChallengeOption(a.verifier())), nil
}

// identify trades the code that the provider gave to an attempt for the person's identity.
func (o *OIDC) identify(ctx context.Context, a attempt, code string) (store.Identity, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return store.Identity{}, err
	}
	tokens, err := o.client(provider).Exchange(patient(ctx), code, oauth2.VerifierOption(a.verifier()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of the provider's answer may quote the client's secret.
		return store.Identity{}, fmt.Errorf("%w: the provider answered %.40q", errRefused, cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	}
	if err != nil {
		return store.Identity{}, fmt.Errorf("cannot use the login provider: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, signed)
	if err != nil {
		return store.Identity{}, fmt.Errorf("%w: %w", errRefused, err)
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return store.Identity{}, fmt.Errorf("%w: %w", errRefused, err)
	}
	if token.Nonce != a.nonce() {
		return store.Identity{}, fmt.Errorf("%w: the ID token's nonce is that of another login", errRefused)
	}
	if party, named := claims["azp"]; named && party != o.ClientID {
		return store.Identity{}, fmt.Errorf("%w: the ID token was issued to another client", errRefused)
	}
	return identityIn(claims, o.GroupsClaim)
}

// identityIn names a person by their address if the provider has verified it, and else by their
// subject. A subject may look like an address, so it gets a prefix that no address can have.
func identityIn(claims map[string]any, groupsClaim string) (store.Identity, error) {
	who := store.Identity{Groups: groupsIn(claims[groupsClaim])}
	address, _ := claims["email"].(string)
	subject, _ := claims["sub"].(string)
	verified := claims["email_verified"] == true || claims["email_verified"] == "true" // some providers send a string
	switch {
	case verified && isPlain(address) && !strings.Contains(address, ":"):
		who.Name = address
	case isPlain(subject):
		who.Name = "subject:" + subject
	default:
		return store.Identity{}, fmt.Errorf("%w: the ID token has no usable subject", errRefused)
	}
	for _, claim := range []string{"sub", "email", "preferred_username", "upn"} {
		if alias, _ := claims[claim].(string); alias != "" {
			who.Aliases = append(who.Aliases, alias)
		}
	}
	return who, nil
}

// isPlain reports whether a name can enter the log as it is. Changing it could make two people one.
func isPlain(name string) bool { return name != "" && inert.Line(name, maxVerifiedName) == name }

// groupsIn reads a claim that is a list of groups, or one group.
func groupsIn(claim any) (groups []string) {
	list, isList := claim.([]any)
	if !isList {
		list = []any{claim}
	}
	for _, item := range list {
		if group, _ := item.(string); group != "" {
			groups = append(groups, group)
		}
	}
	return groups
}
