// Package login gets OAuth tokens for a mail server, stores them and keeps them fresh.
//
// It trusts the user's settings and the user's own folder. It follows no redirect, and no error
// from a refresh quotes a server's answer, which could hold a token.
package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/endpoints"

	"github.com/argfence/argfence/internal/plumbing/loopback"
)

const requestTimeout = 30 * time.Second

// A Provider is an OAuth server, with the app that the user registered there. If it has a DeviceURL,
// the user logs in with a code; otherwise the browser comes back to this machine.
type Provider struct {
	AuthURL      string   `json:"auth_url,omitempty"`
	DeviceURL    string   `json:"device_url,omitempty"`
	TokenURL     string   `json:"token_url"`
	Scopes       []string `json:"scopes,omitempty"`
	ClientID     string   `json:"client_id"`
	ClientSecret string   `json:"client_secret,omitempty"`
}

// Known returns the provider of a mail server's host, or the zero Provider. Only the host chooses, so
// that a token for Google or Microsoft is never offered to another server. The tenant is Microsoft's.
func Known(host, tenant string) Provider {
	switch strings.ToLower(host) {
	case "outlook.office365.com", "outlook.office.com", "imap-mail.outlook.com":
		at := endpoints.AzureAD(tenant)
		return Provider{DeviceURL: at.DeviceAuthURL, TokenURL: at.TokenURL, Scopes: []string{"https://outlook.office.com/IMAP.AccessAsUser.All", "offline_access"}}
	case "imap.gmail.com", "imap.googlemail.com": // Google's device flow does not grant the mail scope.
		return Provider{AuthURL: endpoints.Google.AuthURL, TokenURL: endpoints.Google.TokenURL, Scopes: []string{"https://mail.google.com/"}}
	}
	return Provider{}
}

// check refuses an address to which a secret would travel in the clear.
func (p Provider) check() error {
	if p.TokenURL == "" || (p.AuthURL == "") == (p.DeviceURL == "") {
		return errors.New("a provider other than Microsoft or Google needs --token-url, and either --auth-url or --device-url")
	}
	for _, text := range []string{p.TokenURL, p.AuthURL + p.DeviceURL} {
		address, err := url.Parse(text)
		if err != nil || address.Hostname() == "" || address.User != nil ||
			address.Scheme != "https" && (address.Scheme != "http" || !loopback.Is(address.Hostname())) {
			return errors.New("the provider's addresses must start with https://, and hold no login")
		}
	}
	return nil
}

func (p Provider) config() *oauth2.Config {
	// Left to guess the style, the library would send each failed request twice.
	style := oauth2.AuthStyleInParams
	if p.ClientSecret != "" && p.TokenURL != endpoints.Google.TokenURL {
		style = oauth2.AuthStyleInHeader // RFC 6749 has every server accept this one.
	}
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Scopes: p.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.AuthURL, DeviceAuthURL: p.DeviceURL, TokenURL: p.TokenURL, AuthStyle: style},
	}
}

// withClient gives the library a client that has a time limit and follows no redirect.
func withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}

// withoutBody words a provider's refusal without its body, which the library would quote whole.
func withoutBody(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	return fmt.Errorf("the provider answered %d %s %s", refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription)
}
