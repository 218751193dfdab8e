package gateway

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A greeting is a way to open a session. A server that does not start is greeted in the next way.
type greeting int

const (
	discoverBriefly   greeting = iota // ask for the stateless revision, and fall back if the server ignores that
	handshake                         // some older servers die when they are asked for it
	discoverPatiently                 // a slow server may speak nothing else
	greetings
)

const (
	lastHandshakeRevision = "2025-11-25"

	discoverNudge = 500 * time.Millisecond
	discoverLimit = 4 * time.Second
)

// connect opens a session. A URL that turns the greeting away is tried as the older SSE transport.
func (u *upstream) connect(ctx context.Context, transport mcp.Transport, how greeting) (*mcp.ClientSession, error) {
	client, options := u.client(), new(mcp.ClientSessionOptions)
	streamable, isStreamable := transport.(*mcp.StreamableClientTransport)
	if _, isSSE := transport.(*mcp.SSEClientTransport); isSSE || how == handshake {
		options.ProtocolVersion = lastHandshakeRevision
	}
	if how == discoverBriefly {
		client.AddSendingMiddleware(limitDiscovery(!isStreamable))
	}
	if !isStreamable {
		return client.Connect(ctx, tappedTransport{transport}, options)
	}
	session, err := client.Connect(ctx, transport, options)
	if err == nil || streamable.HTTPClient == nil {
		return session, err
	}
	if server, ok := streamable.HTTPClient.Transport.(*remoteServer); !ok || !server.turnedAway.Load() {
		return nil, err
	}
	session, errSSE := u.connect(ctx, &mcp.SSEClientTransport{Endpoint: streamable.Endpoint, HTTPClient: streamable.HTTPClient}, handshake)
	if errSSE != nil {
		return nil, errors.Join(err, errSSE)
	}
	return session, nil
}

// limitDiscovery gives up on server/discover, after which the SDK tries the handshake. On a single
// connection, a ping tells a server that ignores the request from one that is still starting.
func limitDiscovery(canPing bool) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method != "server/discover" {
				return next(ctx, method, req)
			}
			ctx, giveUp := context.WithTimeout(ctx, discoverLimit)
			defer giveUp()
			if session, ok := req.GetSession().(*mcp.ClientSession); ok && canPing {
				defer time.AfterFunc(discoverNudge, func() {
					// Any answer, an error too, shows that the server reads.
					_, _ = next(ctx, "ping", &mcp.ClientRequest[*mcp.PingParams]{Session: session, Params: new(mcp.PingParams)})
					time.AfterFunc(discoverNudge, giveUp)
				}).Stop()
			}
			return next(ctx, method, req)
		}
	}
}

// discoverWithoutBinding lets a client fall back to the handshake after it has given up on
// server/discover. The SDK would bind the session to the revision that the request names, and then
// refuse the handshake as a duplicate. Without that name, the client's next request decides.
func discoverWithoutBinding(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if discover, ok := req.(*mcp.ServerRequest[*mcp.DiscoverParams]); ok && discover.Params != nil {
			delete(discover.Params.Meta, mcp.MetaKeyProtocolVersion)
		}
		return next(ctx, method, req)
	}
}

// announceOnlyWhenBound keeps list changes from a client that has yet to choose a revision. It has
// listed nothing, and the stateless revision allows no notification that it did not ask for.
func announceOnlyWhenBound(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		session, ok := req.GetSession().(*mcp.ServerSession)
		if ok && strings.HasSuffix(method, "/list_changed") && session.InitializeParams() == nil {
			return nil, nil
		}
		return next(ctx, method, req)
	}
}
