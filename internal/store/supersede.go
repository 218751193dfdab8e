package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
)

// Supersede is told of a call that cannot be undone. If a remembered approval let it pass, it has taken the place of a
// call that was approved with the same values. So the oldest unused approval of such a call in its conversation expires.
// Conversations are the ids of that conversation.
func (s *Store) Supersede(ctx context.Context, call *Record, conversations []string) error {
	number := rememberedApproval(call)
	if number == 0 {
		return nil
	}
	var passedBy Remembered
	if err := s.query(ctx, passedBy.scan, selectRemembered+`seq = $1`, number); err != nil {
		return err
	}
	unused, err := s.unusedApprovals(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(unused, func(r Request) bool {
		return slices.Contains(conversations, r.Conversation) && r.Approval != nil && haveSameValues(*r.Approval, passedBy.Approval)
	})
	if at < 0 {
		return nil
	}
	return s.update(func(t *tx) error {
		// It expires at zero rather than now, because another replica's clock may be behind.
		t.exec(`UPDATE requests SET expires = 0, sealed = '' WHERE seq = $1 AND status = 'approved'`, unused[at].Seq)
		return nil
	})
}

// unusedApprovals returns the requests that are approved and can still be released, oldest first.
func (s *Store) unusedApprovals(ctx context.Context) (unused []Request, err error) {
	err = s.query(ctx, func(rows *sql.Rows) error {
		var r Request
		err := r.scan(rows)
		unused = append(unused, r)
		return err
	}, selectRequest+`'' FROM requests WHERE status = 'approved' AND expires > $1 ORDER BY seq`, s.Now().UnixMilli())
	return unused, err
}

// haveSameValues reports whether two approvals are for one tool with the same destinations and targets.
// The model chooses their order, an address's letter case and the links in its content, so those do not count.
func haveSameValues(a, b core.Approval) bool {
	valuesOf := func(approval core.Approval) (values []string) {
		for _, v := range approval.Values {
			if !v.Link {
				values = append(values, v.Arg+"\x00"+strings.ToLower(v.Value))
			}
		}
		slices.Sort(values)
		return values
	}
	return a.Tool == b.Tool && slices.Equal(valuesOf(a), valuesOf(b))
}
