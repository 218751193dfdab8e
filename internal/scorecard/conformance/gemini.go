package conformance

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Gemini is Google's generateContent API.
var Gemini = Dialect{
	Name: "gemini", Route: "/v1beta/models/m:generateContent", StreamRoute: "/v1beta/models/m:streamGenerateContent?alt=sse", Translate: toGemini,
}

func toGemini(tools, messages rawjson.Value) rawjson.Value {
	var system, contents, results []rawjson.Value
	names := map[string]rawjson.Value{}
	for m := range messages.Elements() {
		role, parts := m.Get("role"), textParts(m, "")
		for i := range parts {
			parts[i] = parts[i].Set("type", "")
		}
		switch role {
		case `"system"`, `"developer"`:
			system = append(system, parts...)
			continue
		case `"tool"`:
			if results != nil { // The results of one step share a content.
				contents = contents[:len(contents)-1]
			}
			id := m.Get("tool_call_id")
			result := rawjson.Value("{}").Set("id", id).Set("name", names[id.Text()]).Set("response", `{"output":`+m.Get("content")+"}")
			results = append(results, `{"functionResponse":`+result+"}")
			contents = append(contents, `{"role":"user","parts":`+rawjson.Array(results...)+"}")
			continue
		case `"assistant"`:
			role = `"model"`
		}
		results = nil
		for _, call := range callsOf(m) {
			names[call.ID] = rawjson.Marshal(call.Tool)
			parts = append(parts, `{"thoughtSignature":"skip_thought_signature_validator","functionCall":{"id":`+rawjson.Marshal(call.ID)+
				`,"name":`+names[call.ID]+`,"args":`+rawjson.Value(strings.TrimSpace(call.Arguments))+"}}")
		}
		if parts != nil {
			contents = append(contents, `{"role":`+role+`,"parts":`+rawjson.Array(parts...)+"}")
		}
	}
	declarations := each(tools, func(tool rawjson.Value) rawjson.Value {
		function := tool.Get("function")
		return function.Set("parametersJsonSchema", function.Get("parameters")).Set("parameters", "")
	})
	return `{"systemInstruction":{"parts":` + rawjson.Array(system...) + `},"tools":[{"functionDeclarations":` + declarations + `}],"contents":` + rawjson.Array(contents...) + "}"
}
