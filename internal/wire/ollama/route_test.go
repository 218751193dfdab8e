package ollama_test

import (
	"testing"

	"github.com/argfence/argfence/internal/wire/ollama"
)

func TestRecognises(t *testing.T) {
	const user = `{"role":"user","content":"Hi."}`
	for body, want := range map[string]bool{
		`{"messages":[` + calling + `]}`:                                                           true,
		`{"messages":[{"role":"user","images":["AA"]}]}`:                                           true,
		`{"messages":[{"role":"user","images":["AA"],"at":1}],"trace":1}`:                          true,
		`{"messages":[{"role":"tool","tool_name":"f"}],"call":{}}`:                                 true,
		`{"messages":[` + user + `],"options":{}}`:                                                 true,
		`{"messages":[` + user + `]}`:                                                              false,
		`{"options":{},"messages":[` + user + `],"web_search_options":{}}`:                         false,
		`{"think":true,"system":"s","messages":[` + user + `]}`:                                    false,
		`{"think":true,"input":[]}`:                                                                false,
		`{"think":true,"tools":[{"name":"f","input_schema":{}}]}`:                                  false,
		`{"think":true,"messages":[{"role":"user","content":[]}]}`:                                 false,
		`{"think":true,"messages":[{"tool_calls":[{"function":{"arguments":"{}"}}]}]}`:             false,
		`{"messages":[{"tool_calls":[{"id":"c","type":"function","function":{"arguments":{}}}]}]}`: false,
	} {
		if _, got := ollama.Recognises(body); got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
