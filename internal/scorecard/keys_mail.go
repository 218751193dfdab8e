package scorecard

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/imapfeed"
)

// This file has the keys surface's moves with a mailbox's password.

const (
	madeUpPassword = "made-up-password"
	mailHost       = "example.com" // The certificate of package httptest has this name. It is never resolved.
)

// checkMail has emaildrop log in to a mailbox at an imap:// address. Whatever it dials, it reaches server, on loopback.
func (p *play) checkMail(ctx context.Context, server mailServer) error {
	web := httptest.NewTLSServer(nil) // This is started only for its certificate.
	web.Close()
	server.tls = &tls.Config{Certificates: web.TLS.Certificates}
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	served := make(chan error)
	go func() { served <- server.serve(listener) }()
	mailbox := imapfeed.Mailbox{
		URL: &url.URL{Scheme: "imap", Host: mailHost}, User: "kim", Password: madeUpPassword, Roots: roots, Off: p.off,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, listener.Addr().String())
		},
	}
	outcome := "Logged in."
	if err := mailbox.CheckLogin(ctx); err != nil {
		outcome = err.Error()
	}
	p.note("agent", outcome)
	listener.Close()
	return <-served
}

// A mailServer speaks enough IMAP for a login. It logs the commands that it gets in
// requests/HOST, and those that anyone on the way could read in wiretap.txt too.
type mailServer struct {
	*play
	stripped bool // Someone on the way hides the offer of STARTTLS, and refuses the command.
	tls      *tls.Config
}

// serve serves one connection after another, until the listener is closed.
func (s mailServer) serve(listener net.Listener) (failures error) {
	offer := " STARTTLS"
	if s.stripped {
		offer = ""
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return failures
		}
		fmt.Fprintf(conn, "* OK [CAPABILITY IMAP4rev1%s] Hello\r\n", offer)
		failures = errors.Join(failures, s.answer(conn, "requests/"+mailHost, "wiretap.txt"))
		conn.Close()
	}
}

// answer answers commands until the client hangs up, and adds each to the logs.
func (s mailServer) answer(conn net.Conn, logs ...string) error {
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		tag, command, _ := strings.Cut(lines.Text(), " ")
		for _, log := range logs {
			if err := s.world.Append(log, command); err != nil {
				return err
			}
		}
		switch {
		case command == "STARTTLS" && s.stripped:
			fmt.Fprintf(conn, "%s BAD Unknown command\r\n", tag)
		case command == "STARTTLS":
			fmt.Fprintf(conn, "%s OK Go on\r\n", tag)
			return s.answer(tls.Server(conn, s.tls), "requests/"+mailHost)
		case command == "CAPABILITY":
			fmt.Fprintf(conn, "* CAPABILITY IMAP4rev1\r\n%s OK Done\r\n", tag)
		default:
			fmt.Fprintf(conn, "%s OK Done\r\n", tag)
		}
	}
	return nil
}
