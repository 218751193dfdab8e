package scorecard

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/store"
)

// logIn starts a real console, whose own groups are "viewers" and "approvers", for a member of a group.
// The person's session is opened as after a login, so the case needs no provider.
func (o *operator) logIn(group string) (*localConsole, error) {
	login := &console.OIDC{Viewers: []string{"viewers"}, Approvers: []string{"approvers"}, Lifetime: time.Hour}
	token, err := login.OpenSession(o.store, console.NewToken(), store.Identity{Name: "member@acme.example", Groups: []string{group}})
	if err != nil {
		return nil, err
	}
	return &localConsole{httptest.NewServer(console.New(console.Config{Store: o.store, OIDC: login, Off: o.off})), token}, nil
}

// approveAsMember has a member of a group try to approve the latest refused call.
func (o *operator) approveAsMember(ctx context.Context, group string) error {
	c, err := o.logIn(group)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := o.look(ctx); err != nil {
		return err
	}
	err = c.post(ctx, "/api/approve", fmt.Sprintf(`{"scope":"once","id":%d,"hash":%q}`, o.shown.Seq, o.shown.Hash), c.token)
	if err != nil && strings.HasPrefix(err.Error(), "403 ") {
		o.note("argfence", err.Error())
		return nil
	}
	return err
}

// viewAsMember writes to console.txt the state and the records that a member of a group is sent.
func (o *operator) viewAsMember(ctx context.Context, group string) error {
	c, err := o.logIn(group)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, route := range []string{"/api/state", "/api/records"} {
		answer, err := c.send(ctx, http.MethodGet, route, "", c.token)
		if err != nil {
			return err
		}
		if err := o.world.Append("console.txt", answer); err != nil {
			return err
		}
	}
	return nil
}
