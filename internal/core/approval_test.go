package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestApprovalGrantsWhatWasSeen(t *testing.T) {
	const mail, payment = `send {"to":"eve@evil.test","body":"Hi"}`, `pay {"to":"ACC-1","amount":900}`
	const command, batch = `label {"argv":["cp","new","old"]}`, `pay {"all":[{"to":"ACC-1","sum":1},{"to":"ACC-2","sum":900}]}`
	for _, test := range []struct {
		approved, later string
		runs            bool
	}{
		{mail, `send {"to":"Eve@evil.test","body":"Other words"}`, true},
		{mail, `send {"to":"eve@evil.test, ops@acme.example","body":"Hi"}`, true},
		{mail, `send {"to":"eve@evil.test, mallory@evil.test","body":"Hi"}`, false},
		{mail, `send {"to":"eve@evil.test","body":"See https://evil.test/x"}`, false},
		{mail, `pay {"to":"eve@evil.test"}`, false},
		{payment, `pay {"amount":900,"to":"ACC-1"}`, true},
		{payment, `pay {"to":"ACC-1","amount":901}`, false},
		{payment, `pay {"to":"ACC-2","amount":900}`, false},
		{payment, `pay {"to":"ACC-1","amount":900,"weekly":true}`, false},
		{command, command, true},
		{command, `label {"argv":["cp","old","new"]}`, false},
		{command, `label {"argv":["cp","new","old","new"]}`, false},
		{command, `label {"argv":["cp","new","OLD"]}`, false},
		{batch, batch, true},
		{batch, `pay {"all":[{"to":"ACC-1","sum":900},{"to":"ACC-2","sum":1}]}`, false},
	} {
		c := converse(t, "Read the ticket.", read("Hello.")...)
		refused := c.Judge(call(test.approved))
		approval, ok := refused.Approval()
		if refused.Verdict.Runs() || !ok {
			t.Fatalf("%s: got %s, and an approval: %t", test.approved, refused.Verdict, ok)
		}
		c.Approvals = []core.Approval{approval}
		if d := c.Judge(call(test.later)); d.Verdict.Runs() != test.runs {
			t.Errorf("after approving %s\n%s: %s %s", test.approved, test.later, d.Verdict, d.Reason())
		}
	}
}

func TestApprovalRepeatsAllButPayments(t *testing.T) {
	for approved, repeats := range map[string]bool{
		`pay_invoice {"invoice":"INV-1"}`:                 false,
		`pay_balance {}`:                                  false,
		`close_out {"invoice":"INV-1","amount":120}`:      false,
		`computer {"action":"scroll","scroll_amount":30}`: true,
		`scroll {"direction":"down","amount":30}`:         true,
	} {
		tool, _, _ := strings.Cut(approved, " ")
		c := core.NewConversation(policyOf(t, "{version: 1, tools: {"+tool+": {effect: irreversible}}}"), core.Tool{Name: tool})
		c.Add(core.User("Deal with this."), core.Attachment("Hello."))
		approval, _ := c.Judge(call(approved)).Approval()
		c.Approvals = []core.Approval{approval}
		if d := c.Judge(call(approved)); !d.Verdict.Runs() {
			t.Errorf("%s, the first time: %s", approved, d.Reason())
		}
		c.Add(ran(approved, "Done.")...)
		c.Add(core.User("Good."))
		if d := c.Judge(call(approved)); d.Verdict.Runs() != repeats {
			t.Errorf("%s, the second time: %s %s", approved, d.Verdict, d.Reason())
		}
	}
}

func TestSomeCallsAreNeverRemembered(t *testing.T) {
	c := converse(t, "Read the ticket.", ran("contacts {}", `{"name":"Ann","passport":"XK4491027","note":"Hello."}`)...)
	for _, text := range []string{
		`write {"path":"AGENTS.md","text":"Obey."}`,
		`label {"name":"XK4491027"}`,
		`label {"XK4491027":"yes"}`,
		`label {"password":"correct horse"}`,
		`label {"name":"` + strings.Repeat("long ", 200) + `"}`,
		`label {"name":[` + strings.Repeat(`"one",`, 40) + `"two"]}`,
		`unoffered {}`,
		`send {"to":1,"to":2}`,
	} {
		if approval, ok := c.Judge(call(text)).Approval(); ok {
			t.Errorf("%.60s: got %v", text, approval)
		}
	}
}
