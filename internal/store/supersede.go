package store

import (
	"context"
	"errors"
	"slices"
)

// Supersede is told of a call that cannot be undone. If a remembered approval let it pass, it has taken the place
// of the call that was approved, so that one's own approval expires. Conversations are the ids of the call's conversation.
func (s *Store) Supersede(ctx context.Context, call *Record, conversations []string) error {
	number := rememberedApproval(call)
	if number == 0 {
		return nil
	}
	unused, err := s.request(ctx, `'' FROM requests WHERE seq = (SELECT request FROM remembered WHERE seq = $1) AND status = 'approved' AND expires > $2`,
		number, s.Now().UnixMilli())
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case !slices.Contains(conversations, unused.Conversation):
		return nil
	}
	return s.update(func(t *tx) error {
		t.exec(`UPDATE requests SET expires = $1, sealed = '' WHERE seq = $2 AND status = 'approved'`, t.now.UnixMilli(), unused.Seq)
		return nil
	})
}
