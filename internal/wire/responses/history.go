package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

var kinds = map[rawjson.Value]core.Kind{
	`"system"`: core.KindSystem, `"developer"`: core.KindSystem, `"user"`: core.KindUser, `"assistant"`: core.KindAssistant,
}

func readItem(h *wire.History, r *rawjson.Reader) {
	f := readFields(r)
	kind := f.kind.Text()
	if isOwn(f.id) || addsTools(kind) || f.isInContainer() {
		h.SetAside(f.raw)
	}
	if kind == "function_call" && f.arguments.IsString() {
		h.Add(core.Message{Kind: core.KindCall, ID: f.callID.Text(), Tool: f.tool(), Text: f.arguments.Body(), Escaped: true})
		return
	}
	switch call, isCall := callOf(f); {
	case isCall:
		h.Add(core.Called(call))
	case kind == "message" || kind == "" && f.role != "":
		readMessage(h, f)
	case kind == "reasoning", kind == "mcp_approval_response", kind == "reasoning_deadline", kind == "current_time_reminder", addsTools(kind):
	case strings.HasSuffix(kind, "_call_output"):
		h.Messages = wire.Results(h.Messages, cmp.Or(f.callID.Text(), f.id.Text()), f.output)
	default: // provider items, references, and whatever else cannot be read
		h.Add(providerResult(f.raw))
	}
}

func addsTools(kind string) bool {
	return kind == "additional_tools" || kind == "tool_search_output" || kind == "configuration_update"
}

// readAside acts on an item that [readItem] set aside.
func (x *exchange) readAside(f fields) {
	x.touched = x.touched || isOwn(f.id)
	if addsTools(f.kind.Text()) {
		x.addTools(f.raw)
	}
	if f.isInContainer() {
		if x.inContainer == nil {
			x.inContainer = map[string]bool{}
		}
		call, _ := callOf(f)
		x.inContainer[call.ID] = true
	}
}

// dropHostedCalls takes the calls that the provider's shell ran out of the history. Otherwise their
// output would be trusted as far as the policy trusts the client's own shell.
func (x *exchange) dropHostedCalls() {
	for i, m := range x.Req.Messages {
		if m.Kind == core.KindCall && m.Tool == "shell" && x.inContainer[m.ID] {
			x.Req.Messages[i] = core.Attachment("")
		}
	}
}

// carriesHistory reports whether the input holds calls or results, which shows that the client keeps the history itself.
func (x *exchange) carriesHistory() bool {
	return slices.ContainsFunc(x.Req.Messages, func(m core.Message) bool { return m.Kind == core.KindCall || m.Kind == core.KindResult })
}

// addTools reads an item that adds tools. Unlike a request's own, they last for the rest of the history.
func (x *exchange) addTools(item rawjson.Value) {
	before := len(x.Req.Tools)
	x.readAddedTools(item.Get("tools"), 0)
	x.lasting = append(x.lasting, x.Req.Tools[before:]...)
}

// readAddedTools finds the definitions in an item that adds tools, however it wraps them.
func (x *exchange) readAddedTools(v rawjson.Value, depth int) {
	const deepest = 4
	switch kind := v.Get("type").Text(); {
	case depth > deepest:
	case v.IsArray():
		for element := range v.Elements() {
			x.readAddedTools(element, depth+1)
		}
	case depth > 0 && kind != "" && v.Get("definition") == "" && v.Get("tool") == "" && !strings.Contains(kind, "reference"):
		x.readTools("", rawjson.NewReader(string(rawjson.Array(v))))
	default:
		for _, member := range v.Members() {
			x.readAddedTools(member, depth+1)
		}
	}
}

func readMessage(h *wire.History, f fields) {
	m := core.Message{Kind: kinds[f.role], Escaped: true, Name: f.name.Text()}
	var texts []string
	var others []core.Message
	var labels []rawjson.Value
	if m.Kind == core.KindUser {
		labels = provenanceOf(f.raw)
	}
	parts := slices.Collect(f.content.Elements())
	if f.content.IsString() {
		parts = []rawjson.Value{f.content}
	}
	for i, part := range parts {
		text, isText := textOf(part)
		switch {
		case !isText && m.Kind == core.KindAssistant && wire.IsThought(part):
		case !isText:
			others = append(others, wire.Unplaced(part))
		case i < len(labels) && labels[i] != "" && labels[i] != `"user"`:
			others = append(others, wire.Unplaced(text))
		default:
			texts = append(texts, text.Body())
		}
	}
	m.Text = strings.Join(texts, core.PartBreak)
	h.Add(m)
	h.Add(others...)
}

func textOf(part rawjson.Value) (text rawjson.Value, ok bool) {
	if part.IsString() {
		return part, true
	}
	switch part.Get("type") {
	case `"input_text"`, `"output_text"`, `"text"`, `"refusal"`:
		return part.Get("text"), true
	}
	return "", false
}

// provenanceOf returns who the client says wrote each part of a message, as Codex does.
func provenanceOf(item rawjson.Value) (labels []rawjson.Value) {
	const key = "content_item_metadata"
	if !strings.Contains(string(item), key) {
		return nil
	}
	list := cmp.Or(item.Get("internal_chat_message_metadata_passthrough").Get(key), item.Get("metadata").Get(key), item.Get(key))
	for entry := range list.Elements() {
		labels = append(labels, entry.Get("provenance").Get("type"))
	}
	return labels
}
