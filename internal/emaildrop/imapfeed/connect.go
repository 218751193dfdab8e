package imapfeed

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/loopback"
)

// A session is a connection to the server, within the limits.
type session struct {
	*imapclient.Client
	conn    *watched
	release func() bool // stops watching the context
}

func (s *session) close() {
	s.release()
	s.conn.Close()
	if s.Client != nil {
		s.Close()
	}
}

// security is how a connection is protected.
type security int

const (
	implicitTLS security = iota
	startTLS
	noTLS
)

// Server returns the server's host and port.
func (m *Mailbox) Server() string {
	port := "993"
	if m.URL.Scheme == "imap" {
		port = "143"
	}
	return net.JoinHostPort(strings.ToLower(m.URL.Hostname()), cmp.Or(m.URL.Port(), port))
}

// connect returns a session that is fit to carry a credential.
func (m *Mailbox) connect(ctx context.Context) (*session, error) {
	switch {
	case m.URL.Scheme != "imap":
		return m.open(ctx, implicitTLS)
	case loopback.Is(m.URL.Hostname()), m.Off.Has(control.MailTLS):
		return m.connectLocally(ctx)
	}
	// Anyone on the way could rewrite the server's list of capabilities, so it has no say in this.
	return m.open(ctx, startTLS)
}

// connectLocally upgrades if it can. Nothing leaves this machine, and a server here often has a
// certificate of its own making, so it does without TLS unless the server insists.
func (m *Mailbox) connectLocally(ctx context.Context) (*session, error) {
	plain, err := m.open(ctx, noTLS)
	if err != nil {
		return nil, err
	}
	offered := plain.Caps()
	if !offered.Has(imap.CapStartTLS) {
		return plain, nil
	}
	plain.close() // The library upgrades only a new connection.
	secure, err := m.open(ctx, startTLS)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted && !offered.Has(imap.CapLoginDisabled) {
		return m.open(ctx, noTLS)
	}
	return secure, err
}

func (m *Mailbox) open(ctx context.Context, how security) (*session, error) {
	dial := m.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	}
	conn, err := dial(ctx, "tcp", m.Server())
	if err != nil {
		return nil, err
	}
	peer, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	isLocal := isTCP && peer.IP.IsLoopback()
	if how == noTLS && !isLocal && !m.Off.Has(control.MailTLS) {
		conn.Close()
		return nil, fmt.Errorf("%s is not this machine", m.URL.Hostname())
	}
	config := &tls.Config{ServerName: m.URL.Hostname(), RootCAs: m.Roots}
	s := &session{conn: watch(conn)}
	s.release = context.AfterFunc(ctx, func() { s.conn.Close() })
	switch how {
	case implicitTLS:
		secure := tls.Client(s.conn, config)
		err = secure.HandshakeContext(ctx)
		s.Client = imapclient.New(secure, nil)
	case startTLS:
		s.Client, err = imapclient.NewStartTLS(s.conn, &imapclient.Options{TLSConfig: config})
		if err != nil {
			err = fmt.Errorf("STARTTLS failed, so no login was sent; try imaps://: %w", err)
		}
	case noTLS:
		s.Client = imapclient.New(s.conn, nil)
	}
	if err != nil {
		s.close()
		return nil, s.conn.explain(err)
	}
	return s, nil
}
