package gemini

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A content is what has been read of one message.
type content struct {
	texts    []string
	material bool // The rest of the message holds files that the client put in.
	answers  bool // The message holds a result.
	thinks   bool
}

func (x *exchange) readContents(r *rawjson.Reader) {
	var c content
	for range each(r) {
		x.Req.MakeRoom(r.Offset())
		c = content{texts: c.texts[:0]}
		role := rawjson.Value(`""`)
		for name := range fields(r, "role", "parts") {
			switch name {
			case "role":
				role = r.Value()
			case "parts":
				for range each(r) {
					x.readPart(r, &c)
				}
			default:
				r.Value()
			}
		}
		x.addText(role, &c)
	}
}

// addText appends a message's text, after its other parts.
func (x *exchange) addText(role rawjson.Value, c *content) {
	m := core.Message{Escaped: true, Text: strings.Join(c.texts, core.PartBreak)}
	switch {
	case role == `"model"`:
		m.Kind = core.KindAssistant
	case c.thinks:
		x.add(core.Attachment(""))
	case c.answers: // A result cannot hold text parts, so clients put the rest of a tool's output beside it.
	case role == `"user"`, role == `""`:
		m.Kind = core.KindUser
	}
	if len(c.texts) > 0 {
		x.add(m)
	}
}

func (x *exchange) add(m core.Message) { x.Req.Messages = append(x.Req.Messages, m) }

func (x *exchange) readPart(r *rawjson.Reader, c *content) {
	var text, signature rawjson.Value
	var call function
	thought, calls := false, false
	for name := range fields(r, "text", "functionCall", "functionResponse", "thoughtSignature", "thought", "inlineData", "executableCode", "toolCall", "partMetadata") {
		switch name {
		case "text":
			text = r.Value()
		case "thought":
			thought = r.Value() == "true"
		case "thoughtSignature":
			signature = r.Value()
		case "functionCall":
			call = readFunction(r, "args")
			calls = true
		case "functionResponse":
			x.addResult(readFunction(r, "response"))
			c.answers = true
		case "partMetadata":
			r.Value()
		case "inlineData", "executableCode", "toolCall": // These hold an encoded file or the model's own words, which are never a source.
			r.Value()
			x.add(core.Attachment(""))
		default:
			x.add(wire.Unplaced(r.Value()))
		}
	}
	if calls {
		x.addCall(call, signature)
	}
	switch {
	case text == "":
	case thought:
		c.thinks = true
	case c.isMaterial(text.Body()):
		x.add(wire.Unplaced(text))
	default:
		c.texts = append(c.texts, text.Body())
	}
}

// isMaterial reports whether Gemini CLI added a text part. Those parts quote files,
// which could forge the mark that ends them, so only the mark that begins them counts.
func (c *content) isMaterial(text string) bool {
	text = strings.TrimPrefix(text, `\n`)
	c.material = c.material || strings.HasPrefix(text, "--- Content from referenced ")
	return c.material || strings.HasPrefix(text, "<session_context>")
}

// A function is a call or a result in the history.
type function struct {
	id, name       string
	payload, parts rawjson.Value
}

func readFunction(r *rawjson.Reader, payload string) (f function) {
	for name := range fields(r, "name", payload, "id", "parts") {
		switch v := r.Value(); name {
		case "name":
			f.name = v.Text()
		case "id":
			f.id = v.Text()
		case "parts":
			f.parts = v
		case payload:
			f.payload = v
		}
	}
	return f
}

func (x *exchange) addResult(f function) {
	m := core.Message{Kind: core.KindResult}
	m.ID, m.Tool = x.answered(f)
	output := unwrapped(f)
	m.Escaped = output.IsString()
	m.Text = cmp.Or(output.Body(), output.Text())
	x.add(m)
	if !f.parts.IsEmpty() {
		x.add(core.Attachment(""))
	}
}

// unwrapped returns what a tool returned. A response must be an object, so SDKs wrap the value in one.
func unwrapped(f function) rawjson.Value {
	var inner rawjson.Value
	for key, member := range f.payload.Members() {
		switch {
		case key == `"name"` && member.Text() == f.name:
		case inner == "" && (key == `"output"` || key == `"result"` || key == `"content"` && f.payload.Get("name") != ""):
			inner = member
		default:
			return f.payload
		}
	}
	return cmp.Or(inner, f.payload)
}
