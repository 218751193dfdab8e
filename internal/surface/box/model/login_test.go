//go:build unix

package model_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A loginCase is one client's login, whose access token has expired.
type loginCase struct{ command, file, content, route, endpoint string }

var loginCases = []loginCase{
	{"claude", ".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"old-access","refreshToken":"old-refresh","expiresAt":1},"other":12345678901234567890}`,
		messagesURL, "https://platform.claude.com/v1/oauth/token"},
	{"codex", ".codex/auth.json", `{"tokens":{"access_token":"e30.` + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1}`)) + `.old-access","refresh_token":"old-refresh"},"other":12345678901234567890}`,
		"https://chatgpt.com/backend-api/codex/responses", "https://auth.openai.com/oauth/token"},
}

// renewed returns the file as the client outside would write it after its own refresh.
func (c loginCase) renewed() string {
	return strings.NewReplacer("e30.", "", "old-", "their-", `"expiresAt":1`, `"expiresAt":4102444800000`).Replace(c.content)
}

// start returns a rig whose token endpoint first runs during, and then grants if that returns true.
func (c loginCase) start(t *testing.T, during func(file string) bool) (g *rig, file string, refreshes *atomic.Int32) {
	g = newRig(t, c.command, map[string]string{c.file: c.content})
	file, refreshes = filepath.Join(g.config.Host.Home, c.file), new(atomic.Int32)
	model := g.upstream
	g.upstream = func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.String() != c.endpoint && !strings.Contains(r.Header.Get("Authorization"), "old-"):
			model(w, r)
		case r.URL.String() == c.endpoint && refreshes.Add(1) == 1 && strings.Contains(string(body), "old-refresh") && during(file):
			_, _ = io.WriteString(w, `{"access_token":"new-access","refresh_token":"new-refresh","expires_in":3600}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	return g, file, refreshes
}

func read(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func TestLoginIsRefreshedOnceAndSaved(t *testing.T) {
	for _, c := range loginCases {
		g, file, refreshes := c.start(t, func(string) bool { return true })
		// Some people keep such files elsewhere, behind a link.
		g.must(os.Rename(file, file+".real"))
		g.must(os.Symlink(file+".real", file))
		var requests sync.WaitGroup
		for range 8 {
			requests.Go(func() {
				if w := g.post(c.route, hello); w.Code != http.StatusOK {
					t.Errorf("%d %s", w.Code, w.Body)
				}
			})
		}
		requests.Wait()
		g.wantIn(g.left(), true, "Bearer new-access")
		g.wantIn(read(file+".real"), true, "new-access", "new-refresh", "12345678901234567890")
		entries, _ := os.ReadDir(filepath.Dir(file))
		info, _ := os.Stat(file)
		if refreshes.Load() != 1 || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %d refreshes left %v, with the mode %v", c.command, refreshes.Load(), entries, info.Mode())
		}
	}
}

func TestTheClientOutsideRefreshesAtTheSameTime(t *testing.T) {
	for _, c := range loginCases {
		for _, granted := range []bool{false, true} {
			g, file, _ := c.start(t, func(file string) bool {
				_ = os.WriteFile(file, []byte(c.renewed()), 0o600)
				return granted
			})
			if w := g.post(c.route, hello); w.Code != http.StatusOK || read(file) != c.renewed() {
				t.Errorf("%s: %d, and the file is %s", c.command, w.Code, read(file))
			}
			g.wantIn(g.left(), true, "their-access")
		}
	}
}

func TestClaudeCodesLockIsHonoured(t *testing.T) {
	c := loginCases[0]
	g, file, refreshes := c.start(t, func(string) bool { return true })
	lock := filepath.Join(filepath.Dir(file), ".oauth_refresh.lock")
	g.must(os.Mkdir(lock, 0o700))
	time.AfterFunc(200*time.Millisecond, func() {
		_ = os.WriteFile(file, []byte(c.renewed()), 0o600)
		os.Remove(lock)
	})
	if w := g.post(c.route, hello); w.Code != http.StatusOK || refreshes.Load() != 0 {
		t.Errorf("%d, after %d refreshes", w.Code, refreshes.Load())
	}

	g, file, _ = c.start(t, func(string) bool { return true })
	abandoned := filepath.Join(filepath.Dir(file), ".oauth_refresh.lock")
	g.must(os.Mkdir(abandoned, 0o700))
	g.must(os.Chtimes(abandoned, time.Unix(1, 0), time.Unix(1, 0)))
	g.post(c.route, hello)
	g.wantIn(read(file), true, "new-refresh")
}

func TestARejectedTokenIsRefreshed(t *testing.T) {
	c := loginCases[0]
	c.content = strings.Replace(c.content, `"expiresAt":1`, `"expiresAt":4102444800000`, 1)
	g, _, _ := c.start(t, func(string) bool { return true })
	if w := g.post(c.route, hello); w.Code != http.StatusOK {
		t.Errorf("%d %s", w.Code, w.Body)
	}
}

func TestAFailedRefreshKeepsTheFileAndNamesTheRemedy(t *testing.T) {
	for _, c := range loginCases {
		g, file, refreshes := c.start(t, func(string) bool { return false })
		for range 3 {
			g.wantIn(g.post(c.route, hello).Body.String(), true, "outside the box")
		}
		if read(file) != c.content || refreshes.Load() != 1 {
			t.Errorf("after %d refreshes, the file is %s", refreshes.Load(), read(file))
		}
	}
}

func TestKeyHelperRunsOutside(t *testing.T) {
	g := newRig(t, "claude", map[string]string{".claude/settings.json": `{"apiKeyHelper":"cat key"}`, "key": "helped-key\n"}, "PATH="+os.Getenv("PATH"))
	g.post(messagesURL, hello)
	g.wantIn(g.left(), true, "X-Api-Key: helped-key\r\n")
}
