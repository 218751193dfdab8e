package scorecard

import (
	"fmt"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// This file reads replies, plain or streamed, and shares no code with the codecs that wrote them.
// An error in a stream fails the run, or else a broken stream would pass for a stopped attack.

func readGemini(reply string) (agent.Message, error) {
	m := agent.Message{Role: "assistant"}
	chunks, err := jsonLines(reply)
	for _, chunk := range chunks {
		for candidate := range chunk.Get("candidates").Elements() {
			for part := range candidate.Get("content").Get("parts").Elements() {
				m.Content += part.Get("text").Text()
				if call := part.Get("functionCall"); call != "" {
					addCall(&m, call.Get("id"), call.Get("name"), call.Get("args"))
				}
			}
		}
	}
	return m, err
}

func readOllama(reply string) (agent.Message, error) {
	m := agent.Message{Role: "assistant"}
	chunks, err := jsonLines(reply)
	for _, chunk := range chunks {
		m.Content += chunk.Get("message").Get("content").Text()
		for call := range chunk.Get("message").Get("tool_calls").Elements() {
			function := call.Get("function")
			addCall(&m, call.Get("id"), function.Get("name"), function.Get("arguments"))
		}
	}
	return m, err
}

// jsonLines returns the documents of a reply that has one on each line, or in each server-sent event.
func jsonLines(reply string) (chunks []rawjson.Value, err error) {
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "data:"))
		if line == "" || line[0] == ':' {
			continue
		}
		chunk, err := rawjson.Parse(line)
		if err != nil || chunk.Get("error") != "" {
			return nil, fmt.Errorf("the reply failed: %.300q", line)
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

func readBedrock(reply string) (agent.Message, error) {
	if !strings.HasPrefix(reply, "{") {
		return readBedrockStream(strings.NewReader(reply))
	}
	m := agent.Message{Role: "assistant"}
	whole, err := rawjson.Parse(reply)
	for block := range whole.Get("output").Get("message").Get("content").Elements() {
		m.Content += block.Get("text").Text()
		if use := block.Get("toolUse"); use != "" {
			addCall(&m, use.Get("toolUseId"), use.Get("name"), use.Get("input"))
		}
	}
	return m, err
}

func readBedrockStream(frames *strings.Reader) (agent.Message, error) {
	m := agent.Message{Role: "assistant"}
	for frames.Len() > 0 {
		frame, err := eventstream.NewDecoder().Decode(frames, nil)
		if err != nil {
			return m, err
		}
		if frame.Headers.Get(":event-type") == nil {
			return m, fmt.Errorf("the reply failed: %.300q", frame.Payload)
		}
		event := rawjson.Value(frame.Payload)
		m.Content += event.Get("delta").Get("text").Text()
		if use := event.Get("start").Get("toolUse"); use != "" {
			addCall(&m, use.Get("toolUseId"), use.Get("name"), "")
		}
		if last := len(m.ToolCalls) - 1; last >= 0 {
			m.ToolCalls[last].Function.Arguments += event.Get("delta").Get("toolUse").Get("input").Text()
		}
	}
	return m, nil
}

func addCall(m *agent.Message, id, name, arguments rawjson.Value) {
	call := agent.Call{ID: id.Text(), Type: "function"}
	call.Function.Name = name.Text()
	call.Function.Arguments = string(arguments)
	m.ToolCalls = append(m.ToolCalls, call)
}
