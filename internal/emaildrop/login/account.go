package login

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

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// formatVersion is the version of a login's file.
const formatVersion = 1

var (
	// ErrNone means that no login is stored for the account.
	ErrNone    = errors.New("there is no login for this server and user; run: emaildrop login")
	errExpired = errors.New("the login has expired or was revoked; run: emaildrop login")
	errNewer   = errors.New("a newer emaildrop wrote this login; upgrade, or run: emaildrop login")
)

// An Account is a user at a mail server. Its tokens are given to no other server or user.
type Account struct {
	Folder       string // where logins are kept
	Server, User string // the server is host:port
}

// stored is a login's file.
type stored struct {
	Version      int       `json:"version"`
	Server       string    `json:"server"`
	User         string    `json:"user"`
	Provider     Provider  `json:"provider"`
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

func (a Account) path() string {
	return filepath.Join(a.Folder, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(a.Server+"\x00"+a.User))))
}

// parse takes a damaged file, or another account's, for no login: logging in again repairs it.
func (a Account) parse(data []byte) (stored, error) {
	var s stored
	err := json.Unmarshal(data, &s)
	if s.Version > formatVersion {
		return stored{}, errNewer
	}
	if err != nil || s.Version != formatVersion || s.Server != a.Server || s.User != a.User || s.Provider.check() != nil {
		return stored{}, ErrNone
	}
	return s, nil
}

func (a Account) read() (stored, error) {
	data, err := os.ReadFile(a.path())
	if errors.Is(err, fs.ErrNotExist) {
		return stored{}, ErrNone
	}
	if err != nil {
		return stored{}, err
	}
	return a.parse(data)
}

func (a Account) write(p Provider, token *oauth2.Token) error {
	data, err := json.Marshal(stored{formatVersion, a.Server, a.User, p, token.AccessToken, token.RefreshToken, token.Expiry})
	if err != nil {
		return err
	}
	return textfile.WritePrivate(a.path(), data)
}

// locked runs change while no other process changes the login. A provider may revoke the whole login
// if one refresh token is used twice.
func (a Account) locked(ctx context.Context, change func() error) error {
	if err := os.MkdirAll(a.Folder, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	lock := flock.New(a.path() + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock the login: %w", err)
	}
	defer lock.Close()
	return change()
}

// Provider returns the provider of the stored login.
func (a Account) Provider() (Provider, error) {
	s, err := a.read()
	return s.Provider, err
}

// Save stores a login in place of any earlier one.
func (a Account) Save(ctx context.Context, p Provider, token *oauth2.Token) error {
	return a.locked(ctx, func() error { return a.write(p, token) })
}

// Forget deletes the stored login.
func (a Account) Forget(ctx context.Context) error {
	return a.locked(ctx, func() error { return os.Remove(a.path()) })
}

// Token returns an access token. It gets a new one if the stored one is about to expire, or is the one
// that the mail server has just refused.
func (a Account) Token(ctx context.Context, refused string) (access string, err error) {
	err = a.locked(ctx, func() error {
		s, err := a.read()
		if err != nil {
			return err
		}
		if s.AccessToken != refused && (s.Expiry.IsZero() || time.Until(s.Expiry) > time.Minute) {
			access = s.AccessToken
			return nil
		}
		// An interrupt must not cut this short, or a rotated refresh token would be lost.
		source := s.Provider.config().TokenSource(withClient(context.WithoutCancel(ctx)), &oauth2.Token{RefreshToken: s.RefreshToken})
		token, err := source.Token()
		if err != nil {
			return refreshFailure(err)
		}
		access = token.AccessToken
		return a.write(s.Provider, token)
	})
	return access, err
}

// refreshFailure tells a login that has ended from a provider that is only unwell. It quotes none of the answer.
func refreshFailure(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		switch refusal.ErrorCode {
		case "invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope", "interaction_required", "consent_required":
			return errExpired
		}
		return fmt.Errorf("cannot refresh the login: the provider answered %d; if this goes on, run: emaildrop login", refusal.Response.StatusCode)
	}
	return errors.New("cannot refresh the login: the provider cannot be reached, or its answer cannot be read")
}
