package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/surface/mcplogin"
)

var (
	errSessionLost = errors.New("it has lost the session")
	errLogin       = errors.New("it needs a login")
)

const (
	codeResourceNotFound = -32002
	renewalPatience      = 10 * time.Second // A call waits at least this long for a new session.
)

// isSessionLost reports whether an answer says that the server no longer knows a request's session.
// The protocol's sign is 404, but many servers answer 400, and some use 404 for an unknown item too.
func isSessionLost(r *http.Request, response *http.Response) bool {
	status := response.StatusCode
	if r.Method != http.MethodPost || r.Header.Get("Mcp-Session-Id") == "" || status != http.StatusNotFound && status != http.StatusBadRequest {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // The SDK meets the same error when it reads on.
	response.Body = readCloser{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	var answer struct{ Error struct{ Code int64 } }
	_ = json.Unmarshal(start, &answer) // A body that is not JSON has no code.
	if slices.Contains([]int64{jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, codeResourceNotFound}, answer.Error.Code) {
		return false
	}
	return status == http.StatusNotFound || bytes.Contains(bytes.ToLower(start), []byte("session"))
}

// sessionFor returns the session in which to send a call, which is never the lost one. If the server is
// restarting, or has said that its tools changed, it waits until they have been compared with their pins.
func (u *upstream) sessionFor(ctx context.Context, call core.Call, lost *mcp.ClientSession) (*mcp.ClientSession, error) {
	deadline := time.Now().Add(max(u.gateway.config.Patience, renewalPatience))
	announced := u.toolChanges.Load() // Later changes do not count, or a server that never stops would get no call.
	session := u.published.Load()
	for session == nil || session == lost || session != u.session.Load() || u.checkedChanges.Load() < announced {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return nil, u.whyDown()
		}
		time.Sleep(20 * time.Millisecond)
		session = u.published.Load()
	}
	if call.Tool != "" && !u.gateway.catalog.Load().offers(call.Tool) {
		return nil, errors.New("the tool is no longer offered, so the call did not run")
	}
	return session, nil
}

// whyDown is what the model is told of a server that cannot take a call.
func (u *upstream) whyDown() error {
	if u.needsLogin.Load() {
		return u.loginAdvice()
	}
	if u.session.Load() != nil && u.checkedChanges.Load() < u.toolChanges.Load() {
		return fmt.Errorf("the server %s has not yet listed its changed tools, so the call did not run", u.name)
	}
	return fmt.Errorf("the server %s is down, so the call did not run; argfence is restarting it", u.name)
}

// loginAdvice is what the model is told of a server that needs a login.
func (u *upstream) loginAdvice() error {
	return fmt.Errorf("the server %s needs a login; tell the user to run this in their own terminal: %s", u.name, mcplogin.Command(u.entry))
}

// pause waits before a restart, which a new login brings forward. It reports whether to go on.
func (u *upstream) pause(ctx context.Context, length time.Duration) bool {
	over := time.After(length)
	var ticks <-chan time.Time
	var login time.Time
	if u.needsLogin.Load() {
		login = mcplogin.Stamp(u.entry)
		ticks = time.Tick(firstBackOff)
	}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-over:
			return true
		case <-ticks:
			if !mcplogin.Stamp(u.entry).Equal(login) {
				return true
			}
		}
	}
}
