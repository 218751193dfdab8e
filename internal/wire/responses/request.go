package responses

import (
	"cmp"
	"errors"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. It reads the body once and decodes no message.
func (API) Open(body string, known *wire.Known) (wire.Exchange, error) {
	x := &exchange{body: body}
	x.Init(body, x)
	r := x.Req.Reader()
	for name := range r.Fields("model", "input", "instructions", "tools", "stream", "tool_choice", "text", "store",
		"previous_response_id", "conversation", "background", "prompt") {
		switch {
		case name == "input" && r.Peek() == '[':
			x.input, _ = x.Req.ReadHistory(r, known, readItem)
			for _, item := range x.Req.Asides {
				x.readAside(readFields(rawjson.NewReader(string(item))))
			}
		case name == "tools":
			x.readTools("", r)
		default:
			if err := x.readOption(name, r.Value()); err != nil {
				r.Fail(err)
			}
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	if x.hostedShell { // The tools may stand after the input, so this is known only now.
		x.dropHostedCalls()
	}
	x.upstream = x.previous
	if x.touched {
		x.given = x.input
		x.input = mend(x.input)
		x.Req.Body = rawjson.Splice(body, rawjson.Edit{Old: x.given, New: x.input})
	}
	return x, nil
}

func (x *exchange) readOption(name string, v rawjson.Value) error {
	request := &x.Req
	switch name {
	case "model":
		x.model = v
	case "input":
		x.input = v
		if v.IsString() {
			request.Messages = append(request.Messages, core.Message{Kind: core.KindUser, Escaped: true, Text: v.Body()})
		} else if !v.IsNull() {
			return errors.New(`"input" must be a string or an array`)
		}
	case "instructions":
		request.Messages[0] = core.Message{Kind: core.KindSystem, Escaped: true, Text: v.Body()}
	case "stream":
		request.Stream = v == "true"
	case "store":
		x.unstored = v == "false"
	case "previous_response_id":
		x.previous = v.Text()
	case "conversation":
		x.conversation = cmp.Or(v.Get("id"), v).Text()
	case "tool_choice":
		request.Structured = request.Structured || wire.ForcesCall(v)
	case "text":
		if strings.HasPrefix(v.Get("format").Get("type").Text(), "json") {
			request.Structured = true
			request.JSON = true
		}
	case "prompt": // It may hold any text and any tool.
		if !v.IsNull() {
			request.ProviderRuns("stored_prompt", true)
		}
	case "background":
		if v == "true" {
			return errors.New("a background response is fetched later, where it cannot be judged; leave out \"background\"")
		}
	}
	return nil
}

func (x *exchange) readTools(scope string, r *rawjson.Reader) {
	for range r.Array() {
		var kind, name, schema, members rawjson.Value
		raw := r.Span(func() {
			for field := range r.Fields("type", "name", "parameters", "tools") {
				switch v := r.Value(); field {
				case "type":
					kind = v
				case "name":
					name = v
				case "parameters":
					schema = v
				default:
					members = v
				}
			}
		})
		switch kind.Text() {
		case "function", "custom":
			x.offer(scoped(scope, name.Text()), schema)
		case "namespace":
			if scope != "" {
				r.Fail(errors.New("a namespace holds another"))
			} else {
				x.readTools(name.Text(), rawjson.NewReader(string(members)))
			}
		default:
			x.readBuiltin(kind.Text(), raw)
		}
	}
}

func (x *exchange) offer(name string, schema rawjson.Value) {
	x.Req.Tools = append(x.Req.Tools, core.Tool{Name: name, Schema: string(schema)})
}

func (x *exchange) readBuiltin(kind string, tool rawjson.Value) {
	// A container has no network unless it is given one. One named by id may have been.
	online := func(container rawjson.Value) bool {
		policy := container.Get("network_policy")
		return container.IsString() || container.Get("container_id") != "" || !policy.IsNull() && policy.Get("type") != `"disabled"`
	}
	switch environment := tool.Get("environment"); {
	case kind == "shell" && strings.HasPrefix(environment.Get("type").Text(), "container"):
		x.hostedShell = true
		x.Req.ProviderRuns(kind, online(environment))
	case kind == "shell", kind == "local_shell", kind == "apply_patch", kind == "tool_search":
		x.offer(kind, tool.Get("parameters"))
	case kind == "computer", kind == "computer_use_preview":
		x.offer("computer", "")
	case kind == "video_read":
		x.offer("video_*", "")
		x.Req.ProviderRuns(kind, false)
	case kind == "mcp": // With approval, which is the default, each call comes through as a request.
		approval := tool.Get("require_approval")
		x.offer(scoped(tool.Get("server_label").Text(), "*"), "")
		x.Req.ProviderRuns(kind, !approval.IsNull() && approval != `"always"`)
	case kind == "code_interpreter":
		x.Req.ProviderRuns(kind, online(tool.Get("container")))
	case kind == "file_search", kind == "image_generation":
		x.Req.ProviderRuns(kind, false)
	case kind == "clock", kind == "programmatic_tool_calling":
	case strings.HasPrefix(kind, "web_search"):
		x.Req.ProviderRuns("web_search", opensPages(kind, tool))
	default:
		x.Req.ProviderRuns(kind, true)
	}
}

// opensPages reports whether a search tool may fetch live pages. The preview tools ignore the switch for that.
func opensPages(kind string, tool rawjson.Value) bool {
	access, err := wire.Pick(tool, "external_web_access", "indexed_web_access")
	family, _, _ := strings.Cut(kind, "_20")
	return err != nil || family != "web_search" || access[0] != "false" || !access[1].IsNull() && access[1] != "false"
}
