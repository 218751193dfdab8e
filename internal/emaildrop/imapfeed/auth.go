package imapfeed

import (
	"context"
	"errors"
	"fmt"

	"github.com/emersion/go-imap/v2"
)

// These errors quote nothing of the server's answer, which could repeat the token.
var (
	errTokenRefused = errors.New("the server refused the login's token; check that IMAP is on for this user, and run: emaildrop login")
	errNoXOAuth2    = errors.New("the server does not offer XOAUTH2; set IMAP_PASSWORD")
	errUnavailable  = errors.New("the server cannot check logins just now")
)

// logIn logs in by token if m has one, and otherwise by password.
func (m *Mailbox) logIn(ctx context.Context, s *session) error {
	if m.Token == nil {
		return s.Login(m.User, m.Password).Wait()
	}
	if offered := s.Caps(); offered != nil && !offered.Has(imap.AuthCap("XOAUTH2")) {
		return errNoXOAuth2
	}
	// A token can end before its time, so a refusal earns one more try with a new one.
	refused := ""
	for range 2 {
		token, err := m.Token(ctx, refused)
		if err != nil {
			return err
		}
		err = s.Authenticate(xoauth2{m.User, token})
		if err == nil {
			return nil
		}
		if answer, ok := errors.AsType[*imap.Error](err); !ok || answer.Code == imap.ResponseCodeUnavailable {
			return errUnavailable
		}
		refused = token
	}
	return errTokenRefused
}

// xoauth2 is the SASL mechanism with which Google and Microsoft take OAuth tokens.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", fmt.Appendf(nil, "user=%s\x01auth=Bearer %s\x01\x01", x.user, x.token), nil
}

// Next answers the only challenge there is, a report of failure, with an empty response. The server then refuses.
func (xoauth2) Next([]byte) ([]byte, error) { return nil, nil }
