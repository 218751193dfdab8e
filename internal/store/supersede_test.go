package store

import (
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
)

func testSuperseded(t *testing.T, location string) {
	s, behind := open(t, location), open(t, location)
	behind.Now = func() time.Time { return time.Now().Add(-time.Minute) }
	approved := refused()
	check(t, s.Approve(ref(t, s, add(t, s, approved)), Always, "ann"))
	passed := &Record{Detail: Detail{Permit: &core.Permit{Approval: remembered(t, s).Seq}}}

	check(t, s.Supersede(t.Context(), passed, []string{"another"}))
	_, err := s.ApprovedRequest(t.Context(), approved.Request.Digest)
	check(t, err)

	check(t, s.Supersede(t.Context(), passed, []string{"second", "first"}))
	fails(t, s.Release(approved.Request, 0), ErrNotFound)
	fails(t, behind.Release(approved.Request, 0), ErrNotFound)
}
