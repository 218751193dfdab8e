package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// expired returns an account whose access token has expired, and whose provider answers with handler.
func expired(t *testing.T, handler http.HandlerFunc) Account {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	a := Account{Folder: t.TempDir(), Server: "mail.example:993", User: "kim"}
	p := Provider{DeviceURL: server.URL, TokenURL: server.URL, ClientID: "app"}
	if err := a.Save(t.Context(), p, &oauth2.Token{AccessToken: "old", RefreshToken: "secret-0", Expiry: time.Unix(1, 0)}); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestOneRefreshServesAll(t *testing.T) {
	var calls atomic.Int32
	a := expired(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"access_token":"new-%d","expires_in":3600}`, calls.Add(1))
	})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if token, err := a.Token(t.Context(), ""); token != "new-1" {
				t.Errorf("got %q, %v", token, err)
			}
		})
	}
	group.Wait()
	if s, err := a.read(); s.RefreshToken != "secret-0" {
		t.Errorf("a refresh token that was not rotated is now %q (%v)", s.RefreshToken, err)
	}
}

func TestFailedRefreshQuotesNothingAndKeepsTheLogin(t *testing.T) {
	for answer, want := range map[struct {
		status int
		body   string
	}]string{
		{400, `{"error":"invalid_grant","error_description":"secret-0 is revoked"}`}: "expired or was revoked; run: emaildrop login",
		{503, `secret-0`}:       "answered 503",
		{307, ``}:               "answered 307",
		{200, `["secret-0", 1`}: "cannot be read",
	} {
		a := expired(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(answer.status)
			fmt.Fprint(w, answer.body)
		})
		_, err := a.Token(t.Context(), "")
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "secret-0") {
			t.Errorf("%v: got %v", answer, err)
		}
		if s, _ := a.read(); s.RefreshToken != "secret-0" {
			t.Errorf("%v: the login is lost", answer)
		}
	}
}

func TestLoginIsBoundAndVersioned(t *testing.T) {
	a := expired(t, nil)
	data, err := os.ReadFile(a.path())
	if err != nil {
		t.Fatal(err)
	}
	for _, other := range []Account{{Server: "evil.example:993", User: a.User}, {Server: a.Server, User: "lee"}} {
		if _, err := other.parse(data); !errors.Is(err, ErrNone) {
			t.Errorf("%v: got %v", other, err)
		}
	}
	if _, err := a.parse([]byte(`{"version":2}`)); !errors.Is(err, errNewer) {
		t.Errorf("got %v", err)
	}
}

func TestProviders(t *testing.T) {
	for want, providers := range map[bool][]Provider{
		true: {Known("Outlook.Office365.com", ""), Known("imap.gmail.com", "")},
		false: {
			Known("imap.gmail.com.example", ""),
			{AuthURL: "https://id.example", TokenURL: "http://id.example"},
			{DeviceURL: "file:///x", TokenURL: "https://id.example"},
		},
	} {
		for _, p := range providers {
			if err := p.check(); (err == nil) != want {
				t.Errorf("%+v: %v", p, err)
			}
		}
	}
	if got := Known("outlook.office.com", "school").DeviceURL; got != "https://login.microsoftonline.com/school/oauth2/v2.0/devicecode" {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"version":1,"server":"s:993","user":"kim","provider":{"auth_url":"https://a","token_url":"https://a"}}`)
	a := Account{Server: "s:993", User: "kim"}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := a.parse([]byte(text)); err == nil && (s.Server != a.Server || s.User != a.User || s.Provider.check() != nil) {
			t.Errorf("accepted %+v", s)
		}
	})
}
