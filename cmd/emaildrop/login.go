package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/emaildrop/imapfeed"
	"github.com/argfence/argfence/internal/emaildrop/login"
	"github.com/argfence/argfence/internal/plumbing/browser"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// loginFlags are the options of emaildrop login.
type loginFlags struct {
	given         login.Provider
	scope, tenant string
	noBrowser     bool
}

func loginCommand(s *settings) *cobra.Command {
	var f loginFlags
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Log in to the IMAP server with OAuth, as Microsoft and Google want",
		Long: `Log in to the server in IMAP_URL as IMAP_USER, with an app that you have registered there.
If the app has a secret, set OAUTH_CLIENT_SECRET or OAUTH_CLIENT_SECRET_FILE.

The login renews itself. If it ever ends, run emaildrop login again; it remembers the app.`,
		Example: `  emaildrop login --client-id ID --imap-url imaps://outlook.office365.com/School --imap-user kim@example.com
  emaildrop login --client-id ID --device-url https://id.example/device --token-url https://id.example/token --scope "imap offline_access"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.run(cmd, s); err != nil {
				return fmt.Errorf("not logged in: %s", inert.Line(err.Error(), 600))
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.given.ClientID, "client-id", "", "the id of your app at the provider")
	flags.StringVar(&f.tenant, "tenant", "", "your organisation at Microsoft, if the app is for it alone")
	flags.StringVar(&f.given.AuthURL, "auth-url", "", "another provider's authorization endpoint, to log in by browser")
	flags.StringVar(&f.given.DeviceURL, "device-url", "", "another provider's device endpoint, to log in by code")
	flags.StringVar(&f.given.TokenURL, "token-url", "", "another provider's token endpoint")
	flags.StringVar(&f.scope, "scope", "", "the scopes to ask for, with spaces between them")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the address")
	s.share(cmd, "IMAP_URL", "IMAP_USER")
	return cmd
}

func (f *loginFlags) run(cmd *cobra.Command, s *settings) error {
	box, account, err := s.account()
	if err != nil {
		return err
	}
	provider, err := f.provider(box.URL.Hostname(), account)
	if err != nil {
		return err
	}
	ctx := cli.UntilInterrupted(cmd.Context())
	token, err := provider.Authorize(ctx, login.User{
		Name:   box.User,
		Pasted: cmd.InOrStdin(),
		Enter: func(code, address string) {
			cmd.PrintErrf("Open %s on any device, and enter the code %s\n", inert.Line(address, 300), inert.Line(code, 60))
		},
		Visit: func(address string) {
			cmd.PrintErrf("Log in at:\n\n  %s\n\nIf your browser is on another machine, paste here the address at which it ends up.\n", address)
			if !f.noBrowser {
				browser.Open(address)
			}
		},
	})
	if err != nil {
		return err
	}
	// The token is tried first, so that a login to the wrong account cannot replace a good one.
	box.Token = func(context.Context, string) (string, error) { return token.AccessToken, nil }
	if err := box.CheckLogin(ctx); err != nil {
		return err
	}
	if err := account.Save(ctx, provider, token); err != nil {
		return err
	}
	cmd.PrintErrf("Logged in to %s as %s.\n", account.Server, inert.Line(account.User, 300))
	if box.Password != "" {
		cmd.PrintErrln("Unset IMAP_PASSWORD and IMAP_PASSWORD_FILE, or the password is used instead.")
	}
	return nil
}

// provider returns the provider that the flags name. What they leave out comes from the last login,
// or from what is known of the host.
func (f *loginFlags) provider(host string, account login.Account) (login.Provider, error) {
	last, _ := account.Provider() // A missing or damaged login has nothing to offer.
	p := last
	switch {
	case f.given.TokenURL+f.given.AuthURL+f.given.DeviceURL != "":
		p = f.given
	case last.TokenURL == "" || f.tenant != "":
		p = login.Known(host, f.tenant)
	}
	if f.scope != "" {
		p.Scopes = strings.Fields(f.scope)
	}
	p.ClientID = cmp.Or(f.given.ClientID, last.ClientID)
	if p.ClientID == "" {
		return p, errors.New("register an app with your mail provider, and give its id with --client-id")
	}
	var err error
	p.ClientSecret, err = secret("OAUTH_CLIENT_SECRET")
	if p.ClientSecret == "" && p.ClientID == last.ClientID && p.TokenURL == last.TokenURL {
		p.ClientSecret = last.ClientSecret
	}
	return p, err
}

func logoutCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "logout",
		Short:   "Delete the tokens of emaildrop login",
		Example: "  emaildrop logout",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, account, err := s.account()
			if err != nil {
				return err
			}
			err = account.Forget(cmd.Context())
			if errors.Is(err, fs.ErrNotExist) {
				return errors.New("there is no login for this server and user")
			}
			if err == nil {
				cmd.PrintErrln("The tokens are deleted. To withdraw the app's access too, go to your provider's account page.")
			}
			return err
		},
	}
	s.share(cmd, "IMAP_URL", "IMAP_USER")
	return cmd
}

// account returns the mailbox that the settings name, and the place of its login.
func (s *settings) account() (*imapfeed.Mailbox, login.Account, error) {
	if s.imap == "" || s.imapUser == "" {
		return nil, login.Account{}, errors.New("set IMAP_URL and IMAP_USER first")
	}
	address, password, err := server("IMAP_URL", s.imap, "imap", "IMAP_PASSWORD")
	if err != nil {
		return nil, login.Account{}, err
	}
	box := &imapfeed.Mailbox{URL: address, User: s.imapUser, Password: password}
	config, err := os.UserConfigDir()
	return box, login.Account{Folder: filepath.Join(config, "emaildrop", "logins"), Server: box.Server(), User: box.User}, err
}

// mailbox returns the IMAP folder, with its password or else its login.
func (s *settings) mailbox() (*imapfeed.Mailbox, error) {
	const needs = "IMAP_URL needs IMAP_USER, and IMAP_PASSWORD or IMAP_PASSWORD_FILE"
	if s.imapUser == "" {
		return nil, errors.New(needs)
	}
	box, account, err := s.account()
	switch {
	case box == nil:
		return nil, err
	case box.Password != "":
		return box, nil
	case err == nil:
		_, err = account.Provider()
	}
	if err != nil {
		return nil, fmt.Errorf("%s, or a login: %w", needs, err)
	}
	box.Token = account.Token
	return box, nil
}
