package mcplogin

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/argfence/argfence/internal/plumbing/browser"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// A callback is where the browser comes back to.
type callback struct {
	listener *browser.Callback
	url      string
}

func listen(entry mcpconfig.OAuth) (*callback, error) {
	listener, err := browser.Listen(entry.CallbackPort)
	if err != nil {
		return nil, err
	}
	host := "127.0.0.1"
	if entry.ClientID != "" {
		host = "localhost" // The desktop clients have their users register this spelling.
	}
	return &callback{listener, fmt.Sprintf("http://%s:%d/callback", host, listener.Port())}, nil
}

// await sends the user to a page, and waits for the answer that has the state.
func (c *callback) await(ctx context.Context, user User, page, state string) (*auth.AuthorizationResult, error) {
	query, err := c.listener.Await(ctx, state, user.Pasted, func() { user.Visit(page) })
	if err != nil {
		return nil, err
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
}
