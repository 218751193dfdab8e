package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/textfile"
)

const (
	// earlyRefresh is how long before its end a token is replaced.
	earlyRefresh = 2 * time.Minute
	// renewalGap is the least time between two renewals, so that a box cannot wear a login out.
	renewalGap = 30 * time.Second
	// refreshTimeout is well under the age at which others take a lock for abandoned.
	refreshTimeout = 20 * time.Second
)

// A login is a client's real file of OAuth tokens. The client may be using it outside, and
// a refresh token works only once, so the file is read anew each time and is the only truth.
type login struct {
	file      string
	format    loginFormat
	transport http.RoundTripper
	log       *slog.Logger

	tried   time.Time // when a refresh was last asked for
	spent   string    // the refresh token that unsaved replaces
	unsaved rawjson.Value
}

// tokens are what a login holds.
type tokens struct {
	access, refresh, account string
	expires                  time.Time // zero if unknown
}

func (t tokens) header() http.Header {
	header := http.Header{"Authorization": {"Bearer " + t.access}}
	if t.account != "" {
		header.Set("Chatgpt-Account-Id", t.account)
	}
	return header
}

func (t tokens) endWithin(d time.Duration) bool {
	return !t.expires.IsZero() && time.Until(t.expires) < d
}

// A grant is a token endpoint's answer.
type grant struct {
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token"`
	ID        string `json:"id_token"`
	ExpiresIn int64  `json:"expires_in"`
}

func (l *login) read() (rawjson.Value, tokens, error) {
	var doc rawjson.Value
	var err error
	// Codex rewrites its file in place, so a reader may catch it half written.
	for try := range 4 {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		var text string
		text, err = textfile.Read(l.file)
		if err == nil {
			doc, err = rawjson.Parse(text)
		}
		if err == nil {
			break
		}
	}
	t := l.format.tokens(doc)
	if err != nil || t.access == "" {
		return "", t, fmt.Errorf("%s holds no login", filepath.Base(l.file))
	}
	if l.unsaved != "" && t.refresh == l.spent {
		return l.unsaved, l.format.tokens(l.unsaved), nil
	}
	return doc, t, nil
}

func (l *login) header(ctx context.Context, rejected http.Header) (http.Header, error) {
	_, current, err := l.read()
	if err != nil {
		return nil, err
	}
	wasRejected := sameToken(current.header(), rejected)
	if !wasRejected && !current.endWithin(earlyRefresh) || time.Since(l.tried) < renewalGap {
		return current.header(), nil
	}
	l.tried = time.Now()
	// If the box hung up halfway, the old token would be spent and the new one lost.
	err = l.refresh(context.WithoutCancel(ctx), current)
	_, latest, unread := l.read()
	if unread != nil {
		return nil, unread
	}
	// A refresh also fails if the client outside has just made one, and then the file has a good token.
	if err != nil && latest.access == current.access && (wasRejected || latest.endWithin(0)) {
		return nil, fmt.Errorf("the login could not be refreshed (%w)", err)
	}
	return latest.header(), nil
}

// refresh replaces stale tokens, unless someone else does so first.
func (l *login) refresh(ctx context.Context, stale tokens) error {
	unlock, err := lock(l.format.refreshLocks(l.file))
	if err != nil {
		return err
	}
	defer unlock()
	doc, current, err := l.read()
	if err != nil || current.access != stale.access {
		return err
	}
	// The new file is made first, so that no token is spent whose successor cannot be saved.
	target, err := filepath.EvalSymlinks(l.file)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".argfence-login-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	granted, err := l.ask(ctx, doc)
	if err != nil {
		return err
	}
	if err := l.save(draft, target, current, granted); err != nil {
		l.log.Warn("the refreshed login could not be saved, so log in again after this run", "file", l.file, "error", err)
		if l.unsaved == "" {
			l.spent = current.refresh
		}
		l.unsaved = l.format.with(doc, granted)
	}
	return nil
}

func (l *login) ask(ctx context.Context, doc rawjson.Value) (grant, error) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	address, fields := l.format.request(doc)
	fields["grant_type"] = "refresh_token"
	fields["refresh_token"] = l.format.tokens(doc).refresh
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(string(rawjson.Marshal(fields))))
	if err != nil {
		return grant{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	resp, err := l.transport.RoundTrip(request)
	if err != nil {
		return grant{}, err
	}
	defer resp.Body.Close()
	var granted grant
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&granted)
	if resp.StatusCode != http.StatusOK || err != nil || granted.Access == "" {
		return grant{}, fmt.Errorf("%s answered with status %d and no token", request.URL.Host, resp.StatusCode)
	}
	return granted, nil
}

// save puts new tokens into the file as it is now, since its other entries may have changed meanwhile.
func (l *login) save(draft *os.File, target string, spent tokens, granted grant) error {
	// New tokens that are lost cost more than a race, so the save goes on without this lock.
	if unlock, err := lock(l.format.writeLocks(l.file)); err == nil {
		defer unlock()
	}
	doc, current, err := l.read()
	if err != nil || current.refresh != spent.refresh { // The user has logged out, or in again.
		return nil //nolint:nilerr // there is nothing to save
	}
	_, err = draft.WriteString(string(l.format.with(doc, granted)))
	if err := errors.Join(err, draft.Sync()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// lock takes locks of the kind that Claude Code uses: each is a folder, and counts as abandoned after a minute.
func lock(names []string) (unlock func(), err error) {
	var held []string
	unlock = func() {
		for _, name := range held {
			os.Remove(name)
		}
	}
	deadline := time.Now().Add(refreshTimeout)
	for len(held) < len(names) {
		name := names[len(held)]
		err := os.Mkdir(name, 0o700)
		if err == nil {
			held = append(held, name)
			continue
		}
		if !errors.Is(err, os.ErrExist) || time.Now().After(deadline) {
			unlock()
			return nil, err
		}
		if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > time.Minute {
			os.Remove(name)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return unlock, nil
}
