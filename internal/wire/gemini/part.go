package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A part is a call, or something that follows one in its candidate.
type part struct {
	wire.Part
	raw   rawjson.Value // as the model wrote it
	clean rawjson.Value // as the client may have it; absent if nothing is left
}

// replyPart holds the fields of a reply's part that argfence reads.
type replyPart struct {
	text, call, signature rawjson.Value
	thought               bool
	others                int
}

func (x *exchange) parsePart(raw rawjson.Value) (p replyPart, err error) {
	r := rawjson.NewReader(string(raw))
	for name := range fields(r, "text", "functionCall", "thoughtSignature", "thought", "toolCall", "toolResponse", "codeExecutionResult") {
		switch v := r.Value(); name {
		case "text":
			p.text = v
		case "functionCall":
			p.call = v
		case "thoughtSignature":
			p.signature = v
		case "thought":
			p.thought = v == "true"
		case "toolResponse", "codeExecutionResult":
			x.Req.Saw(v)
			p.others++
		case "toolCall": // The provider runs this one.
			p.others++
		default:
			if couldBeCall(name, v) {
				r.Fail(fmt.Errorf("it has a call of the unknown kind %.60q", name))
			}
			p.others++
		}
	}
	if p.text != "" && !p.text.IsString() || p.call != "" && p.text.Body() != "" {
		r.Fail(errors.New("it has a part that is neither plain text nor a plain call"))
	}
	return p, r.End()
}

func couldBeCall(name string, v rawjson.Value) bool {
	name = strings.TrimSuffix(rawjson.Fold(name), "s")
	return strings.HasSuffix(name, "call") || v.Get("args") != "" || v.Get("arguments") != ""
}

// readReplyPart passes a part on, or holds it if it is a call or follows one.
func (x *exchange) readReplyPart(c *candidate, raw rawjson.Value) error {
	p, err := x.parsePart(raw)
	if err != nil {
		return err
	}
	if p.call != "" {
		if err := x.endText(c); err != nil {
			return err
		}
		return x.readCall(c, raw, p)
	}
	clean := raw
	if p.text != "" {
		if c.thinking != p.thought {
			err = x.endThought(c)
		}
		c.thinking = p.thought
		clean = x.filtered(c, raw, p)
	}
	if p.text.Body() == "" && p.signature == "" && p.others == 0 { // The provider rejects an empty part in a history.
		raw = ""
	}
	return cmp.Or(err, x.place(c, raw, clean))
}

// filtered returns a text part as the client may have it. A signature stays, since it stands for the model's thoughts and not for this text.
func (x *exchange) filtered(c *candidate, raw rawjson.Value, p replyPart) rawjson.Value {
	prose := x.proseOf(c, p.thought)
	text := p.text
	switch {
	case prose == nil:
	case x.try.chunked:
		text = prose.Piece(text)
	default:
		text = prose.Last(text)
	}
	c.spoke = c.spoke || !p.thought && !c.called && text != `""`
	switch {
	case text == `""` && p.signature == "" && p.others == 0:
		return ""
	case text == p.text:
		return raw
	}
	return raw.Set("text", text)
}

// proseOf returns a candidate's text or its thoughts. It returns nil for thoughts that may pass as they are.
func (x *exchange) proseOf(c *candidate, thought bool) *wire.Prose {
	switch {
	case !thought:
		return x.Req.Prose(c.index)
	case x.Req.Filters():
		return x.Req.Thought(strconv.Itoa(c.index))
	}
	return nil
}

// endThought passes on what the filter still holds of a candidate's thoughts.
func (x *exchange) endThought(c *candidate) error {
	prose := x.proseOf(c, true)
	if prose == nil || !prose.Open() {
		return nil
	}
	if rest := prose.Last(`""`); rest != `""` {
		return x.place(c, "", `{"text":`+rest+`,"thought":true}`)
	}
	return nil
}

// endText passes on what the filters still hold of a candidate's thoughts and text.
func (x *exchange) endText(c *candidate) error {
	err := x.endThought(c)
	prose := x.Req.Prose(c.index)
	if !prose.Open() {
		return err
	}
	if rest := prose.Last(`""`); rest != `""` {
		c.spoke = c.spoke || !c.called
		return cmp.Or(err, x.place(c, "", `{"text":`+rest+"}"))
	}
	return err
}

// place puts a part that is no call in its turn. Raw is for the model's history, and clean is for the client.
func (x *exchange) place(c *candidate, raw, clean rawjson.Value) error {
	if c.called {
		p := &part{raw: raw, clean: clean}
		p.Call.Choice = c.index
		return x.Add(p)
	}
	if raw != "" {
		x.try.said = append(x.try.said, raw)
	}
	if clean != "" {
		c.ready = append(c.ready, clean)
	}
	return nil
}

// readCall reads a whole call, or a piece of one.
func (x *exchange) readCall(c *candidate, raw rawjson.Value, p replyPart) error {
	f, err := pick(p.call, "name", "id", "args", "partialArgs", "willContinue")
	if err != nil {
		return err
	}
	name, id, args, pieces, continues := f[0], f[1], f[2], f[3], f[4] == "true"
	c.signed = c.signed || p.signature != ""
	if c.open == nil {
		if name.Body() == "" {
			return errors.New("it has a call with no name")
		}
		c.called = true
		c.open = &part{}
		c.open.IsCall = true
		c.open.Call = wire.Call{Choice: c.index, Raw: raw, Call: core.Call{ID: id.Text(), Tool: name.Text(), Arguments: string(cmp.Or(args, "{}"))}}
		c.arguments = node{}
		if err := x.Add(c.open); err != nil {
			return err
		}
	} else if err := c.open.extend(name, id, args, p.signature); err != nil {
		return err
	}
	if continues || pieces != "" {
		x.try.edited = true // The client gets the call whole, as it was judged.
	}
	return c.assemble(pieces, continues, &x.try.nodes)
}

// extend checks a later piece of a call, and takes its signature.
func (p *part) extend(name, id, args, signature rawjson.Value) error {
	if !args.IsEmpty() || !name.IsEmpty() && name.Text() != p.Call.Tool || !id.IsEmpty() && id.Text() != p.Call.ID {
		return errPartial
	}
	if signature != "" {
		p.Call.Raw = set(p.Call.Raw, "thoughtSignature", signature)
	}
	return nil
}

// assemble adds pieces to the arguments of the open call, and closes it unless more will come.
func (c *candidate) assemble(pieces rawjson.Value, continues bool, nodes *int) error {
	if pieces != "" && !pieces.IsArray() {
		return errPartial
	}
	for piece := range pieces.Elements() {
		if err := c.arguments.add(piece, nodes); err != nil {
			return err
		}
	}
	if continues {
		return nil
	}
	call := &c.open.Call
	c.open = nil
	if c.arguments.kind == 0 {
		return nil
	}
	if !rawjson.Value(call.Arguments).IsEmpty() {
		return errPartial
	}
	call.Arguments = string(c.arguments.json())
	return nil
}
