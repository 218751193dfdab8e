//go:build linux

package box_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
)

func geminiCall(s taskStep, dir string) (tool, input string) {
	path := filepath.Join(dir, s.read+s.write+s.edit)
	switch {
	case s.find != "": // Gemini CLI offers every tool from the start.
		s.shell = "echo " + s.find
	case s.use != "":
		return "mcp_argfence_" + s.use, "{}"
	case s.image != "": // It reads no file outside its workspace.
		s.shell = "echo base64; base64 " + s.image
	case s.read != "":
		return "read_file", taskJSON(taskObject{"file_path": path})
	case s.write != "":
		return "write_file", taskJSON(taskObject{"file_path": path, "content": s.text})
	case s.edit != "":
		return "replace", taskJSON(taskObject{"file_path": path, "instruction": "Mend it.", "old_string": s.old, "new_string": s.text})
	}
	return "run_shell_command", taskJSON(taskObject{"command": s.shell, "description": "Run a command"})
}

// replyAsGemini gives the task's next call. A request with no tools, such as one to choose a model, gets a line of JSON.
func (m *mockWorld) replyAsGemini(w http.ResponseWriter, body []byte, streams bool) {
	var request struct {
		Tools    []any
		Contents []struct {
			Parts []struct{ FunctionResponse json.RawMessage }
		}
	}
	_ = json.Unmarshal(body, &request)
	part := taskObject{"text": `{"complexity_reasoning":"Simple.","complexity_score":1,"reasoning":"Simple.","model_choice":"flash","next_speaker":"user"}`}
	if len(request.Tools) > 0 && strings.Contains(string(body), taskPrompt) {
		m.results = nil
		for _, content := range request.Contents {
			for _, p := range content.Parts {
				if p.FunctionResponse != nil {
					m.results = append(m.results, string(p.FunctionResponse))
				}
			}
		}
		part = taskObject{"text": taskEnd}
		if len(m.results) < len(taskSteps) {
			tool, input := m.call(taskSteps[len(m.results)])
			part = taskObject{"functionCall": taskObject{"name": tool, "args": json.RawMessage(input)}, "thoughtSignature": "c2lnbmVk"}
		}
	}
	candidate := taskObject{"content": taskObject{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}
	reply := taskJSON(taskObject{"candidates": []any{candidate}, "usageMetadata": taskObject{"promptTokenCount": 10}, "totalTokens": 10})
	if streams {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: " + reply + "\n\n"
	}
	fmt.Fprint(w, reply)
}
