package e2e_test

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// mailProvider is an OAuth server that rotates its refresh tokens. Dovecot asks it whose a token is.
type mailProvider struct {
	*httptest.Server
	sync.Mutex
	issued, lifetime           int
	access, refresh, challenge string
}

func startMailProvider(t *testing.T) *mailProvider {
	p := &mailProvider{lifetime: 3600}
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	return p
}

func (p *mailProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.Lock()
	defer p.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/introspect":
		fmt.Fprintf(w, `{"active": "%t", "username": "kim"}`, r.FormValue("token") == p.access)
	case "/device":
		fmt.Fprintf(w, `{"device_code": "device", "user_code": "WXYZ", "verification_uri": %q, "interval": 1, "expires_in": 600}`, p.URL)
	case "/auth":
		p.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=code&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	case "/token":
		byBrowser := r.FormValue("code") == "code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == p.challenge
		byRefresh := p.refresh != "" && r.FormValue("refresh_token") == p.refresh
		if r.FormValue("client_id") != "app" || !byBrowser && !byRefresh && r.FormValue("device_code") != "device" {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		p.issued++
		p.access, p.refresh = fmt.Sprint("t0ken-a", p.issued), fmt.Sprint("t0ken-r", p.issued)
		fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "expires_in": %d}`, p.access, p.refresh, p.lifetime)
	}
}

func (p *mailProvider) with(change func()) {
	p.Lock()
	defer p.Unlock()
	change()
}

const dovecotOAuth = `ssl = yes
ssl_cert = <DIR/cert.pem
ssl_key = <DIR/key.pem
info_log_path = DIR/info.log
auth_mechanisms = plain xoauth2
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = DIR/oauth2.conf
}
`

// startSecureDovecot serves a mail over STARTTLS, to a password or to p's tokens. It returns a drop
// folder that trusts it, and the path of its log.
func startSecureDovecot(t *testing.T, p *mailProvider) (*dropFolder, string) {
	web := httptest.NewTLSServer(nil) // only for its certificate
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	maildir, port := startDovecotWith(t, strings.Replace(dovecotConfig, "driver = static", "driver = static\n  mechanisms = plain", 1)+dovecotOAuth, map[string]string{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		"oauth2.conf": "introspection_mode = post\nintrospection_url = " + p.URL + "/introspect\n" +
			"username_attribute = username\nactive_attribute = active\nactive_value = true\n",
	})
	dir := filepath.Dir(maildir)
	d := newDrop(t, "IMAP_URL=imap://127.0.0.1:"+port+"/INBOX", "IMAP_USER=kim", "SSL_CERT_FILE="+dir+"/cert.pem")
	d.env = append(d.env, "HOME="+d.home)
	return d, dir + "/info.log"
}

func wantLoginOverTLS(t *testing.T, log, method string) {
	t.Helper()
	var text []byte
	eventually(t, "a login in Dovecot's log", func() bool {
		text, _ = os.ReadFile(log)
		return strings.Contains(string(text), "Login: ")
	})
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "Login: ") && (!strings.Contains(line, " TLS,") || !strings.Contains(line, "method="+method)) {
			t.Errorf("want %s over TLS: %s", method, line)
		}
	}
}

func TestEmaildropUpgradesToTLS(t *testing.T) {
	d, log := startSecureDovecot(t, startMailProvider(t))
	d.env = append(d.env, "IMAP_PASSWORD=s3cret")
	d.once("")
	d.wantEvents("2027-02-03T10:00Z#0")
	wantLoginOverTLS(t, log, "PLAIN")
}

func TestEmaildropLogsInByCode(t *testing.T) {
	p := startMailProvider(t)
	d, log := startSecureDovecot(t, p)
	var said string
	run := func(want string, args ...string) {
		t.Helper()
		out, _ := d.command(args...).CombinedOutput()
		said += string(out)
		if !strings.Contains(string(out), want) {
			t.Fatalf("%v: want %q, got:\n%s", args, want, out)
		}
	}
	wantIssued := func(n int) {
		t.Helper()
		said += d.once("")
		p.with(func() {
			if p.issued != n {
				t.Errorf("%d tokens were issued, want %d", p.issued, n)
			}
		})
	}
	d.once("emaildrop login")
	run("enter the code WXYZ", "login", "--client-id=app", "--device-url="+p.URL+"/device", "--token-url="+p.URL+"/token")
	wantIssued(1)
	d.wantEvents("2027-02-03T10:00Z#0")
	wantLoginOverTLS(t, log, "XOAUTH2")

	// The token ends early, and its successors are about to expire from the start.
	p.with(func() { p.access, p.lifetime = "ended", 5 })
	wantIssued(2)
	wantIssued(3)

	run("no login for this server and user", "--once", "--imap-user=lee")
	p.with(func() { p.access, p.refresh = "ended", "" })
	said += d.once("run: emaildrop login")
	run("Logged in", "login")
	said += d.once("")

	files, _ := filepath.Glob(d.home + "/.config/emaildrop/logins/*.json")
	if len(files) != 1 {
		t.Fatalf("logins: %v", files)
	}
	wantPrivate(t, files[0])
	if strings.Contains(said, "t0ken") {
		t.Errorf("a token is in:\n%s", said)
	}
	run("deleted", "logout")
	d.once("no login")
}

func TestEmaildropLogsInByBrowser(t *testing.T) {
	p := startMailProvider(t)
	d, _ := startSecureDovecot(t, p)
	command := d.command("login", "--no-browser", "--client-id=app", "--auth-url="+p.URL+"/auth", "--token-url="+p.URL+"/token")
	stderr, err := command.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	startUntilCleanup(t, command)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		t.Log(lines.Text())
		if page := strings.TrimSpace(lines.Text()); strings.HasPrefix(page, p.URL) {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}
	}
	d.once("")
	d.wantEvents("2027-02-03T10:00Z#0")
}

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%s is not private: %v, %v", path, info, err)
	}
}
