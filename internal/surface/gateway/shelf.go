package gateway

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// unbatchedRevision is the first revision of MCP that has no batches.
const unbatchedRevision = "2025-06-18"

// A shelf holds results' content while the SDK frames them for the client, since the SDK would scan
// and copy it five times. The SDK gets a ticket in its place, and an [outlet] swaps that back.
type shelf struct {
	// prefix begins each ticket. It is random and is never sent, so no server or client can forge one.
	prefix string
	// isStream says that the client is on one connection, where an answer may wait for the rest of its batch.
	isStream bool
	held     sync.Map // a shelved for each ticket
}

type shelved struct {
	pieces []string
	stop   func() bool
}

type shelfKey struct{}

func newShelf(isStream bool) *shelf { return &shelf{prefix: `["` + rand.Text(), isStream: isStream} }

// A ticket is the only item in the content of a shelved result.
type ticket struct {
	mcp.Content
	json string // with the brackets of the content around it
}

func (t ticket) MarshalJSON() ([]byte, error) { return []byte(t.json[1 : len(t.json)-1]), nil }

// shelve returns the result for the SDK to send. If the request's transport has a shelf, the content goes there.
func shelve(ctx context.Context, r *toolResult, revision string) *mcp.CallToolResult {
	s, ok := ctx.Value(shelfKey{}).(*shelf)
	if !ok {
		return r.whole()
	}
	key := s.prefix + rand.Text() + `"]`
	// The SDK ends a request's context once it has sent or dropped the answer. The exception is an answer
	// in a batch, but those revisions drop none.
	if s.isStream && revision < unbatchedRevision {
		ctx = context.Background()
	}
	held := &shelved{pieces: r.pieces()}
	s.held.Store(key, held)
	held.stop = context.AfterFunc(ctx, func() { s.held.Delete(key) })
	return &mcp.CallToolResult{Meta: r.Meta, Content: []mcp.Content{ticket{json: key}}, IsError: r.IsError}
}

// redeem returns a message in pieces, with content in the place of each ticket.
// It returns nil if some content is gone, which means that its call was cancelled.
func (s *shelf) redeem(message string) (pieces []string) {
	for {
		start := strings.Index(message, s.prefix)
		if start < 0 {
			return append(pieces, message)
		}
		end := start + strings.IndexByte(message[start:], ']') + 1
		held, ok := s.held.LoadAndDelete(message[start:end])
		if !ok {
			return nil
		}
		held.(*shelved).stop()
		pieces = append(append(pieces, message[:start]), held.(*shelved).pieces...)
		message = message[end:]
	}
}

// An outlet is the way to a client. The SDK writes each message to it in one piece.
type outlet struct {
	to    io.Writer
	shelf *shelf
}

func (o outlet) Write(message []byte) (int, error) {
	if !bytes.Contains(message, []byte(o.shelf.prefix)) {
		return o.to.Write(message)
	}
	pieces, size := o.shelf.redeem(string(message)), 0
	for _, piece := range pieces {
		size += len(piece)
	}
	out := bufio.NewWriterSize(o.to, min(size, 64<<10))
	for _, piece := range pieces {
		_, _ = out.WriteString(piece) // Flush reports the error.
	}
	return len(message), out.Flush()
}

// withShelf gives a transport on streams an outlet, and returns the context for its session. It leaves any other as it is.
func withShelf(ctx context.Context, transport mcp.Transport) (context.Context, mcp.Transport) {
	s := newShelf(true)
	switch t := transport.(type) {
	case *mcp.StdioTransport:
		transport = &mcp.IOTransport{Reader: os.Stdin, Writer: writeCloser{outlet{os.Stdout, s}, io.NopCloser(nil)}, MaxLineLength: t.MaxLineLength}
	case *mcp.IOTransport:
		transport = &mcp.IOTransport{Reader: t.Reader, Writer: writeCloser{outlet{t.Writer, s}, t.Writer}, MaxLineLength: t.MaxLineLength}
	default:
		return ctx, transport
	}
	return context.WithValue(ctx, shelfKey{}, s), transport
}

type writeCloser struct {
	io.Writer
	io.Closer
}

// An httpOutlet is an [outlet] for an answer by HTTP.
type httpOutlet struct {
	http.ResponseWriter
	shelf *shelf
}

func (o httpOutlet) Write(message []byte) (int, error) {
	return outlet{o.ResponseWriter, o.shelf}.Write(message)
}

// Unwrap lets the SDK flush the answer.
func (o httpOutlet) Unwrap() http.ResponseWriter { return o.ResponseWriter }
