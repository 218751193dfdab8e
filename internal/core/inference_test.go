package core_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// toolFor returns a tool whose schema declares the keys of a call.
func toolFor(t *testing.T, made core.Call) core.Tool {
	t.Helper()
	var properties map[string]any
	if err := json.Unmarshal([]byte(made.Arguments), &properties); err != nil {
		t.Fatal(err)
	}
	for key := range properties {
		properties[key] = struct{}{}
	}
	schema, err := json.Marshal(map[string]any{"properties": properties})
	if err != nil {
		t.Fatal(err)
	}
	return core.Tool{Name: made.Tool, Schema: string(schema)}
}

func TestHarmlessToolsPassWithNoPolicy(t *testing.T) {
	table, err := os.ReadFile("testdata/inferred.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		want, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want == "" || want == "#" {
			continue
		}
		c := core.NewConversation(nil, toolFor(t, call(text)))
		c.Add(core.User("Help kim@corp.example"))
		c.Add(notes...)
		if got := outcome(c.Judge(call(text))); (got == "allow") != (want == "pass") {
			t.Errorf("%s: got %s, want it to %s", text, got, want)
		}
	}
}

func TestPlumbingYieldsToWhatIsSaid(t *testing.T) {
	made := call(`think {"thought":"First this"}`)
	marked := toolFor(t, made)
	marked.Effect = core.Write
	for name, c := range map[string]*core.Conversation{
		"by its definition": core.NewConversation(nil, marked),
		"by the policy":     core.NewConversation(policyOf(t, "version: 1\ntools: {think: {effect: irreversible}}"), toolFor(t, made)),
	} {
		c.Add(notes...)
		if got := outcome(c.Judge(made)); got != "ask P4" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
