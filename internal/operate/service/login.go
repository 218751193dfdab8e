package service

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/plumbing/loopback"
	"github.com/argfence/argfence/internal/store"
)

// ClientSecretVariable names the environment variable that holds the console's secret at its login provider.
const ClientSecretVariable = "ARGFENCE_OIDC_CLIENT_SECRET"

// Login holds the flags of the console's login by OpenID Connect. The zero value leaves the token as the login.
type Login struct {
	issuer, clientID, url, groupsClaim string
	scopes, viewers, approvers         []string
	lifetime                           time.Duration
}

// AddFlags declares the flags.
func (l *Login) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&l.issuer, "oidc-issuer", "", "`URL` of the OpenID Connect provider through which people log in to the console")
	flags.StringVar(&l.clientID, "oidc-client-id", "", "the console's `ID` at the provider; its secret is $"+ClientSecretVariable)
	flags.StringVar(&l.url, "console-url", "", "the console's public `URL`, to which the provider sends people back")
	// A group's name may hold commas, so these flags are repeated and never split.
	flags.StringArrayVar(&l.viewers, "viewer-group", nil, "a `GROUP` that may view every application in the console")
	flags.StringArrayVar(&l.approvers, "approver-group", nil, "a `GROUP` that may approve and pause for every application in the console")
	flags.StringVar(&l.groupsClaim, "oidc-groups-claim", "groups", "the ID token's `CLAIM` that lists a person's groups")
	flags.StringSliceVar(&l.scopes, "oidc-scope", nil, "a further `SCOPE` to ask the provider for")
	l.lifetime = 8 * time.Hour
	flags.Var((*age)(&l.lifetime), "oidc-session", "`AGE` at which a login to the console ends, such as 30m or 7d")
}

// isSet reports whether any flag asks for a provider, so that half a configuration never falls back on the token.
func (l Login) isSet() bool {
	return l.issuer+l.clientID+l.url != "" || len(l.viewers)+len(l.approvers)+len(l.scopes) > 0
}

// oidc checks the flags, without asking the provider anything. It returns nil if none is set.
func (l Login) oidc(st *store.Store) (*console.OIDC, error) {
	if !l.isSet() {
		return nil, nil
	}
	secret := os.Getenv(ClientSecretVariable)
	switch {
	case l.issuer == "" || l.clientID == "" || l.url == "" || secret == "":
		return nil, fmt.Errorf("a login by OpenID Connect needs --oidc-issuer, --oidc-client-id, --console-url and $%s", ClientSecretVariable)
	case !isPrivateWay(l.issuer):
		return nil, errors.New("--oidc-issuer must be an https URL with no query, or an http one on loopback")
	case !isPrivateWay(l.url):
		return nil, errors.New("--console-url must be an https URL with no query, or an http one on loopback")
	case l.lifetime < time.Second || l.lifetime > 7*day:
		return nil, errors.New("--oidc-session must be from 1s to 168h")
	case l.groupsClaim == "" || slices.Contains(l.viewers, "") || slices.Contains(l.approvers, ""):
		return nil, errors.New("--oidc-groups-claim, --viewer-group and --approver-group cannot be empty")
	}
	if err := l.checkGroups(st); err != nil {
		return nil, err
	}
	return &console.OIDC{
		Issuer: l.issuer, ClientID: l.clientID, ClientSecret: secret, URL: strings.TrimSuffix(l.url, "/") + "/",
		Scopes: l.scopes, GroupsClaim: l.groupsClaim, Viewers: l.viewers, Approvers: l.approvers, Lifetime: l.lifetime,
	}, nil
}

// checkGroups fails if neither the flags nor any application names a group.
func (l Login) checkGroups(st *store.Store) error {
	if len(l.viewers)+len(l.approvers) > 0 {
		return nil
	}
	apps, err := st.Apps(context.Background())
	if err != nil {
		return err
	}
	if slices.ContainsFunc(apps, func(app store.App) bool { return len(app.Viewers)+len(app.Approvers) > 0 }) {
		return nil
	}
	return errors.New("nobody could log in to the console; name a group with --approver-group or --viewer-group")
}

// isPrivateWay reports whether text is a plain URL to which nothing crosses a network unencrypted.
func isPrivateWay(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && loopback.Is(u.Hostname())
}
