package gemini

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// The keys that are read of each kind of object. They stand here so that a long history does not allocate them for each message.
var (
	contentKeys = []string{"role", "parts"}
	partKeys    = []string{"text", "functionCall", "functionResponse", "thoughtSignature", "thought", "inlineData", "executableCode", "toolCall", "partMetadata"}
	callKeys    = []string{"args", "name", "id"}
	resultKeys  = []string{"response", "name", "id", "parts"}
)

// A content is what has been read of one message.
type content struct {
	texts    []string
	material bool // The rest of the message holds files that the client put in.
	answers  bool // The message holds a result.
	thinks   bool
}

// readContents reads a request's history, which may be one message without a list around it.
func (x *exchange) readContents(r *rawjson.Reader, known *wire.Known) (contents rawjson.Value) {
	if r.Peek() == '{' {
		contents = r.Span(func() { readContent(&x.Req.History, r) })
	} else {
		contents, _ = x.Req.ReadHistory(r, known, readContent)
	}
	if signatures := x.Req.Asides; len(signatures) > 0 { // Of all that a call without an id has, only its signature is unique.
		first := signatures[0].Body()
		x.tying.Salt = first[max(0, len(first)-16):]
	}
	return contents
}

// readContent reads one message. It sets aside the signature of each call, which may be empty.
func readContent(h *wire.History, r *rawjson.Reader) {
	var c content
	role := rawjson.Value(`""`)
	for name := range fields(r, contentKeys...) {
		switch name {
		case "role":
			role = r.Value()
		case "parts":
			for range each(r) {
				readPart(h, r, &c)
			}
		default:
			r.Value()
		}
	}
	addText(h, role, &c)
}

// addText appends a message's text, after its other parts.
func addText(h *wire.History, role rawjson.Value, c *content) {
	m := core.Message{Escaped: true, Text: strings.Join(c.texts, core.PartBreak)}
	switch {
	case role == `"model"`:
		m.Kind = core.KindAssistant
	case c.thinks:
		h.Add(core.Attachment(""))
	case c.answers: // A result cannot hold text parts, so clients put the rest of a tool's output beside it.
	case role == `"user"`, role == `""`:
		m.Kind = core.KindUser
	}
	if len(c.texts) > 0 {
		h.Add(m)
	}
}

func readPart(h *wire.History, r *rawjson.Reader, c *content) {
	var text, signature rawjson.Value
	var call function
	thought, calls := false, false
	for name := range fields(r, partKeys...) {
		switch name {
		case "text":
			text = r.Value()
		case "thought":
			thought = r.Value() == "true"
		case "thoughtSignature":
			signature = r.Value()
		case "functionCall":
			call = readFunction(r, callKeys)
			calls = true
		case "functionResponse":
			addResult(h, readFunction(r, resultKeys))
			c.answers = true
		case "partMetadata":
			r.Value()
		case "inlineData", "executableCode", "toolCall": // These hold an encoded file or the model's own words, which are never a source.
			r.Value()
			h.Add(core.Attachment(""))
		default:
			h.Add(wire.Unplaced(r.Value()))
		}
	}
	if calls {
		h.Add(core.Called(core.Call{ID: call.id, Tool: call.name, Arguments: string(cmp.Or(call.payload, "{}"))}))
		h.SetAside(signature)
	}
	switch {
	case text == "":
	case thought:
		c.thinks = true
	case c.isMaterial(text.Body()):
		h.Add(wire.Unplaced(text))
	default:
		c.texts = append(c.texts, text.Body())
	}
}

// isMaterial reports whether Gemini CLI added a text part. Those parts quote files,
// which could forge the mark that ends them, so only the mark that begins them counts.
func (c *content) isMaterial(text string) bool {
	text = strings.TrimPrefix(text, `\n`)
	if strings.HasPrefix(text, `\u00`) { // Many JSON encoders escape "<", and one may stand between the client and argfence.
		text = rawjson.Unescape(text)
	}
	c.material = c.material || strings.HasPrefix(text, "--- Content from referenced ")
	return c.material || strings.HasPrefix(text, "<session_context>")
}

// A function is a call or a result in the history.
type function struct {
	id, name       string
	payload, parts rawjson.Value
	inner, label   rawjson.Value // A response may wrap this value, and repeat the tool's name beside it.
}

// readFunction reads a call or a result. The first of keys names its payload.
func readFunction(r *rawjson.Reader, keys []string) (f function) {
	for name := range fields(r, keys...) {
		switch {
		case name == "name":
			f.name = r.Value().Text()
		case name == "id":
			f.id = r.Value().Text()
		case name == "parts":
			f.parts = r.Value()
		case name != keys[0]:
			r.Value()
		case name == "response" && r.Peek() == '{':
			f.payload = r.Span(func() { f.readWrapper(r) })
		default:
			f.payload = r.Value()
		}
	}
	return f
}

// readWrapper looks for what a tool returned. A response must be an object, so SDKs wrap the value in one.
func (f *function) readWrapper(r *rawjson.Reader) {
	var inner, key rawjson.Value
	others := 0
	for k := range r.Object() {
		if v := r.Value(); k == `"name"` {
			f.label = v
		} else {
			key, inner = k, v
			others++
		}
	}
	if others == 1 && (key == `"output"` || key == `"result"` || key == `"content"` && f.label != "") {
		f.inner = inner
	}
}

func addResult(h *wire.History, f function) {
	output := f.payload
	if f.inner != "" && (f.label == "" || f.label.Text() == f.name) {
		output = f.inner
	}
	m := core.Message{Kind: core.KindResult, Text: string(output)}
	if output.IsString() {
		m.Text = output.Body()
		m.Escaped = true
	}
	m.ID, m.Tool = f.id, f.name
	h.Add(m)
	if !f.parts.IsEmpty() {
		h.Add(core.Attachment(""))
	}
}
