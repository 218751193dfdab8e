package conformance

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Ollama is Ollama's own chat API.
var Ollama = Dialect{Name: "ollama", Route: "/api/chat", Translate: toOllama}

func toOllama(tools, messages rawjson.Value) rawjson.Value {
	toolOf := map[string]rawjson.Value{}
	messages = each(messages, func(m rawjson.Value) rawjson.Value {
		var texts []string
		for _, part := range textParts(m, "text") {
			texts = append(texts, part.Get("text").Text())
		}
		var calls []rawjson.Value
		for _, call := range callsOf(m) {
			toolOf[call.ID] = rawjson.Marshal(call.Tool)
			calls = append(calls, `{"id":`+rawjson.Marshal(call.ID)+`,"function":{"name":`+toolOf[call.ID]+`,"arguments":`+rawjson.Value(strings.TrimSpace(call.Arguments))+"}}")
		}
		role := m.Get("role")
		if role == `"developer"` {
			role = `"system"`
		}
		message := `{"role":` + role + `,"content":` + rawjson.Marshal(strings.Join(texts, "\n"))
		if id := m.Get("tool_call_id"); id != "" {
			return (message+"}").Set("tool_call_id", id).Set("tool_name", toolOf[id.Text()])
		}
		if calls != nil {
			message += `,"tool_calls":` + rawjson.Array(calls...)
		}
		return message + "}"
	})
	return `{"model":"m","options":{},"tools":` + tools + `,"messages":` + messages + "}"
}
