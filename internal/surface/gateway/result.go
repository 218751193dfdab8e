package gateway

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
)

// A toolResult is a server's result, with the JSON of the parts that need not be encoded again.
type toolResult struct {
	*mcp.CallToolResult
	structured string        // the structured content, tidy; it takes the place of the SDK's field
	written    []writtenItem // one for each item of the content, or nil
}

// A writtenItem is an item's JSON in three pieces, or nothing if the item is yet to be encoded.
type writtenItem struct{ before, body, after string }

// pieces returns the JSON of the content, followed by the member for the structured content if there is any.
func (r *toolResult) pieces() []string {
	pieces := append(make([]string, 0, 2*len(r.Content)+6), "[")
	for i, content := range r.Content {
		if i > 0 {
			pieces = append(pieces, ",")
		}
		switch {
		case r.written == nil || r.written[i].body == "":
			pieces = append(pieces, marshal(content))
		case r.written[i].before == "":
			pieces = append(pieces, r.written[i].body)
		default:
			pieces = append(pieces, r.written[i].before, r.written[i].body, r.written[i].after)
		}
	}
	if r.structured == "" {
		return append(pieces, "]")
	}
	return append(pieces, `],"structuredContent":`, r.structured)
}

// whole returns the result for the SDK to encode by itself.
func (r *toolResult) whole() *mcp.CallToolResult {
	whole := &mcp.CallToolResult{Meta: r.Meta, Content: r.Content, IsError: r.IsError}
	if r.structured != "" {
		whole.StructuredContent = json.RawMessage(r.structured)
	}
	return whole
}

// hearResult adds every part of a result to the conversation. The policy can trust only the text and
// the structured content, and only if the result is not an error.
func (c *conversation) hearResult(call core.Call, r *toolResult) {
	var texts, asides []string
	for _, content := range r.Content {
		if text, ok := content.(*mcp.TextContent); !ok {
			asides = append(asides, textOf(content))
		} else if !isJSONOf(text.Text, r.structured) {
			texts = append(texts, text.Text)
		}
	}
	if len(r.Meta) > 0 {
		asides = append(asides, marshal(r.Meta))
	}
	c.lock()
	defer c.mu.Unlock()
	if r.IsError || r.structured == "" && texts == nil { // even an empty result is private
		asides = append(append(asides, r.structured), texts...)
	} else {
		c.seen.AddOutput(call, r.structured, texts...)
		c.grow(append(texts, r.structured)...)
	}
	for _, text := range asides {
		c.seen.AddAside(call, text)
	}
	c.grow(asides...)
}

// isJSONOf reports whether a text says what some tidy JSON says, and no more.
func isJSONOf(text, structured string) bool {
	if structured == "" || len(text) < len(structured)/2 { // Tidying at most doubles a text.
		return false
	}
	if text == structured {
		return true
	}
	text, ok := tidy(text)
	if !ok || len(text) != len(structured) {
		return false
	}
	// Only the order of the keys may still differ.
	return text == structured || json.Valid([]byte(text)) && reflect.DeepEqual(decodeExactly(text), decodeExactly(structured))
}

// decodeExactly decodes valid JSON without rounding its numbers.
func decodeExactly(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}
