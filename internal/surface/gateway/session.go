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

// renewal waits for the session that follows a lost one. It returns nil if none comes, or if the
// call's tool is no longer offered.
func (u *upstream) renewal(ctx context.Context, lost *mcp.ClientSession, call core.Call) *mcp.ClientSession {
	ctx, cancel := context.WithTimeout(ctx, max(u.gateway.config.Patience, renewalPatience))
	defer cancel()
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		session := u.published.Load()
		if session == nil || session == lost {
			continue
		}
		if call.Tool != "" && !u.gateway.catalog.Load().offers(call.Tool) {
			return nil
		}
		return session
	}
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
