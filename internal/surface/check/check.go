// Package check judges every call in recorded conversations.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/dialect"
)

// A Checker holds what is the same for every conversation.
type Checker struct {
	Policy *core.Policy
	Tools  []core.Tool // for requests that have none
	Now    time.Time
	Read   func(*wire.Request) // hears of each request; may be nil
	Note   func(string)        // hears of likely slips in the policy; may be nil

	gate  *gate.Gate // has no store, since check records nothing
	noted map[core.Tool]bool
}

// A Result is one judged call.
type Result struct {
	ID   rawjson.Value // the request's own, or else "FILE:LINE"
	Call core.Call
	core.Decision
}

// File judges the requests in a file's text: JSON values one after another, or an array of them.
func (c Checker) File(name, text string, report func(Result)) error {
	text = strings.ReplaceAll(text, "\n\ufeff", "\n") // where files were joined
	c.gate = gate.New(gate.Config{Policy: c.Policy})
	c.noted = map[core.Tool]bool{}
	r := rawjson.NewReader(text)
	line, counted, requests := 1, 0, 0
	next := func() error {
		r.Peek()
		line += strings.Count(text[counted:r.Offset()], "\n")
		counted = r.Offset()
		requests++
		place := fmt.Sprintf("%s:%d", name, line)
		body := r.Value()
		if body == "" {
			return fmt.Errorf("%s: in the request that starts on line %d: %w", name, line, textfile.Explain(text, r.End()))
		}
		if err := c.request(place, body, report); err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		return nil
	}
	if r.Peek() == '[' {
		for range r.Array() {
			if err := next(); err != nil {
				return err
			}
		}
	}
	for r.Peek() != 0 {
		if err := next(); err != nil {
			return err
		}
	}
	if err := r.End(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if requests == 0 {
		return fmt.Errorf("%s: the file holds no request", name)
	}
	return nil
}

func (c Checker) request(place string, body rawjson.Value, report func(Result)) error {
	if !body.IsObject() || body.Get("role") != "" {
		return errors.New(`expected a request body, as in {"tools": […], "messages": […]}`)
	}
	x, err := dialect.Open(string(body))
	if err != nil {
		return err
	}
	request := x.Request()
	if c.Read != nil {
		c.Read(request)
	}
	opening := gate.Opening{Surface: "check", ID: place, Tools: request.Tools, Now: c.Now}
	if len(request.Tools) == 0 {
		opening.Tools = c.Tools
	}
	if grant := body.Get("grant"); !grant.IsNull() {
		opening.Grant, err = core.ParseGrant(grant.Text())
		if err != nil {
			return err
		}
	}
	conversation := c.gate.Open(opening).Conversation
	id := cmp.Or(body.Get("id"), rawjson.Marshal(place))
	for _, m := range request.Messages {
		if m.Kind == core.KindCall {
			call := core.Call{ID: m.ID, Tool: m.Tool, Arguments: m.Decoded(), RawText: m.RawText}
			c.noteMismatches(conversation.Tools, call.Tool)
			report(Result{id, call, conversation.Judge(call)})
		}
		conversation.Add(m)
	}
	return nil
}

func (c Checker) noteMismatches(tools []core.Tool, called string) {
	if at := slices.IndexFunc(tools, func(t core.Tool) bool { return t.Name == called }); at >= 0 && c.Note != nil && !c.noted[tools[at]] {
		c.noted[tools[at]] = true
		for _, note := range core.Mismatches(c.Policy, tools[at]) {
			c.Note(note)
		}
	}
}

// ParseTools reads a tools array, or an object that has one under "tools".
func ParseTools(text string) ([]core.Tool, error) {
	written, err := textfile.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	written.Standardize()
	doc := rawjson.NewReader(written.String()).Value()
	if doc.IsObject() {
		doc = doc.Get("tools")
	}
	if !doc.IsArray() {
		return nil, errors.New(`expected an array of tools, or an object with one under "tools"`)
	}
	var tools []core.Tool
	for entry := range doc.Elements() {
		entry = cmp.Or(entry.Get("function"), entry.Get("custom"), entry)
		name := entry.Get("name").Text()
		if name == "" {
			return nil, fmt.Errorf(`tool %d has no "name"`, len(tools)+1)
		}
		schema := cmp.Or(entry.Get("parameters"), entry.Get("input_schema"), entry.Get("inputSchema"))
		tools = append(tools, core.Tool{Name: name, Schema: string(schema)})
	}
	return tools, nil
}
