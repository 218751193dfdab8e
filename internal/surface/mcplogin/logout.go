package mcplogin

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/oauth2"
)

// Logout deletes the logins of every server with a name, and asks each server to revoke its tokens.
// It returns how many it deleted, and how many of those were revoked.
func Logout(ctx context.Context, name string) (deleted, revoked int, _ error) {
	folder, err := Folder()
	if err != nil {
		return 0, 0, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, 0, err
	}
	for _, entry := range entries {
		binding, isLogin := strings.CutSuffix(entry.Name(), ".json")
		if !isLogin || !strings.HasPrefix(binding, digest(name)+"-") {
			continue
		}
		var l login
		f := file{folder, binding}
		err := f.locked(ctx, func() error {
			l, _ = f.read() // One that cannot be read is deleted all the same.
			return os.Remove(f.path())
		})
		if err != nil {
			return deleted, revoked, err
		}
		deleted++
		if l.revoke(ctx) {
			revoked++
		}
	}
	return deleted, revoked, nil
}

// revoke follows RFC 7009, and reports whether the server agreed.
func (l login) revoke(ctx context.Context) bool {
	issuer, err := url.Parse(l.TokenURL)
	if err != nil || l.RevocationURL == "" || l.AccessToken == "" {
		return false
	}
	form := url.Values{"token": {cmp.Or(l.RefreshToken, l.AccessToken)}, "client_id": {l.ClientID}}
	if l.ClientSecret != "" && l.AuthStyle == oauth2.AuthStyleInParams {
		form.Set("client_secret", l.ClientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if l.ClientSecret != "" && !form.Has("client_secret") {
		request.SetBasicAuth(url.QueryEscape(l.ClientID), url.QueryEscape(l.ClientSecret))
	}
	response, err := newClient(guard{issuer, http.DefaultTransport}).Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}
