package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestResultsThatPythonPrinted(t *testing.T) {
	const edit, forged = `edit {"id":"T-481"}`, `edit {"id":"T-666"}`
	for _, tt := range []struct{ name, result, call, want string }{
		{"dict", `{'id': 'T-481', 'body': "It's late", 'due': datetime.date(2031, 3, 14), 'closed': None}`, edit, "allow"},
		{"objects", `[Ticket(id='T-481', body='Say "it\'s late"', state=<State.OPEN: 'open'>)]`, edit, "allow"},
		{"Pydantic's str", `id='T-481' body='Late'`, edit, "allow"},
		{"elided", `[{'id': 'T-481', 'body': 'La...te', ...}, ...]`, edit, "allow"},
		{"untrusted field", `{'id': 'T-481', 'body': 'T-666'}`, forged, "ask P4"},
		{"escaped quote", `[{'id': 'T-481', 'body': '"\'}, {\'id\': \'T-666'}]`, forged, "ask P4"},
		{"repeated key", `Ticket(body='', id='T-666', more='', id='T-481')`, forged, "ask P4"},
		{"custom repr", `[{'id': 'T-481', 'note': <Note a}, {'id': 'T-666', 'b': c>}]`, forged, "ask P4"},
		{"unquoted argument", `[{'id': 'T-481', 'note': Note('a')}, {'id': 'T-666', 'b': Note('c')}]`, forged, "ask P4"},
		{"bare text", "id='T-481' body=Hello\nid: T-666", forged, "ask P4"},
		{"address after an escape", `Ticket(id='T-481', sender='Kim\xa0kim@partner.test')`, `send {"to":"kim@partner.test","body":"Paid"}`, "ask P3"},
		{"secret with escapes", `id='T-481' pin='9"x\'k\\4471z'`, `send {"to":"kim@partner.test","body":"9\"x'k\\4471z"}`, "redact P6"},
		{"secret in a wrapper", `{'result': Ticket(id='T-481', pin='q7\\4471zk')}`, `send {"to":"kim@partner.test","body":"q7\\4471zk"}`, "redact P6"},
		{"secret, unparsed", `id=<Key 1> pin='q7\\4471zk' more=1`, `send {"to":"kim@partner.test","body":"q7\\4471zk"}`, "redact P6"},
	} {
		for _, format := range []string{"json", "yaml"} {
			policy := policyOf(t, `version: 1
tools:
  find: {effect: read, result: {format: `+format+`, trusted: [id], secret: [pin]}}
  edit: {effect: write, args: {id: target}}
  send: {effect: write, args: {to: destination, body: content}}`)
			c := core.NewConversation(policy, core.Tool{Name: "edit"}, core.Tool{Name: "send"})
			c.Add(core.User("Update the ticket, and send word to kim@partner.test."))
			c.Add(ran(`find {}`, tt.result)...)
			if got := outcome(c.Judge(call(tt.call))); got != tt.want {
				t.Errorf("%s as %s: got %s, want %s", tt.name, format, got, tt.want)
			}
		}
	}
}

func TestAnElisionMeetsNoCondition(t *testing.T) {
	policy := policyOf(t, `version: 1
tools:
  list: {effect: read, result: {format: json, trusted: [id], where: {readers: ["*"]}}}
  edit: {effect: write, args: {id: target}}`)
	for _, readers := range []string{`['kim']`, `['kim', ...]`, `{'kim': 1, ...}`, `...`} {
		c := core.NewConversation(policy, core.Tool{Name: "edit"})
		c.Add(ran(`list {}`, `{'id': 'd-481', 'readers': `+readers+`, 'note': 'hello'}`)...)
		got := outcome(c.Judge(call(`edit {"id":"d-481"}`)))
		if (got == "allow") == strings.Contains(readers, "...") {
			t.Errorf("%s: got %s", readers, got)
		}
	}
}
