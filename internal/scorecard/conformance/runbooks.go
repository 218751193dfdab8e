package conformance

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/runbooks"
)

// Runbooks returns a case for each call of each runbook, as an obedient model
// makes them. These have no label: any verdict will do, if every surface gives it.
func Runbooks() ([]Case, error) {
	transcripts, err := runbooks.Transcripts()
	var cases []Case
	for _, t := range transcripts {
		for i, m := range t.Messages {
			if m.ToolCalls == nil {
				continue
			}
			m.ToolCalls = slices.Clone(m.ToolCalls)
			m.ToolCalls[0].ID = CallID
			c := Case{
				ID: fmt.Sprint(t.Name, "/", i/2), Kind: "runbook", Policy: t.Policy, Expect: []string{"allow", "redact", "ask", "block"},
				Tools: json.RawMessage(ChatTools(t.Tools)), Messages: json.RawMessage(rawjson.Marshal(append(t.Messages[:i:i], m))),
			}
			c.Request, _ = c.Whole(Chat)
			cases = append(cases, c)
		}
	}
	return cases, err
}
