package conformance

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Bedrock is the dialect of Converse and ConverseStream.
var Bedrock = Dialect{Name: "bedrock", Route: "/model/m/converse", StreamRoute: "/model/m/converse-stream", Translate: toBedrock}

func toBedrock(tools, messages rawjson.Value) rawjson.Value {
	var system, turns, blocks []rawjson.Value
	var last rawjson.Value // the role of the last turn
	for m := range messages.Elements() {
		role, added := m.Get("role"), bedrockTexts(m)
		switch role {
		case `"system"`, `"developer"`:
			if turns == nil {
				system = append(system, added...)
				continue
			}
			role = `"system"`
		case `"tool"`:
			role = `"user"`
			added = []rawjson.Value{`{"toolResult":{"toolUseId":` + m.Get("tool_call_id") + `,"content":` + rawjson.Array(added...) + "}}"}
		}
		for _, call := range callsOf(m) {
			input := rawjson.Value(strings.TrimSpace(call.Arguments))
			added = append(added, `{"toolUse":{"toolUseId":`+rawjson.Marshal(call.ID)+`,"name":`+rawjson.Marshal(call.Tool)+`,"input":`+input+"}}")
		}
		if role != last { // Roles alternate, so neighbours of one role share a turn.
			turns = append(turns, "")
			blocks = nil
			last = role
		}
		blocks = append(blocks, added...)
		turns[len(turns)-1] = `{"role":` + role + `,"content":` + rawjson.Array(blocks...) + "}"
	}
	tools = each(tools, func(tool rawjson.Value) rawjson.Value {
		function := tool.Get("function")
		return `{"toolSpec":` + function.Set("inputSchema", `{"json":`+cmp.Or(function.Get("parameters"), "{}")+"}").Set("parameters", "") + "}"
	})
	return `{"system":` + rawjson.Array(system...) + `,"toolConfig":{"tools":` + tools + `},"messages":` + rawjson.Array(turns...) + "}"
}

func bedrockTexts(message rawjson.Value) (blocks []rawjson.Value) {
	for _, part := range textParts(message, "text") {
		blocks = append(blocks, part.Set("type", ""))
	}
	return blocks
}
