package gateway

import (
	"context"
	"crypto/rand"
	"sync"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// longText is the size from which a result's text bypasses the SDK.
const longText = 8 << 10

// A bypass carries the long texts of one call's result around the SDK, which would read each nine
// times. The SDK decodes the rest of the result, with a random token in each text's place.
type bypass struct {
	mu    sync.Mutex
	texts map[string]string // by token
	ends  []func()
}

type bypassKey struct{}

// callWithBypass is [mcp.ClientSession.CallTool], but faster for long texts from a [process].
func callWithBypass(ctx context.Context, s *mcp.ClientSession, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	b := new(bypass)
	defer b.end()
	r, err := s.CallTool(context.WithValue(ctx, bypassKey{}, b), params)
	if err == nil {
		b.restore(r)
	}
	return r, err
}

// take returns an answer with tokens in the place of texts, which were read from it.
func (b *bypass) take(answer string, texts []rawjson.Value) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.texts = map[string]string{}
	var edits []rawjson.Edit
	for _, text := range texts {
		token := rand.Text()
		b.texts[token] = text.Text()
		edits = append(edits, rawjson.Edit{Old: text, New: rawjson.Marshal(token)})
	}
	return rawjson.Splice(answer, edits...)
}

func (b *bypass) restore(r *mcp.CallToolResult) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, content := range r.Content {
		if text, ok := content.(*mcp.TextContent); ok && b.texts[text.Text] != "" {
			text.Text = b.texts[text.Text]
		}
	}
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

// expect notes a request's bypass, if it has one, until its call ends.
func (all *bypasses) expect(ctx context.Context, request *jsonrpc.Request) {
	b, ok := ctx.Value(bypassKey{}).(*bypass)
	if !ok || request.Method != "tools/call" {
		return
	}
	id := rawjson.Marshal(request.ID.Raw())
	all.open.Store(id, b)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ends = append(b.ends, func() { all.open.Delete(id) })
}

// lighten returns a copy of a server's line. If that answers a call with a bypass, its long texts go there.
func (all *bypasses) lighten(line []byte) []byte {
	if len(line) >= longText {
		answer := string(line)
		if id, texts := longTextsOf(answer); texts != nil {
			// Only the first answer may fill the bypass, since the SDK takes no other.
			if b, ok := all.open.LoadAndDelete(id); ok {
				return []byte(b.(*bypass).take(answer, texts))
			}
		}
	}
	return append([]byte(nil), line...)
}

// longTextsOf returns an answer's id and the long texts of its result. It returns none
// if the answer is unusual in any way, so that only the SDK decides how to read such a one.
func longTextsOf(answer string) (id rawjson.Value, texts []rawjson.Value) {
	r := rawjson.NewReader(answer)
	for name := range r.Fields("id", "result", "method", "error") {
		switch name {
		case "id":
			id = r.Value()
		case "result":
			for range r.Fields("content") {
				for range r.Array() {
					texts = appendLongText(texts, r)
				}
			}
		default:
			return "", nil
		}
	}
	if r.End() != nil {
		return "", nil
	}
	return id, texts
}

func appendLongText(texts []rawjson.Value, r *rawjson.Reader) []rawjson.Value {
	var kind, text rawjson.Value
	for name := range r.Fields("type", "text") {
		if name == "type" {
			kind = r.Value()
		} else {
			text = r.Value()
		}
	}
	if kind == `"text"` && len(text) >= longText && text.IsString() && utf8.ValidString(string(text)) {
		return append(texts, text)
	}
	return texts
}
