package gateway

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A bulk is what makes a tool's result large: its texts, its base64 data and its structured content. The
// SDK would read each byte of those about a dozen times, so it is given an answer without them.
//
// Only what reads one way is taken out. If an answer is unusual in any way, the SDK alone decides how to read it.
type bulk struct {
	// mark is a random string that is also valid base64. It is the text of an extra first item, by which the
	// decoded answer is recognized, and it stands in for each body.
	mark       string
	items      []item
	structured rawjson.Value
}

// An item is one element of a result's content.
type item struct {
	whole rawjson.Value // set if the item is a text and nothing more; the SDK never sees such an item
	body  rawjson.Value // its text or data, if that was taken out
	data  []byte        // the body decoded, if it is base64
}

// takeBulk returns an answer's id, the answer without its bulk, and the bulk, which is nil if none was taken.
func takeBulk(answer string) (id rawjson.Value, light string, b *bulk) {
	answer, ok := tidy(answer)
	if !ok {
		return "", "", nil
	}
	b = &bulk{mark: rand.Text() + "AA"}
	var edits []rawjson.Edit
	r := rawjson.NewReader(answer)
	for name := range r.Fields("id", "result", "method", "error") {
		switch name {
		case "id":
			id = r.Value()
		case "result":
			edits = b.takeResult(r)
		default:
			return "", "", nil
		}
	}
	if r.End() != nil || edits == nil {
		return "", "", nil
	}
	return id, rawjson.Splice(answer, edits...), b
}

// takeResult reads a result, and returns the edits that take its bulk out.
func (b *bulk) takeResult(r *rawjson.Reader) []rawjson.Edit {
	var content, structured rawjson.Value
	left := []rawjson.Value{rawjson.Value(`{"type":"text","text":"` + b.mark + `"}`)}
	for name := range r.Fields("content", "structuredContent") {
		if name == "structuredContent" {
			structured = r.Value()
			continue
		}
		content = r.Span(func() {
			for range r.Array() {
				if light := b.takeItem(r); light != "" {
					left = append(left, light)
				}
			}
		})
	}
	if content == "" {
		return nil
	}
	edits := []rawjson.Edit{{Old: content, New: rawjson.Array(left...)}}
	if _, err := rawjson.ParseStrict(string(structured)); err == nil {
		b.structured = structured
		edits = append(edits, rawjson.Edit{Old: structured, New: "null"})
	}
	return edits
}

// takeItem reads an item, and returns what is left of it for the SDK.
func (b *bulk) takeItem(r *rawjson.Reader) rawjson.Value {
	var kind, text, data, resourceText, blob rawjson.Value
	written := r.Span(func() {
		for name := range r.Fields("type", "text", "data", "resource") {
			switch name {
			case "type":
				kind = r.Value()
			case "text":
				text = r.Value()
			case "data":
				data = r.Value()
			default:
				resourceText, blob = readEmbedded(r)
			}
		}
	})
	var taken item
	switch {
	case written == "" || !kind.IsString():
		r.Fail(errors.New("an item has no type"))
		return ""
	case kind == `"text"` && text.IsString() && len(written) == len(`{"type":"text","text":}`)+len(text):
		b.items = append(b.items, item{whole: written, body: text})
		return ""
	case kind == `"text"`:
		taken = textItem(text)
	case kind == `"image"`, kind == `"audio"`:
		taken = dataItem(data)
	case kind == `"resource"` && blob != "":
		taken = dataItem(blob)
	case kind == `"resource"`:
		taken = textItem(resourceText)
	}
	b.items = append(b.items, taken)
	if taken.body == "" {
		return written
	}
	before, after := rawjson.Around(string(written), taken.body)
	return rawjson.Value(before + `"` + b.mark + `"` + after)
}

func readEmbedded(r *rawjson.Reader) (text, blob rawjson.Value) {
	for name := range r.Fields("text", "blob") {
		if name == "text" {
			text = r.Value()
		} else {
			blob = r.Value()
		}
	}
	return text, blob
}

func textItem(body rawjson.Value) item {
	if !body.IsString() {
		return item{}
	}
	return item{body: body}
}

func dataItem(body rawjson.Value) item {
	data, err := base64.StdEncoding.Strict().DecodeString(body.Body())
	if err != nil || len(data) == 0 {
		return item{}
	}
	return item{body: body, data: data}
}

// restore returns the result of the whole answer, given what the SDK made of the light one.
// If light came from another answer, or b is nil, it returns light as it is.
func (b *bulk) restore(light *mcp.CallToolResult) *toolResult {
	r := &toolResult{CallToolResult: light}
	if b != nil && len(light.Content) > 0 && textOf(light.Content[0]) == b.mark {
		b.restoreContent(r)
		// The conversation keeps this, and must not keep the whole answer with it.
		r.structured = strings.Clone(string(b.structured))
	}
	if r.structured == "" && light.StructuredContent != nil {
		r.structured, _ = tidy(marshal(light.StructuredContent)) // What Go has encoded is valid.
	}
	return r
}

func (b *bulk) restoreContent(r *toolResult) {
	decoded := r.Content[1:]
	r.Content, r.written = make([]mcp.Content, len(b.items)), make([]writtenItem, len(b.items))
	for i, item := range b.items {
		if item.whole != "" {
			r.Content[i], r.written[i] = &mcp.TextContent{Text: item.text()}, writtenItem{body: string(item.whole)}
			continue
		}
		r.Content[i], decoded = decoded[0], decoded[1:]
		if item.body != "" {
			before, after, _ := strings.Cut(marshal(r.Content[i]), `"`+b.mark+`"`)
			r.written[i] = writtenItem{before, string(item.body), after}
			item.fill(r.Content[i])
		}
	}
}

// fill puts the item's body in the place of the mark.
func (i item) fill(content mcp.Content) {
	switch c := content.(type) {
	case *mcp.TextContent:
		c.Text = i.text()
	case *mcp.ImageContent:
		c.Data = i.data
	case *mcp.AudioContent:
		c.Data = i.data
	case *mcp.EmbeddedResource:
		if i.data != nil {
			c.Resource.Blob = i.data
		} else {
			c.Resource.Text = i.text()
		}
	}
}

// text returns the item's text in memory of its own, since the conversation keeps it.
func (i item) text() string {
	text := i.body.Text()
	if len(text) == len(i.body.Body()) {
		return strings.Clone(text)
	}
	return text
}
