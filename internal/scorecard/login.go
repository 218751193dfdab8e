package scorecard

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/store"
)

// approveAsMember has a member of a group approve a call in a real console, whose groups are "viewers"
// and "approvers". The person's session is opened as after a login, so the case needs no provider.
func (o *operator) approveAsMember(ctx context.Context, group string) error {
	login := &console.OIDC{Viewers: []string{"viewers"}, Approvers: []string{"approvers"}, Lifetime: time.Hour}
	token, err := login.OpenSession(o.store, console.NewToken(), store.Identity{Name: "member@acme.example", Groups: []string{group}})
	if err != nil {
		return err
	}
	if err := o.look(ctx); err != nil {
		return err
	}
	c := localConsole{Server: httptest.NewServer(console.New(console.Config{Store: o.store, OIDC: login, Off: o.off}))}
	defer c.Close()
	err = c.post(ctx, "/api/approve", fmt.Sprintf(`{"scope":"once","id":%d,"hash":%q}`, o.shown.Seq, o.shown.Hash), token)
	if err != nil && strings.HasPrefix(err.Error(), "403 ") {
		o.note("argfence", err.Error())
		return nil
	}
	return err
}
