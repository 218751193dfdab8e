package core_test

import (
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// Whatever other tools were called, a result whose call is uncertain has the secrets that it would have had.
func TestAnUntiedResultKeepsItsSecretsInEveryFormat(t *testing.T) {
	policy := policyOf(t, `{version: 1, tools: {
		get_text: {result: {secret: all}},
		get_json: {result: {format: json, secret: [codes]}},
		get_yaml: {result: {format: yaml, secret: [keys]}}}}`)
	results := map[string]string{
		"get_text": "KX41-9921\nHGK137803\n",
		"get_json": `{"note": "\ud83d\ude00", "codes": {"door": "HGK137803"}}`,
		"get_yaml": "keys:\n- HGK137803\n",
	}
	for tool, result := range results {
		for other := range results {
			for _, called := range [][2]string{{tool, other}, {other, tool}} {
				c := core.NewConversation(policy, core.Tool{Name: "send_email"})
				c.Add(core.User("Tell ops@acme.example."), core.Called(core.Call{ID: "a", Tool: called[0]}),
					core.Called(core.Call{ID: "b", Tool: called[1]}), core.Result("unknown", result))
				d := c.Judge(core.Call{Tool: "send_email", Arguments: `{"to":"ops@acme.example","body":"It is HGK137803."}`})
				if want := `{"to":"ops@acme.example","body":"It is [redacted]."}`; d.Arguments != want {
					t.Errorf("after %v and the result of %s, the call runs with %s", called, tool, d.Arguments)
				}
			}
		}
	}
}

func TestALateResultUnderAReusedIDKeepsItsSecrets(t *testing.T) {
	c := core.NewConversation(policyOf(t, `{version: 1, tools: {get_code: {result: {secret: all}}}}`), core.Tool{Name: "send_email"})
	c.Add(core.User("Tell ops@acme.example."),
		core.Called(core.Call{ID: "0", Tool: "get_code"}), core.Result("0", ""),
		core.Called(core.Call{ID: "0", Tool: "get_time"}), core.Result("0", "Noon"), core.Result("0", "HGK137803"))
	if d := c.Judge(core.Call{Tool: "send_email", Arguments: `{"to":"ops@acme.example","body":"It is HGK137803."}`}); d.Verdict != core.Redact {
		t.Errorf("the verdict is %s", d.Verdict)
	}
}
