package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"
)

// sessionsTable holds the console's sessions. It keeps only hashes, so that reading it lets nobody in.
const sessionsTable = `;
	CREATE TABLE sessions (attempt_hash TEXT PRIMARY KEY, key_hash TEXT NOT NULL, identity TEXT NOT NULL, expires BIGINT NOT NULL);
	CREATE INDEX sessions_key ON sessions (key_hash)`

// Errors about sessions.
var (
	ErrNoSession   = errors.New("the session has ended")
	ErrAttemptUsed = errors.New("this login was used already")
)

// An Identity is what a login provider said about a person.
type Identity struct {
	Name   string   `json:"name"`
	Groups []string `json:"groups"`
	// Aliases are the names by which an application may know the person. They need not be verified, since they only forbid.
	Aliases []string `json:"aliases,omitempty"`
}

// OpenSession lets key stand for a person until the lifetime has passed. Each attempt to log in opens one session at most.
func (s *Store) OpenSession(attempt, key string, who Identity, lifetime time.Duration) error {
	identity, err := json.Marshal(who)
	if err != nil {
		return err
	}
	return s.update(func(t *tx) error {
		used := 0
		t.exec(`DELETE FROM sessions WHERE expires <= $1`, t.now.UnixMilli())
		t.query(into(&used), `SELECT count(*) FROM sessions WHERE attempt_hash = $1`, sessionHash(attempt))
		if used > 0 {
			return ErrAttemptUsed
		}
		t.exec(`INSERT INTO sessions VALUES ($1, $2, $3, $4)`, sessionHash(attempt), sessionHash(key), string(identity), t.now.Add(lifetime).UnixMilli())
		return nil
	})
}

// Session returns the person for whom key stands, or [ErrNoSession].
func (s *Store) Session(ctx context.Context, key string) (who Identity, err error) {
	var identity string
	err = s.query(ctx, into(&identity), `SELECT identity FROM sessions WHERE key_hash = $1 AND expires > $2`, sessionHash(key), s.Now().UnixMilli())
	if err != nil {
		return who, err
	}
	if identity == "" {
		return who, ErrNoSession
	}
	err = json.Unmarshal([]byte(identity), &who)
	return who, err
}

// EndSession ends a session on every replica. Its row stays until it expires, so that its attempt stays used.
func (s *Store) EndSession(key string) error {
	return s.update(func(t *tx) error {
		t.exec(`UPDATE sessions SET key_hash = '', identity = '' WHERE key_hash = $1`, sessionHash(key))
		return nil
	})
}

func sessionHash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
