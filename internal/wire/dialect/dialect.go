// Package dialect tells the model APIs apart by a request's body, where there is no route to go by.
package dialect

import (
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/bedrock"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/gemini"
	"github.com/argfence/argfence/internal/wire/messages"
	"github.com/argfence/argfence/internal/wire/ollama"
	"github.com/argfence/argfence/internal/wire/prosecall"
	"github.com/argfence/argfence/internal/wire/responses"
)

// Of returns the API whose request body is. One of plain text alone reads the same in Chat and Messages.
func Of(body string) wire.API {
	for _, recognises := range []func(string) (wire.API, bool){gemini.Recognises, bedrock.Recognises, ollama.Recognises} {
		if api, ok := recognises(body); ok {
			return api
		}
	}
	var history, input rawjson.Value
	anthropic := false
	for key, member := range rawjson.NewReader(body).Value().Members() {
		switch key.Text() {
		case "messages":
			history = member
		case "input":
			input = member
		case "system", "thread", "stop_sequences", "mcp_servers":
			anthropic = anthropic || !member.IsNull()
		case "tools":
			for tool := range member.Elements() {
				anthropic = anthropic || tool.Get("input_schema") != ""
			}
		}
	}
	if history == "" && input != "" {
		return responses.API{}
	}
	for message := range history.Elements() {
		if !message.Get("tool_calls").IsEmpty() || !message.Get("function_call").IsEmpty() {
			return chat.API{}
		}
		for block := range message.Get("content").Elements() {
			kind := block.Get("type")
			anthropic = anthropic || kind == `"tool_use"` || kind == `"tool_result"`
		}
	}
	if anthropic {
		return messages.API{}
	}
	return chat.API{}
}

// Open reads a request of any dialect. History that it only refers to counts as tainted and private.
// Actions that the model wrote in prose are among its calls.
func Open(body string) (wire.Exchange, error) {
	x, err := Of(body).Open(body, nil)
	if err != nil {
		return nil, err
	}
	request := x.Request()
	if stateful, ok := x.(wire.Stateful); ok && stateful.Parent() != "" {
		request.Unseen()
	}
	if _, searched := wire.Searched(body); searched {
		request.Unseen()
	}
	if script := prosecall.Detect(request, request.Messages); script != nil {
		request.Messages = script.History(request.Messages)
		request.Tools = script.Tools(request.Tools)
		if slices.ContainsFunc(request.Tools, prosecall.IsAnyTool) { // A draft of a policy needs real names.
			request.Tools = withCalled(slices.DeleteFunc(request.Tools, prosecall.IsAnyTool), request.Messages)
		}
	}
	return x, nil
}

// withCalled returns tools, and the others that a history calls.
func withCalled(tools []core.Tool, history []core.Message) []core.Tool {
	seen := map[string]bool{}
	for _, tool := range tools {
		seen[tool.Name] = true
	}
	for _, m := range history {
		if m.Kind == core.KindCall && !seen[m.Tool] {
			seen[m.Tool] = true
			tools = append(tools, core.Tool{Name: m.Tool})
		}
	}
	return tools
}
