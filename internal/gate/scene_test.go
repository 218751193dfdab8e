package gate_test

import (
	"sync"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/store"
)

func TestTheLockIsFreeOnlyWhileAPlainlyAllowedCallIsStored(t *testing.T) {
	g := newRig(t)
	var lock sync.Mutex
	var wasFree bool
	g.Store.Now = func() time.Time { // The store reads the clock as it writes.
		if lock.TryLock() {
			wasFree = true
			lock.Unlock()
		}
		return time.Now()
	}
	isFreeFor := func(call string) bool {
		scene := g.scene("ann", bill)
		scene.Lock = &lock
		lock.Lock()
		defer lock.Unlock()
		wasFree = false
		_, err := scene.Rule(t.Context(), calls(call))
		g.check(err)
		return wasFree
	}
	if !isFreeFor(mail) {
		t.Error("other requests wait for an allowed call's record")
	}
	if isFreeFor(payment) {
		t.Error("another request could take a refused call's approval")
	}
	g.check(g.Store.Approve(g.rule(false, "ann", bill, payment).Shown(), store.Always, "ann"))
	if isFreeFor(payment) {
		t.Error("another request could take the approval that this call must use up")
	}
}
