package gate

import (
	"context"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/secrets"
)

// Sibling returns a gate for another application on the same store. The two share their caches
// and their sample, so an application costs little memory. What must stay apart is keyed by [Gate.scoped].
func (g *Gate) Sibling(c Config) *Gate {
	c.Store = g.Store
	sibling := New(c)
	sibling.cache, sibling.recent, sibling.unwritten = g.cache, g.recent, g.unwritten
	return sibling
}

// scoped returns credentials that hold only in the gate's application. Approvals, codes and stored
// history all derive from them. No client can forge the ending, since a header cannot hold a zero byte.
func (g *Gate) scoped(credentials string) string {
	if g.App == "" || g.Off.Has(control.AppsApart) {
		return credentials
	}
	return credentials + "\x00" + g.App
}

// callerName returns the [CallerHeader] within credentials, as the record keeps it.
func callerName(credentials string) string {
	if !strings.Contains(credentials, "\n") || callerIn(credentials) == "" {
		return ""
	}
	return excerpt(secrets.Mask(strings.ToValidUTF8(callerIn(credentials), "\uFFFD"), nil))
}

// OnlyOperators reports whether the policy in force keeps a conversation's own user from approving its calls.
func (g *Gate) OnlyOperators() bool {
	return g.CurrentPolicy().OnlyOperators() && !g.Off.Has(control.OnlyOperators)
}

// MayRelay reports whether a reply may reach the agent before it is judged. It may if the gate
// observes and is not paused. A store that fails must not stop an agent that is only observed,
// nor end a pause, so the last answer stands.
func (g *Gate) MayRelay(ctx context.Context) bool {
	if !g.Observe {
		return false
	}
	paused, err := g.Store.IsPaused(ctx, g.App)
	if err == nil {
		g.wasPaused.Store(paused)
	} else {
		paused = g.wasPaused.Load()
	}
	return !paused || g.Off.Has(control.StopSwitch)
}
