package model

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/box/clients"
)

// A loginFormat is how one client keeps and refreshes its login.
type loginFormat interface {
	tokens(doc rawjson.Value) tokens
	// request returns the token endpoint, and the fields that it needs besides the refresh token.
	request(doc rawjson.Value) (address string, fields map[string]string)
	// with returns the file's content with new tokens, and all else unchanged.
	with(doc rawjson.Value, g grant) rawjson.Value
	// refreshLocks are held for a whole refresh, and writeLocks while the file is replaced.
	refreshLocks(file string) []string
	writeLocks(file string) []string
}

// withText sets a member, unless the text is empty.
func withText(object rawjson.Value, key, text string) rawjson.Value {
	if text == "" {
		return object
	}
	return object.Set(key, rawjson.Marshal(text))
}

// claudeLogin is Claude Code's .credentials.json.
type claudeLogin struct{}

func (claudeLogin) tokens(doc rawjson.Value) tokens {
	entry := doc.Get("claudeAiOauth")
	t := tokens{access: entry.Get("accessToken").Text(), refresh: entry.Get("refreshToken").Text()}
	if milliseconds, err := strconv.ParseFloat(string(entry.Get("expiresAt")), 64); err == nil {
		t.expires = time.UnixMilli(int64(milliseconds))
	}
	return t
}

func (claudeLogin) request(doc rawjson.Value) (string, map[string]string) {
	entry := doc.Get("claudeAiOauth")
	fields := map[string]string{"client_id": cmp.Or(entry.Get("clientId").Text(), "9d1c250a-e61b-44d9-88ed-5944d1962f5e")}
	for scope := range entry.Get("scopes").Elements() {
		fields["scope"] = strings.TrimSpace(fields["scope"] + " " + scope.Text())
	}
	return "https://platform.claude.com/v1/oauth/token", fields
}

func (claudeLogin) with(doc rawjson.Value, g grant) rawjson.Value {
	entry := withText(doc.Get("claudeAiOauth"), "accessToken", g.Access)
	entry = withText(entry, "refreshToken", g.Refresh)
	expires := time.Now().Add(time.Duration(cmp.Or(g.ExpiresIn, 3600)) * time.Second)
	return doc.Set("claudeAiOauth", entry.Set("expiresAt", rawjson.Marshal(expires.UnixMilli())))
}

// refreshLocks has the lock of earlier versions too.
func (claudeLogin) refreshLocks(file string) []string {
	dir := filepath.Dir(file)
	resolved, _ := filepath.EvalSymlinks(dir)
	return []string{filepath.Join(dir, ".oauth_refresh.lock"), cmp.Or(resolved, dir) + ".lock"}
}

func (claudeLogin) writeLocks(file string) []string {
	return []string{filepath.Join(filepath.Dir(file), ".storage-write.lock")}
}

// codexLogin is Codex's auth.json.
type codexLogin struct{}

func (codexLogin) tokens(doc rawjson.Value) tokens {
	entry := doc.Get("tokens")
	t := tokens{access: entry.Get("access_token").Text(), refresh: entry.Get("refresh_token").Text(), account: entry.Get("account_id").Text()}
	if seconds, ok := clients.Claims(t.access)["exp"].(float64); ok {
		t.expires = time.Unix(int64(seconds), 0)
	}
	return t
}

func (codexLogin) request(rawjson.Value) (string, map[string]string) {
	return "https://auth.openai.com/oauth/token", map[string]string{"client_id": "app_EMoamEEZ73f0CkXaXp7hrann"}
}

func (codexLogin) with(doc rawjson.Value, g grant) rawjson.Value {
	entry := withText(doc.Get("tokens"), "access_token", g.Access)
	entry = withText(entry, "refresh_token", g.Refresh)
	entry = withText(entry, "id_token", g.ID)
	return withText(doc.Set("tokens", entry), "last_refresh", time.Now().UTC().Format(time.RFC3339))
}

// refreshLocks only keeps boxes apart. Codex takes no lock, but reads the file again before it refreshes.
func (codexLogin) refreshLocks(file string) []string {
	return []string{filepath.Join(filepath.Dir(file), ".argfence-refresh.lock")}
}

func (codexLogin) writeLocks(string) []string { return nil }
