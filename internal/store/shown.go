package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/control"
)

// A Ref names a call or a remembered approval as a person was shown it. A number
// alone is not enough, since another store gives it to another call.
type Ref struct {
	Seq  int64
	Hash string // all of it, or its first [ShortHash] digits or more
}

// ShortHash is how many digits of a hash name it.
const ShortHash = 12

// String returns NUMBER:HASH, as a person types it.
func (r Ref) String() string { return fmt.Sprintf("%d:%.*s", r.Seq, ShortHash, r.Hash) }

// Shown returns what a decision about the call must name.
func (r Record) Shown() Ref { return Ref{r.Seq, r.Hash} }

// Shown returns what a revocation must name.
func (r Remembered) Shown() Ref { return Ref{r.ID, r.Hash} }

// match returns an error unless hash is the one that was shown.
func (s *Store) match(shown Ref, hash string) error {
	if len(shown.Hash) >= ShortHash && strings.HasPrefix(hash, shown.Hash) || s.Off.Has(control.ShownCall) {
		return nil
	}
	return fmt.Errorf("number %d %w", shown.Seq, ErrNotShown)
}

// Whole returns all of a call, with secrets masked, for as long as it can be approved.
func (s *Store) Whole(ctx context.Context, call Ref) (string, error) {
	var whole, hash string
	err := s.query(ctx, into(&whole, &hash), `SELECT whole, hash FROM wholes JOIN requests USING (seq) JOIN records USING (seq)
		WHERE seq = $1 AND status = 'pending' AND expires > $2`, call.Seq, s.Now().UnixMilli())
	if err != nil {
		return "", err
	}
	if hash == "" || s.match(call, hash) != nil {
		return "", fmt.Errorf("%w: call %d is not waiting for approval, or has expired", ErrNotFound, call.Seq)
	}
	return whole, nil
}

// NoteShown notes what a command has shown to a user, who may then name it by its number alone.
func (s *Store) NoteShown(user string, shown ...Ref) error {
	if len(shown) == 0 {
		return nil
	}
	return s.update(func(t *tx) error {
		for _, ref := range shown {
			t.exec(`INSERT INTO shown VALUES ($1, $2, $3) ON CONFLICT (seq, viewer) DO UPDATE SET hash = $3`, ref.Seq, user, ref.Hash)
		}
		return nil
	})
}

// ShownTo returns what a user was shown under a number. Its hash is empty if they were shown nothing.
func (s *Store) ShownTo(ctx context.Context, user string, seq int64) (Ref, error) {
	ref := Ref{Seq: seq}
	err := s.query(ctx, into(&ref.Hash), `SELECT hash FROM shown WHERE seq = $1 AND viewer = $2`, seq, user)
	return ref, err
}

// pruneShown removes the whole copies and the notes that no decision needs any more.
func (t *tx) pruneShown() {
	t.prunePosts()
	t.exec(`DELETE FROM wholes WHERE NOT EXISTS (SELECT 1 FROM requests WHERE seq = wholes.seq AND status = 'pending')`)
	t.exec(`DELETE FROM shown WHERE NOT EXISTS (SELECT 1 FROM requests WHERE seq = shown.seq)
		AND NOT EXISTS (SELECT 1 FROM remembered WHERE seq = shown.seq)`)
}
