package imapfeed

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// A fakeServer records the commands that it hears. No one trusts its certificate.
type fakeServer struct {
	greeting, toStartTLS, toAuthenticate string

	heard strings.Builder
	mutex sync.Mutex
}

// mailbox starts f on loopback, and returns a mailbox that reaches it under any host's name.
func (f *fakeServer) mailbox(t *testing.T, host string) *Mailbox {
	web := httptest.NewTLSServer(nil) // only for its certificate
	web.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go f.serve(conn, web.TLS.Certificates)
		}
	}()
	return &Mailbox{
		URL: &url.URL{Scheme: "imap", Host: host}, User: "kim", Password: "s3cret",
		Dial: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", listener.Addr().String())
		},
	}
}

func (f *fakeServer) serve(conn net.Conn, certificates []tls.Certificate) {
	defer conn.Close()
	fmt.Fprintf(conn, "* %s hello\r\n", f.greeting)
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		tag, command, _ := strings.Cut(lines.Text(), " ")
		f.mutex.Lock()
		f.heard.WriteString(command + "\n")
		f.mutex.Unlock()
		switch {
		case command == "STARTTLS" && f.toStartTLS == "OK":
			fmt.Fprintf(conn, "%s OK go on\r\n", tag)
			_ = tls.Server(conn, &tls.Config{Certificates: certificates}).Handshake()
			return
		case command == "STARTTLS":
			fmt.Fprintf(conn, "%s %s no\r\n", tag, f.toStartTLS)
		case strings.HasPrefix(command, "AUTHENTICATE"):
			fmt.Fprintf(conn, "%s %s\r\n", tag, f.toAuthenticate)
		default:
			fmt.Fprintf(conn, "%s OK done\r\n", tag)
		}
	}
}

func (f *fakeServer) count(text string) int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return strings.Count(f.heard.String(), text)
}

func TestPasswordInTheClear(t *testing.T) {
	const offered = "OK [CAPABILITY IMAP4rev1 STARTTLS]"
	for name, c := range map[string]struct {
		host, greeting, toStartTLS string
		sent                       bool
	}{
		"stripped":              {"mail.example", "OK [CAPABILITY IMAP4rev1]", "BAD", false},
		"refused":               {"mail.example", offered, "NO", false},
		"untrusted":             {"mail.example", offered, "OK", false},
		"already logged in":     {"mail.example", "PREAUTH [CAPABILITY IMAP4rev1]", "BAD", false},
		"a name like loopback":  {"127.0.0.1.example", "OK [CAPABILITY IMAP4rev1]", "BAD", false},
		"local with no TLS":     {"localhost", "OK [CAPABILITY IMAP4rev1]", "BAD", true},
		"local and self-signed": {"localhost", offered, "OK", true},
		"local and insisting":   {"localhost", "OK [CAPABILITY IMAP4rev1 STARTTLS LOGINDISABLED]", "OK", false},
	} {
		server := &fakeServer{greeting: c.greeting, toStartTLS: c.toStartTLS}
		err := server.mailbox(t, c.host).CheckLogin(t.Context())
		if sent := server.count("s3cret") > 0; sent != c.sent || (err == nil) != c.sent {
			t.Errorf("%s: sent is %t, with error %v", name, sent, err)
		}
	}
}

func TestRefusedToken(t *testing.T) {
	server := &fakeServer{greeting: "OK [CAPABILITY IMAP4rev1 SASL-IR AUTH=XOAUTH2]", toAuthenticate: "NO token-x is bad"}
	box := server.mailbox(t, "localhost")
	var refusals []string
	box.Token = func(_ context.Context, refused string) (string, error) {
		refusals = append(refusals, refused)
		return "token-x", nil
	}
	err := box.CheckLogin(t.Context())
	if text := fmt.Sprint(err); !strings.Contains(text, "emaildrop login") || strings.Contains(text, "token-x") {
		t.Errorf("got %v", err)
	}
	if strings.Join(refusals, ",") != ",token-x" || server.count("s3cret") > 0 {
		t.Errorf("refusals: %q, passwords: %d", refusals, server.count("s3cret"))
	}
}
