package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const request = `{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"get_a","arguments":"{}"}}]}]}`
	tools, err := ParseTools("// Ours.\r\n[{\"name\": \"get_a\", \"parameters\": {\"type\": \"object\",},},]")
	if err != nil || len(tools) != 1 || strings.TrimSpace(strings.Trim(tools[0].Schema, "{}")) != `"type": "object"` {
		t.Fatalf("got %q, %v", tools, err)
	}
	for text, want := range map[string]string{
		request + "\r\n\ufeff" + request: "[allow allow] <nil>",
		request + "\r\r" + request:       "[allow allow] <nil>",
		request + "\n{“messages”: []}":   "not curly ones",
		"// Monday\n" + request:          "JSON has no comments",
	} {
		var verdicts []string
		err := Checker{Tools: tools}.File("f", text, func(r Result) { verdicts = append(verdicts, r.Verdict.String()) })
		if got := fmt.Sprint(verdicts, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
