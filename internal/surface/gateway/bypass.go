package gateway

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A bypass carries the [bulk] of one call's result around the SDK, from the transport to the caller.
type bypass struct {
	bulk atomic.Pointer[bulk]

	mu   sync.Mutex
	ends []func()
}

type bypassKey struct{}

// callWithBypass is [mcp.ClientSession.CallTool], but faster for a server on stdio or Streamable HTTP.
func callWithBypass(ctx context.Context, s *mcp.ClientSession, params *mcp.CallToolParams) (*toolResult, error) {
	b := new(bypass)
	defer b.end()
	r, err := s.CallTool(context.WithValue(ctx, bypassKey{}, b), params)
	if err != nil {
		return nil, err
	}
	return b.bulk.Load().restore(r), nil
}

func (b *bypass) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, end := range b.ends {
		end()
	}
}

// bypasses holds the bypass of each open call on one connection, by the call's id as JSON.
type bypasses struct{ open sync.Map }

// expect notes a request's bypass until its call ends. It reports whether the request has one.
func (all *bypasses) expect(ctx context.Context, method string, id rawjson.Value) bool {
	b, ok := ctx.Value(bypassKey{}).(*bypass)
	if !ok || method != "tools/call" {
		return false
	}
	all.open.Store(id, b)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ends = append(b.ends, func() { all.open.Delete(id) })
	return true
}

// lighten returns a server's message. If that answers a call with a bypass, its bulk goes there instead.
func (all *bypasses) lighten(message string) string {
	id, light, taken := takeBulk(message)
	if taken == nil {
		return message
	}
	// Only the first answer may fill the bypass, since the SDK takes no other.
	b, ok := all.open.LoadAndDelete(id)
	if !ok {
		return message
	}
	b.(*bypass).bulk.Store(taken)
	return light
}

// lightenBody returns the body of the answer to an HTTP request, without its bulk if the request has a bypass.
func lightenBody(r *http.Request, body io.ReadCloser, isStream bool) io.ReadCloser {
	light := &lightBody{isStream: isStream}
	method, id := headOf(r)
	if !light.bypasses.expect(r.Context(), method, id) {
		return body
	}
	// What comes past the limit goes to the SDK as it is, which then refuses a message that is too long.
	light.from = bufio.NewReaderSize(io.LimitReader(body, mcp.DefaultMaxEventSize), 16<<10)
	return readCloser{io.MultiReader(light, light.from, body), body}
}

// headOf returns the method and id of the message that a request posts. The SDK writes those first.
func headOf(r *http.Request) (method string, id rawjson.Value) {
	if r.GetBody == nil {
		return "", ""
	}
	body, err := r.GetBody()
	if err != nil {
		return "", ""
	}
	defer body.Close()
	head, _ := io.ReadAll(io.LimitReader(body, 128)) // The body is in memory.
	return rawjson.Value(head).Get("method").Text(), rawjson.Value(head).Get("id")
}

// A lightBody lightens an HTTP body that is one message, or the first data line of each event of a
// stream. A further line is only a part of a message, and no limit counts such lines.
type lightBody struct {
	bypasses bypasses
	from     *bufio.Reader
	isStream bool
	hasData  bool // the current event has had a data line
	unread   string
	err      error
}

func (b *lightBody) Read(p []byte) (int, error) {
	if b.unread == "" && b.err == nil {
		b.unread, b.err = b.next()
	}
	if b.unread == "" {
		return 0, b.err
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *lightBody) next() (string, error) {
	if !b.isStream {
		message, err := b.from.ReadString(0) // No JSON holds this byte, so it reads to the end.
		return b.lighten(message, 0), cmp.Or(err, io.EOF)
	}
	line, err := b.from.ReadString('\n')
	switch {
	case strings.TrimRight(line, "\r\n") == "":
		b.hasData = false
	case strings.HasPrefix(line, "data:") && !b.hasData:
		b.hasData = true
		line = b.lighten(line, len("data:"))
	}
	return line, err
}

// lighten lightens the message that begins at start. It leaves the space around it, which would cost a copy to drop.
func (b *lightBody) lighten(text string, start int) string {
	message := strings.Trim(text[start:], " \r\n")
	light := b.bypasses.lighten(message)
	if light == message {
		return text
	}
	return rawjson.Splice(text, rawjson.Edit{Old: rawjson.Value(message), New: rawjson.Value(light)})
}
