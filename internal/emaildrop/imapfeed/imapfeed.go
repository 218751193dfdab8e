// Package imapfeed reads new mail from an IMAP folder and changes nothing
// there: it opens the folder with EXAMINE and fetches with PEEK.
package imapfeed

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// A Mailbox is a folder on a server.
type Mailbox struct {
	URL            *url.URL // imaps://host/folder, or imap:// for STARTTLS; with no password in it
	User, Password string
	// Token, if set, takes the password's place. It returns an OAuth access token, and a new one if
	// its own is the one that the server has refused.
	Token func(ctx context.Context, refused string) (string, error)

	// Only tests and the scorecard set these.
	Dial  func(ctx context.Context, network, address string) (net.Conn, error)
	Roots *x509.CertPool // These take the place of the system's.
	Off   control.Off
}

func (m *Mailbox) String() string { return fmt.Sprintf("%s as %s", m.URL, m.User) }

// A Position is a folder's UIDVALIDITY, in its high half, and a mail's UID. Zero is before all mail.
type Position uint64

func (p Position) validity() uint32 { return uint32(p >> 32) }
func (p Position) uid() imap.UID    { return imap.UID(p) }
func (p Position) String() string   { return fmt.Sprintf("%d-%08d", p.validity(), p.uid()) }

// Fetch delivers the mail after a position, oldest first. If the server has
// renumbered the folder, that is all of it. An oversized mail is cut just past the limit.
func (m *Mailbox) Fetch(ctx context.Context, after Position, deliver func(Position, []byte) error) (err error) {
	s, err := m.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	defer func() { err = s.conn.explain(err) }()

	if err := m.logIn(ctx, s); err != nil {
		return fmt.Errorf("cannot log in: %w", err)
	}
	client := s.Client
	folder, err := client.Select(cmp.Or(strings.Trim(m.URL.Path, "/"), "INBOX"), &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		return fmt.Errorf("cannot open the folder: %w", err)
	}
	start := Position(folder.UIDValidity) << 32
	if after.validity() != folder.UIDValidity {
		after = start
	}
	found, err := client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: after.uid() + 1}}}}, nil).Wait()
	if err != nil {
		return err
	}
	if err := checkCount(found); err != nil {
		return err
	}
	for _, uid := range slices.Sorted(slices.Values(found.AllUIDs())) {
		if uid <= after.uid() { // "n:*" always holds the last mail
			continue
		}
		s.conn.renew()
		data, err := peek(client, uid)
		if err == nil && data != nil {
			err = deliver(start|Position(uid), data)
		}
		if err != nil {
			return err
		}
	}
	_ = client.Logout().Wait() // all mail has been delivered
	return nil
}

// CheckLogin logs in, and out again.
func (m *Mailbox) CheckLogin(ctx context.Context) error {
	s, err := m.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if err := m.logIn(ctx, s); err != nil {
		return s.conn.explain(err)
	}
	_ = s.Logout().Wait() // the login has worked
	return nil
}

// peek returns a mail, or nil if it has been removed meanwhile.
func peek(client *imapclient.Client, uid imap.UID) (data []byte, err error) {
	const limit = mail.MaxSize + 1
	command := client.Fetch(imap.UIDSetNum(uid), &imap.FetchOptions{
		BodySection: []*imap.FetchItemBodySection{{Peek: true, Partial: &imap.SectionPartial{Size: limit}}},
	})
	for message := command.Next(); message != nil; message = command.Next() {
		for item := message.Next(); item != nil; item = message.Next() {
			if body, ok := item.(imapclient.FetchItemDataBodySection); ok && body.Literal != nil {
				data, err = io.ReadAll(io.LimitReader(body.Literal, limit))
			}
		}
	}
	return data, cmp.Or(command.Close(), err)
}
