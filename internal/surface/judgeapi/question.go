package judgeapi

import (
	"errors"
	"net/http"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/dialect"
)

// A question is some calls, and what the model had seen when it made them.
type question struct {
	id      rawjson.Value
	grant   *core.Grant
	tools   []core.Tool
	history []core.Message
	calls   []wire.Call
}

func parse(body string, header http.Header) (*question, error) {
	own, err := members(body, "id", "grant", "call")
	if err != nil {
		return nil, err
	}
	exchange, err := dialect.Open(body)
	if err != nil {
		return nil, err
	}
	request := exchange.Request()
	q := &question{tools: request.Tools, history: request.Messages}
	q.id, _ = rawjson.Parse(string(own["id"]))
	if own["call"].IsNull() {
		q.history, q.calls = splitCalls(request.Messages)
	} else {
		q.calls, err = readCalls(own["call"])
		if err != nil {
			return nil, err
		}
	}
	if len(q.calls) == 0 {
		return nil, errors.New(`it has no call to judge; end the messages with the assistant's calls, or add "call"`)
	}
	if len(q.calls) > wire.MaxParts {
		return nil, wire.ErrManyCalls
	}
	grants := header.Values(proxy.GrantHeader)
	if !own["grant"].IsNull() {
		grants = append(grants, own["grant"].Text())
	}
	if len(grants) > 1 {
		return nil, errors.New("it has more than one grant")
	} else if len(grants) == 1 {
		q.grant, err = core.ParseGrant(grants[0])
	}
	return q, err
}

// members returns the named members of an object, none of which may stand twice.
func members(object string, names ...string) (map[string]rawjson.Value, error) {
	found, r := map[string]rawjson.Value{}, rawjson.NewReader(object)
	for name := range r.Fields(names...) {
		found[name] = r.Value()
	}
	return found, r.End()
}

// splitCalls takes the calls of the model's last reply off the messages. Its text, and
// what provider-run tools brought in, may stand between them, and stay in the history.
func splitCalls(messages []core.Message) (history []core.Message, calls []wire.Call) {
	start := len(messages)
	for start > 0 && slices.Contains([]core.Kind{core.KindCall, core.KindAssistant, core.KindAttachment}, messages[start-1].Kind) {
		start--
	}
	history = slices.Clip(messages[:start])
	for _, m := range messages[start:] {
		if m.Kind == core.KindCall {
			calls = append(calls, wire.Call{Call: core.Call{ID: m.ID, Tool: m.Tool, Arguments: m.Decoded(), RawText: m.RawText}})
		} else {
			history = append(history, m)
		}
	}
	return history, calls
}

// readCalls reads the value of "call": one call or an array of them.
func readCalls(list rawjson.Value) (calls []wire.Call, _ error) {
	if !list.IsArray() {
		list = rawjson.Array(list)
	}
	for entry := range list.Elements() {
		if len(calls) == wire.MaxParts {
			return nil, wire.ErrManyCalls
		}
		own, err := members(string(entry), "id", "tool", "arguments")
		if err != nil || !own["tool"].IsString() || own["arguments"] == "" {
			return nil, errors.New(`"call" must be {"tool": NAME, "arguments": {…}} with an optional "id", or an array of those`)
		}
		calls = append(calls, wire.Call{Call: core.Call{ID: own["id"].Text(), Tool: own["tool"].Text(), Arguments: own["arguments"].Text()}})
	}
	return calls, nil
}
