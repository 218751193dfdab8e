package login

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A slowUser is a provider, in memory, whose user enters the code at a given time.
type slowUser struct{ entersAt time.Time }

func (u slowUser) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.URL.Path == "/device": // The code lasts a day, so only emaildrop's own limit can end the login.
		fmt.Fprint(w, `{"device_code":"d","user_code":"ABCD","verification_uri":"https://id.test","expires_in":86400,"interval":7}`)
	case time.Now().Before(u.entersAt):
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"authorization_pending"}`)
	default:
		fmt.Fprint(w, `{"access_token":"a","refresh_token":"r"}`)
	}
	return w.Result(), nil
}

func TestLoginByCodeWaitsFifteenMinutes(t *testing.T) {
	network := http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = network })
	for takes, want := range map[time.Duration]string{
		14*time.Minute + 56*time.Second: "after 14m56s: <nil>",
		15*time.Minute + time.Second:    "after 15m0s: the time ran out after 15 minutes",
		20 * time.Hour:                  "after 15m0s: the time ran out after 15 minutes",
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			http.DefaultTransport = slowUser{start.Add(takes)}
			p := Provider{DeviceURL: "https://id.test/device", TokenURL: "https://id.test/token"}
			_, err := p.Authorize(t.Context(), User{Enter: func(_, _ string) {}})
			if got := fmt.Sprintf("after %v: %v", time.Since(start), err); !strings.HasPrefix(got, want) {
				t.Errorf("a user who takes %v got %q, want %q", takes, got, want)
			}
		})
	}
}

// This flow listens on a real port, which would stop a fake clock. So the deadline is the caller's.
func TestLoginByBrowserEndsAtTheDeadline(t *testing.T) {
	ctx, cancel := context.WithDeadline(t.Context(), time.Unix(1, 0))
	defer cancel()
	p := Provider{AuthURL: "https://id.test/auth", TokenURL: "https://id.test/token"}
	_, err := p.Authorize(ctx, User{Visit: func(string) {}, Pasted: strings.NewReader("")})
	if !strings.Contains(fmt.Sprint(err), "the time ran out; try again") {
		t.Errorf("got %v", err)
	}
}
