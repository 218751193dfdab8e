package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A tap catches the answer to one request as the server wrote it. The SDK hands over only what it
// decoded, with numbers rounded and keys sorted, and nothing at all if one item has a wrong type.
type tap struct {
	mu     sync.Mutex
	result json.RawMessage // from a connection
	body   []byte          // or from HTTP: one message, or a stream of events
}

type tapKey struct{}

func tapOf(ctx context.Context) *tap {
	t, _ := ctx.Value(tapKey{}).(*tap)
	return t
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.body) < mcp.DefaultMaxEventSize {
		t.body = append(t.body, p...)
	}
	return len(p), nil
}

// through copies an HTTP body as it is read.
func (t *tap) through(body io.ReadCloser) io.ReadCloser {
	return readCloser{io.TeeReader(body, t), body}
}

type readCloser struct {
	io.Reader
	io.Closer
}

// answer returns the result, or nil if none was caught.
func (t *tap) answer() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.result != nil {
		return t.result
	}
	return resultIn(t.body)
}

// resultIn returns the first result in an HTTP body.
func resultIn(body []byte) json.RawMessage {
	messages := [][]byte{body, nil}
	for line := range bytes.Lines(body) {
		last := len(messages) - 1
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			messages[last] = append(messages[last], data...)
		} else if len(bytes.TrimSpace(line)) == 0 && messages[last] != nil {
			messages = append(messages, nil)
		}
	}
	for _, text := range messages {
		message, _ := jsonrpc.DecodeMessage(text) // What is no message is no answer.
		if response, ok := message.(*jsonrpc.Response); ok {
			return response.Result
		}
	}
	return nil
}

// A tappedTransport fills the taps of a connection's requests. Streamable HTTP is tapped in
// [remoteServer] instead, because the SDK needs its own type for that connection.
type tappedTransport struct{ mcp.Transport }

func (t tappedTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &tappedConnection{Connection: connection}, err
}

// A tappedConnection has one tap at a time, since a server's pages are fetched in turn.
type tappedConnection struct {
	mcp.Connection
	mu  sync.Mutex
	id  jsonrpc.ID
	tap *tap
}

func (c *tappedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && tapOf(ctx) != nil {
		c.mu.Lock()
		c.id, c.tap = request.ID, tapOf(ctx)
		c.mu.Unlock()
	}
	return c.Connection.Write(ctx, message)
}

func (c *tappedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && c.tap != nil && response.ID == c.id {
		c.tap.mu.Lock()
		c.tap.result = response.Result
		c.tap.mu.Unlock()
		c.tap = nil
	}
	return message, err
}
