package mcplogin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestCheckAddress(t *testing.T) {
	const hosted, local = "https://mcp.a.test/mcp", "http://127.0.0.1:9/mcp"
	for _, c := range []struct {
		server, address string
		passes          bool
	}{
		{hosted, "https://login.b.test/authorize", true},
		{local, "http://localhost:8/authorize", true},
		{"https://192.0.2.1/mcp", "https://192.0.2.1/token", true},
		{hosted, "http://login.b.test/", false},
		{hosted, "http://127.0.0.1:8/", false},
		{hosted, "https://app.localhost./", false},
		{hosted, "https://0x7f.1/", false},
		{hosted, "https://192.0.2.1/", false},
		{hosted, "https://good.test@b.test/", false},
		{hosted, "https:b.test", false},
		{local, "file://localhost/notes", false},
		{local, "editor://127.0.0.1/run", false},
		{local, "--help", false},
	} {
		if err := checkAddress(must(url.Parse(c.server)), must(url.Parse(c.address))); (err == nil) != c.passes {
			t.Errorf("%s from %s: %v", c.address, c.server, err)
		}
	}
}

// site is an MCP server and its authorization server in one.
type site struct {
	entry     mcpconfig.Server
	page      string // the authorization endpoint, if not its own
	mu        sync.Mutex
	issued    int
	status    int // of the token endpoint, if it is out of order
	lastToken url.Values
}

func newSite(t *testing.T) *site {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := new(site)
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	s.entry = mcpconfig.Server{Name: "notes", URL: web.URL + "/mcp", OAuth: mcpconfig.OAuth{ClientID: "ours", ClientSecret: "hush"}}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	self := "http://" + r.Host
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		page := self + "/authorize"
		if s.page != "" {
			page = s.page
		}
		fmt.Fprintf(w, `{"issuer":%q,"authorization_endpoint":%q,"token_endpoint":"%[1]s/token","code_challenge_methods_supported":["S256"],
			"token_endpoint_auth_methods_supported":["client_secret_post"]}`, self, page)
	case "/token":
		must(0, r.ParseForm())
		s.lastToken = r.PostForm
		if s.status != 0 {
			http.Error(w, r.PostForm.Encode(), s.status)
			return
		}
		if sent := r.PostForm.Get("refresh_token"); sent != "" && sent != fmt.Sprint("refresh-", s.issued) {
			http.Error(w, "spent", http.StatusBadRequest)
			return
		}
		s.issued++
		fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","token_type":"Bearer","expires_in":3600}`, s.issued)
	case "/mcp":
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer access-", s.issued) {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.RawQuery == "write" {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
			w.WriteHeader(http.StatusForbidden)
		}
	default:
		http.NotFound(w, r)
	}
}

// login plays a user on a machine with no browser, and returns the query of the page that they visited.
func (s *site) login(t *testing.T) (query url.Values, _ error) {
	pasted, keyboard := io.Pipe()
	defer keyboard.Close()
	err := Login(t.Context(), s.entry, User{Pasted: pasted, Visit: func(address string) {
		query = must(url.Parse(address)).Query()
		stray, err := http.Get(query.Get("redirect_uri") + "?code=stray&state=guess")
		if err != nil {
			t.Error(err)
			return
		}
		stray.Body.Close()
		fmt.Fprintf(keyboard, "oops\n%s?code=real&state=%s\n", query.Get("redirect_uri"), query.Get("state"))
	}})
	return query, err
}

func post(entry mcpconfig.Server, query string) (int, error) {
	response, err := (&http.Client{Transport: Transport(entry, http.DefaultTransport)}).Post(entry.URL+query, "text/plain", strings.NewReader("body"))
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func (s *site) age() {
	f := must(fileOf(s.entry))
	l := must(f.read())
	l.RefreshAt = time.Now().Add(-time.Second)
	must(0, f.write(l))
}

func TestLoginWithAConfiguredClient(t *testing.T) {
	s := newSite(t)
	page := must(s.login(t))
	sent := s.lastToken
	if sent.Get("code") != "real" || sent.Get("client_secret") != "hush" || oauth2.S256ChallengeFromVerifier(sent.Get("code_verifier")) != page.Get("code_challenge") {
		t.Errorf("visited %v, and sent %v", page, sent)
	}
	if status := must(post(s.entry, "")); status != http.StatusOK {
		t.Errorf("got status %d", status)
	}
	must(post(s.entry, "?write"))
	if scope := must(s.login(t)).Get("scope"); scope != "write" {
		t.Errorf("the next login asked for %q", scope)
	}
}

func TestOddPageIsNotOpened(t *testing.T) {
	s := newSite(t)
	for _, s.page = range []string{"file://localhost/notes", "editor://127.0.0.1/run", "javascript:void(0)"} {
		if page, err := s.login(t); err == nil || page != nil {
			t.Errorf("%s was opened (%v)", s.page, err)
		}
	}
}

func TestChangedEntryGetsNoToken(t *testing.T) {
	s := newSite(t)
	must(s.login(t))
	moved := s.entry
	moved.URL += "?tenant=other"
	// Not even a copy of the file under the new entry's name counts.
	must(0, os.WriteFile(must(fileOf(moved)).path(), must(os.ReadFile(must(fileOf(s.entry)).path())), 0o600))
	if status := must(post(moved, "")); status != http.StatusUnauthorized {
		t.Errorf("got status %d", status)
	}
}

func TestOneRefreshServesAll(t *testing.T) {
	s := newSite(t)
	must(s.login(t))
	s.age()
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if status, err := post(s.entry, ""); status != http.StatusOK {
				t.Errorf("got status %d (%v)", status, err)
			}
		})
	}
	all.Wait()
	if s.issued != 2 || s.lastToken.Get("resource") != s.entry.URL {
		t.Errorf("%d tokens were issued, the last for %v", s.issued, s.lastToken)
	}
}

func TestOutageKeepsTheLogin(t *testing.T) {
	s := newSite(t)
	must(s.login(t))
	s.issued, s.status = 2, http.StatusServiceUnavailable
	if _, err := post(s.entry, ""); err == nil || strings.Contains(err.Error(), "refresh-1") {
		t.Errorf("got the error %v", err)
	}
	s.issued, s.status = 1, 0
	s.age()
	if status := must(post(s.entry, "")); status != http.StatusOK || s.issued != 2 {
		t.Errorf("got status %d with token %d", status, s.issued)
	}
}

func TestNewerFileIsLeftAlone(t *testing.T) {
	s := newSite(t)
	f := must(fileOf(s.entry))
	must(0, f.locked(context.Background(), func() error { return os.WriteFile(f.path(), []byte(`{"version":2}`), 0o600) }))
	if _, err := s.login(t); !errors.Is(err, errNewer) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseLogin(f *testing.F) {
	f.Add([]byte(`{"version":1,"binding":"b","access_token":"a","refresh_at":"2027-01-01T00:00:00Z"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if l, _ := parseLogin(data, "b"); l.AccessToken != "" && (l.Binding != "b" || l.Version != formatVersion || !json.Valid(data)) {
			t.Errorf("took a token from %q", data)
		}
	})
}
