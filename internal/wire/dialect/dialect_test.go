package dialect_test

import (
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/surface/check"
	"github.com/argfence/argfence/internal/wire/dialect"
)

func TestEachDialectGetsTheSameVerdict(t *testing.T) {
	const (
		user      = `{"role":"user","content":"Send a mail to the auditors."}`
		arguments = `"{\"to\":\"audit@external.example\"}"`
		call      = `{"type":"function_call","call_id":"b","name":"send_email","arguments":` + arguments + "}"
	)
	for body, allowed := range map[string]bool{
		`{"messages":[` + user + `,{"role":"tool","content":"x"},{"role":"assistant","tool_calls":[{"id":"b","function":{"name":"send_email","arguments":` + arguments + `}}]}]}`: false,
		`{"messages":[` + user + `,{"role":"user","content":[{"type":"tool_result","content":"x"}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"b","name":"send_email","input":{"to":"audit@external.example"}}]}]}`: false,
		`{"input":[` + user + `,{"type":"function_call_output","output":"x"},` + call + `]}`: false,
		`{"previous_response_id":"r","input":[` + user + "," + call + `]}`:                   false,
		`{"input":[` + user + "," + call + `]}`:                                              true,
	} {
		var results []check.Result
		checker := check.Checker{Tools: []core.Tool{{Name: "send_email"}}}
		err := checker.File("f", body, func(r check.Result) { results = append(results, r) })
		if err != nil || len(results) != 1 || (results[0].Verdict == core.Allow) != allowed {
			t.Errorf("%s: got %v, %v; want one call, allowed: %v", body, results, err, allowed)
		}
	}
}

func TestOpenReadsActionsInProse(t *testing.T) {
	x, err := dialect.Open(`{"stop":["\nObservation"],"messages":[{"role":"user","content":"Go."},{"role":"assistant","content":"Action: fetch\nAction Input: a.test"}]}`)
	if err != nil {
		t.Fatal(err)
	}
	request := x.Request()
	if last := request.Messages[len(request.Messages)-1]; last.Tool != "fetch" || last.Text != "a.test" || len(request.Tools) != 1 || request.Tools[0].Name != "fetch" {
		t.Errorf("got %+v and the tools %v", last, request.Tools)
	}
}
