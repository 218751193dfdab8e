// Package mcplogin logs the user in to remote MCP servers with OAuth, and keeps the tokens fresh.
//
// It trusts the configuration and the user's state folder. It trusts no server: an address from a
// server's metadata is checked before it is fetched or opened, and no error that reaches a
// gateway's log quotes a server's answer, which could hold a token.
package mcplogin

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// formatVersion is the version of a login's file.
const formatVersion = 1

// A login is what is stored for one server.
type login struct {
	Version int    `json:"version"`
	Binding string `json:"binding"` // see bindingOf

	Resource      string           `json:"resource"`
	TokenURL      string           `json:"token_url"`
	RevocationURL string           `json:"revocation_url,omitempty"`
	ClientID      string           `json:"client_id"`
	ClientSecret  string           `json:"client_secret,omitempty"`
	AuthStyle     oauth2.AuthStyle `json:"auth_style"`
	// MoreScopes are those that the server has since asked for. The next login requests them.
	MoreScopes []string `json:"more_scopes,omitempty"`
	Scopes     []string `json:"scopes,omitempty"`

	AccessToken  string    `json:"access_token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	RefreshAt    time.Time `json:"refresh_at,omitzero"`
}

// take keeps a new token, and plans to refresh it a little before it expires.
func (l *login) take(token *oauth2.Token) {
	l.AccessToken, l.RefreshToken, l.RefreshAt = token.AccessToken, token.RefreshToken, time.Time{}
	if !token.Expiry.IsZero() {
		l.RefreshAt = token.Expiry.Add(-min(time.Minute, time.Until(token.Expiry)/4))
	}
}

func (l *login) isDue() bool { return !l.RefreshAt.IsZero() && time.Now().After(l.RefreshAt) }

// Folder returns where logins are kept. It lies in the boxes' own folder, because every box hides
// that one, whatever the user shares with it.
func Folder() (string, error) {
	state, err := store.StateDir()
	return filepath.Join(state, "argfence", "box", "mcp-logins"), err
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// bindingOf ties a login to a server's name and its whole URL, so that a changed entry finds none.
// It is a digest because a URL may hold a key.
func bindingOf(server mcpconfig.Server) string { return digest(server.Name) + "-" + digest(server.URL) }

// A file holds one login.
type file struct{ folder, binding string }

// A Keeper keeps logins. Its zero value keeps the user's own, and only the scorecard uses another.
type Keeper struct {
	Folder string // This takes the place of [Folder].
	Off    control.Off
}

func (k Keeper) fileOf(server mcpconfig.Server) (file, error) {
	if k.Off.Has(control.BoundLogin) {
		server.URL = "" // The login is then found by the server's name alone.
	}
	if k.Folder != "" {
		return file{k.Folder, bindingOf(server)}, nil
	}
	folder, err := Folder()
	return file{folder, bindingOf(server)}, err
}

func fileOf(server mcpconfig.Server) (file, error) { return Keeper{}.fileOf(server) }

func (f file) path() string { return filepath.Join(f.folder, f.binding+".json") }

// read returns an empty login if there is none.
func (f file) read() (login, error) {
	data, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return login{}, nil
	}
	if err != nil {
		return login{}, err
	}
	l, err := parseLogin(data, f.binding)
	if err != nil {
		return login{}, fmt.Errorf("%s: %w", f.path(), err)
	}
	return l, nil
}

var errNewer = errors.New("a newer argfence wrote this login; upgrade, or log out and in again")

// parseLogin takes a damaged file, or another server's, for no login: logging in again repairs it.
func parseLogin(data []byte, binding string) (l login, _ error) {
	isSound := json.Unmarshal(data, &l) == nil
	switch {
	case l.Version > formatVersion:
		return login{}, errNewer
	case isSound && l.Version == formatVersion && l.Binding == binding:
		return l, nil
	}
	return login{}, nil
}

// write replaces the file at once, so that reading needs no lock. Only the user can read it.
func (f file) write(l login) error {
	l.Version, l.Binding = formatVersion, f.binding
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return textfile.WritePrivate(f.path(), data)
}

// locked runs change while no other process or goroutine changes the login.
func (f file) locked(ctx context.Context, change func() error) error {
	if err := os.MkdirAll(f.folder, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(f.folder, f.binding+".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock the login: %w", err)
	}
	defer lock.Close()
	return change()
}

// Stamp returns a value that changes whenever a server's login does.
func Stamp(server mcpconfig.Server) time.Time {
	f, err := fileOf(server)
	if err != nil {
		return time.Time{}
	}
	info, err := os.Stat(f.path())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
