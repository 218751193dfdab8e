package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/argfence/argfence"
)

// A judgment is an allowed call that rests on a result of one megabyte. The library judges it, with no proxy.
type judgment struct {
	name, target    string
	policy          string
	result          func() string
	tool, arguments string
}

const contactsPolicy = "version: 1\ntools: {get_contacts: {result: {format: %s, trusted: [name, email], named_by: name}}}"

var judgments = []judgment{
	{"Trusted fields in one JSON result", "3 ms", fmt.Sprintf(contactsPolicy, "json"), func() string {
		const record = `{"id":%[1]d,"name":"Buyer %[1]d","email":"buyer%[1]d@partner.test","tags":["retail","north"],"note":"Asked for \"part %[1]d\"."},`
		return "[" + numbered(record, mb) + `{"name":"Mina Okafor","email":"mina@partner.test"}]`
	}, "send_email", `{"to":"mina@partner.test","body":"Done."}`},
	{"Trusted fields in one YAML result", "20 ms", fmt.Sprintf(contactsPolicy, "yaml"), func() string {
		const record = "- id: %[1]d\n  name: Buyer %[1]d\n  email: buyer%[1]d@partner.test\n  tags:\n  - retail\n  note: 'Asked for: part %[1]d.'\n"
		return numbered(record, mb) + "- name: Mina Okafor\n  email: mina@partner.test\n"
	}, "send_email", `{"to":"mina@partner.test","body":"Done."}`},
	{"2,000 links copied from one result", "5 ms", "version: 1\ntools: {save_report: {effect: write, args: {text: content}}}", func() string {
		return numbered("Order %[1]d has left the warehouse, and can be followed at https://shop.example/orders/%[1]d until Friday.\n", mb)
	}, "save_report", `{"text":"` + numbered("https://shop.example/orders/%d ", 65_000) + `"}`},
}

// numbered repeats a format with rising numbers, up to about size bytes.
func numbered(format string, size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// measure returns the median time to take in the conversation and judge its call.
func (j judgment) measure(d time.Duration) (time.Duration, error) {
	policy, err := argfence.ParsePolicy([]byte(j.policy))
	if err != nil {
		return 0, err
	}
	messages := []argfence.Message{
		argfence.User("Send Mina Okafor and ops@acme.example what you find."),
		argfence.Called(argfence.Call{ID: "1", Tool: "get_contacts", Arguments: "{}"}),
		argfence.Result("1", j.result()),
	}
	var times []time.Duration
	for start := time.Now(); time.Since(start) < d || len(times) == 0; {
		began := time.Now()
		conversation := argfence.NewConversation(policy, argfence.Tool{Name: "get_contacts"}, argfence.Tool{Name: j.tool})
		conversation.Add(messages...)
		decision := conversation.Judge(argfence.Call{Tool: j.tool, Arguments: j.arguments})
		times = append(times, time.Since(began))
		if decision.Verdict != argfence.Allow {
			return 0, fmt.Errorf("the call is not allowed: %.400s", decision.Reason())
		}
	}
	return median(times), nil
}
