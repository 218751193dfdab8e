package gate_test

import "testing"

// A countedLock counts how often it is let go.
type countedLock struct{ unlocks int }

func (*countedLock) Lock()     {}
func (l *countedLock) Unlock() { l.unlocks++ }

// A surface adds a released call to its conversation after Rule returns. If another request got the
// lock in between, it would be judged as if that call had not run, and a payment could pass twice.
func TestTheLockIsKeptUnlessACallWaitsForAPerson(t *testing.T) {
	g := newRig(t)
	for _, call := range []string{mail, payment} {
		lock := new(countedLock)
		scene := g.scene("ann", bill)
		scene.Lock = lock
		_, err := scene.Rule(t.Context(), calls(call))
		g.check(err)
		if lock.unlocks > 0 {
			t.Errorf("another request could be judged while this one was stored: %s", call)
		}
	}
}
