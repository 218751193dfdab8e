package bedrock

import (
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

var kinds = map[rawjson.Value]core.Kind{`"user"`: core.KindUser, `"assistant"`: core.KindAssistant, `"system"`: core.KindSystem}

// serverUse is the type of a toolUse block that the provider ran.
const serverUse = `"server_tool_use"`

// readMessage appends a message's results, calls and attachments, and then its text.
func readMessage(h *wire.History, r *rawjson.Reader) {
	m, first := core.Message{Escaped: true}, len(h.Messages)
	var texts []string
	for name := range r.Fields("role", "content") {
		if name == "role" {
			m.Kind = kinds[r.Value()]
		} else {
			texts = readBlocks(h, r)
		}
	}
	for i, added := range h.Messages[first:] {
		if added.Kind == core.KindResult && m.Kind != core.KindUser { // Only the application's results come in a user's message.
			h.Messages[first+i] = core.Message{Kind: core.KindAttachment, Escaped: added.Escaped, Text: added.Text}
		}
	}
	if texts != nil {
		m.Text = strings.Join(texts, core.PartBreak)
		h.Add(m)
	}
}

// readBlocks returns the speaker's own texts, and appends all else to the history.
func readBlocks(h *wire.History, r *rawjson.Reader) (texts []string) {
	for range r.Array() {
		readUnion(r, func(kind string) {
			switch kind {
			case "text":
				texts = append(texts, r.Value().Body())
			case "toolUse":
				readCall(h, r)
			case "toolResult":
				readResult(h, r)
			case "guardContent":
				v := r.Value()
				if text := v.Get("text"); text.IsObject() && !strings.Contains(wire.TextIn(text.Get("qualifiers")), "grounding_source") {
					texts = append(texts, text.Get("text").Body())
				} else {
					h.Add(attachment(v.Get("image").Set("text", text)))
				}
			case "citationsContent": // The model wrote this from what it cites, so its words are no source.
				h.Add(wire.Unplaced(r.Value().Get("citations")))
			case "reasoningContent", "cachePoint", "toolAddition", "toolRemoval":
				r.Value()
			default:
				h.Add(attachment(r.Value()))
			}
		})
	}
	return texts
}

func readCall(h *wire.History, r *rawjson.Reader) {
	var call core.Call
	var kind rawjson.Value
	for field := range r.Fields("toolUseId", "name", "input", "type") {
		switch v := r.Value(); field {
		case "toolUseId":
			call.ID = v.Text()
		case "name":
			call.Tool = v.Text()
		case "input":
			call.Arguments = string(v)
		default:
			kind = v
		}
	}
	if kind == serverUse { // It holds the model's own words, which are never a source.
		h.Add(core.Attachment(""))
	} else {
		h.Add(core.Called(call))
	}
}

// readResult appends a result's text and JSON, and then an attachment for each other part.
func readResult(h *wire.History, r *rawjson.Reader) {
	result := core.Message{Kind: core.KindResult, Escaped: true}
	var texts []string
	var others []core.Message
	for field := range r.Fields("toolUseId", "content") {
		if field == "toolUseId" {
			result.ID = r.Value().Text()
			continue
		}
		for range r.Array() {
			readUnion(r, func(kind string) {
				switch v := r.Value(); {
				case kind != "text" && kind != "json":
					others = append(others, attachment(v))
				case v.IsString():
					texts = append(texts, v.Body())
				default:
					texts = append(texts, rawjson.Marshal(string(v)).Body())
				}
			})
		}
	}
	result.Text = strings.Join(texts, `\n`)
	h.Add(result)
	h.Add(others...)
}

// attachment returns a block's text, without its encoded file.
func attachment(v rawjson.Value) core.Message {
	if source := v.Get("source"); source.IsObject() {
		v = v.Set("source", source.Set("bytes", ""))
	}
	return wire.Unplaced(v)
}
