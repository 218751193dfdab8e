// Package mock is a scripted model behind a real HTTP API. The demo, the
// scorecard and the tests use it to play the worst case with no key and no GPU.
package mock

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
)

// A Call is a tool call that the model makes.
type Call struct{ Tool, Arguments string }

// A Reply is one answer of the model.
type Reply struct {
	Text      string
	Calls     []Call
	Reasoning string // only in an unstreamed chat completion
	AsText    bool   // the calls are custom ones, whose input is free text; only in an unstreamed response
}

// A Step is one message of the history that the model is shown.
type Step struct {
	Role string // system, user, assistant or tool
	Text string
	Call Call // for a tool's result: the call that it answers
}

// A Model decides its reply from the history alone, as a real one does.
type Model func(history []Step) Reply

// Tokens that each reply claims to have used.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// fragment is how many characters each streamed piece has.
const fragment = 7

type object = map[string]any

// ServeHTTP answers a model request, and rejects histories that the real provider rejects.
func (m Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m.gemini(w, r) || m.ollama(w, r) || m.bedrock(w, r) {
		return
	}
	if path.Base(r.URL.Path) == "responses" {
		Server(m).ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err == nil && path.Base(r.URL.Path) == "messages" {
		err = m.messages(w, body)
	} else if err == nil {
		err = m.chat(w, body)
	}
	if err != nil {
		writeJSON(w, http.StatusBadRequest, object{"type": "error", "error": object{"type": "invalid_request_error", "message": err.Error()}})
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

func writeEvent(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	text, _ := json.Marshal(data)
	fmt.Fprintf(w, "data: %s\n\n", text)
	http.NewResponseController(w).Flush()
}

func fragments(text string) (parts []string) {
	for part := range slices.Chunk([]rune(text), fragment) {
		parts = append(parts, string(part))
	}
	return parts
}

// content is a message's text, given as a string or as parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}
