package chat

import (
	"errors"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// maxCalls is how many calls one streamed choice may hold; OpenAI's SDKs take 128.
const maxCalls = 1024

// maxName is the length from which a streamed name may grow no more.
const maxName = 256

// A partial is a streamed call that is still arriving.
type partial struct {
	wire.Call
	index     rawjson.Value
	legacy    bool
	arguments strings.Builder // These stay escaped, because a piece may end inside a surrogate pair.
}

// assemble adds a piece to the call that it belongs to. Servers disagree on
// indexes and ids, and SDKs on repeated names. Whatever this makes of them is
// what is judged and what the client gets, whole, so the two cannot differ.
func assemble(calls []*partial, p piece) ([]*partial, error) {
	if !p.arguments.IsString() && !p.arguments.IsNull() {
		p.arguments = rawjson.Marshal(p.arguments.Text())
	}
	id, name, arguments := p.id.Text(), p.name.Text(), p.arguments.Body()
	c := continued(calls, p, id)
	if c == nil || !p.legacy && c.Tool != "" && c.isOver(p) {
		if len(calls) == maxCalls {
			return nil, errors.New("it has too many tool calls")
		}
		c = &partial{index: p.index, legacy: p.legacy}
		c.Raw = p.raw
		calls = append(calls, c)
	} else {
		c.keepExtras(p.raw)
	}
	if name != "" && name != c.Tool {
		if len(c.Tool) > maxName {
			return nil, errors.New("a tool call's name is too long")
		}
		c.Tool += name
	}
	if c.ID == "" {
		c.ID = id
	}
	c.RawText = c.RawText || p.custom
	c.arguments.WriteString(arguments)
	return calls, nil
}

// continued returns the call that a piece may continue: the one with its index
// and id, or else the latest with its index.
func continued(calls []*partial, p piece, id string) (latest *partial) {
	for i := len(calls) - 1; i >= 0; i-- {
		c := calls[i]
		if c.legacy != p.legacy || !p.index.IsNull() && c.index != p.index {
			continue
		}
		if id == "" || id == c.ID {
			return c
		}
		if latest == nil {
			latest = c
		}
	}
	return latest
}

// isOver reports whether a piece starts another call.
func (c *partial) isOver(p piece) bool {
	hasIDs := !p.id.IsEmpty() && c.ID != ""
	otherID := hasIDs && p.id.Text() != c.ID
	switch {
	case p.name.IsEmpty(): // With no index, only the id shows that a call begins whose name comes later.
		return otherID && p.index.IsNull() && p.arguments.IsEmpty() && c.hasWholeArguments()
	case hasIDs:
		return otherID
	}
	return strings.HasPrefix(p.arguments.Body(), "{") && c.hasWholeArguments()
}

func (c *partial) hasWholeArguments() bool {
	_, err := rawjson.Parse(rawjson.Unescape(c.arguments.String()))
	return err == nil
}

// keepExtras keeps the unknown fields of a later piece, such as a signature.
func (c *partial) keepExtras(raw rawjson.Value) {
	for key, member := range raw.Members() {
		if name := key.Text(); isExtra(name) && !member.IsEmpty() {
			c.Raw = c.Raw.Set(name, member)
		}
	}
}

// isExtra reports whether a member of a call is one that a provider has added.
func isExtra(name string) bool {
	switch name {
	case "index", "id", "type", "function", "custom", "name", "arguments":
		return false
	}
	return true
}

func (c *partial) whole(choice int) wire.Call {
	call := c.Call
	call.Choice = choice
	call.Arguments = rawjson.Unescape(c.arguments.String())
	switch {
	case c.legacy:
		call.Raw = call.Raw.Set("name", `""`)
	case c.RawText:
		call.Raw = call.Raw.Set("function", "")
	}
	return call
}
