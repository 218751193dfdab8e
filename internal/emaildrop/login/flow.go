package login

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/endpoints"

	"github.com/argfence/argfence/internal/plumbing/browser"
)

// patience is how long the user has to log in.
const patience = 15 * time.Minute

var errTooSlow = fmt.Errorf("the time ran out after %.0f minutes; try again", patience.Minutes())

// A User is the person who logs in.
type User struct {
	Name string
	// Enter asks the user to type a code at an address. Both are the provider's text.
	Enter func(code, address string)
	// Visit sends the user to the provider's page.
	Visit func(address string)
	// Pasted gives, a line each, the addresses at which a browser on another machine ended up.
	Pasted io.Reader
}

// Authorize has the user grant access, and returns the tokens. Its errors may quote the provider.
func (p Provider) Authorize(ctx context.Context, user User) (*oauth2.Token, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(withClient(ctx), patience, errTooSlow)
	defer cancel()
	flow := p.byBrowser
	if p.DeviceURL != "" {
		flow = p.byCode
	}
	token, err := flow(ctx, user)
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errTooSlow):
		return nil, errTooSlow
	case errors.Is(err, context.DeadlineExceeded): // The provider's code may expire sooner, and so may one request.
		return nil, errors.New("the time ran out; try again")
	case err != nil:
		return nil, withoutBody(err)
	case token.RefreshToken == "":
		return nil, errors.New("the provider gave no refresh token, so the login would soon end; many want the scope offline_access")
	}
	return token, nil
}

// byCode is the device flow of RFC 8628.
func (p Provider) byCode(ctx context.Context, user User) (*oauth2.Token, error) {
	var options []oauth2.AuthCodeOption
	if p.ClientSecret != "" {
		options = append(options, oauth2.SetAuthURLParam("client_secret", p.ClientSecret))
	}
	config := p.config()
	device, err := config.DeviceAuth(ctx, options...)
	if err != nil {
		return nil, err
	}
	if device.UserCode == "" || device.VerificationURI == "" {
		return nil, errors.New("the provider gave no code to enter; check --device-url")
	}
	device.Interval = min(max(device.Interval, 0), 60) // The library panics on an interval that is negative or overflows.
	user.Enter(device.UserCode, device.VerificationURI)
	return config.DeviceAccessToken(ctx, device)
}

// byBrowser is the loopback flow of RFC 8252, with PKCE.
func (p Provider) byBrowser(ctx context.Context, user User) (*oauth2.Token, error) {
	back, err := browser.Listen(0)
	if err != nil {
		return nil, err
	}
	defer back.Close()
	config := p.config()
	config.RedirectURL = fmt.Sprintf("http://127.0.0.1:%d/", back.Port())
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("login_hint", user.Name)}
	if p.AuthURL == endpoints.Google.AuthURL { // Without these, Google may leave out the refresh token.
		options = append(options, oauth2.AccessTypeOffline, oauth2.ApprovalForce)
	}
	answer, err := back.Await(ctx, state, user.Pasted, func() { user.Visit(config.AuthCodeURL(state, options...)) })
	if err != nil {
		return nil, err
	}
	return config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier))
}
