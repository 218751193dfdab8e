package mcplogin

import (
	"bufio"
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// A callback is where the browser comes back to.
type callback struct {
	listener net.Listener
	url      string
}

func listen(entry mcpconfig.OAuth) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", entry.CallbackPort))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser: %w", err)
	}
	host := "127.0.0.1"
	if entry.ClientID != "" {
		host = "localhost" // The desktop clients have their users register this spelling.
	}
	return &callback{listener, fmt.Sprintf("http://%s:%d/callback", host, listener.Addr().(*net.TCPAddr).Port)}, nil
}

// await sends the user to a page, and waits for the answer that has the state. Any web page can
// reach the listener, so other requests neither finish the login nor end it.
func (c *callback) await(ctx context.Context, user User, page, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	offer := func(query url.Values) bool {
		if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			return false
		}
		select {
		case answers <- query:
		default:
		}
		return true
	}
	site := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !offer(r.URL.Query()) {
			http.Error(w, "This is not the login that argfence is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "argfence has the answer. Close this page, and go back to the terminal.")
	})}
	go site.Serve(c.listener) //nolint:errcheck // It ends when Login closes the listener.
	go func() {
		for lines := bufio.NewScanner(user.Pasted); lines.Scan(); {
			if pasted, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil && offer(pasted.Query()) {
				return
			}
		}
	}()
	user.Visit(page)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-answers:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the server refused: %s %s", query.Get("error"), query.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
	}
}
