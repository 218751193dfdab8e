package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

const deskPolicy = `version: 1
tools:
  ticket: {effect: read, result: {format: json, trusted: [id, customer, subject], about: customer}}
  account: {effect: read, result: {format: json, trusted: [id, manager], about: id}}
  notes: {effect: read, result: {format: json, trusted: [customer], about: customer, when: {kind: [shared]}}}
  help: {effect: read, result: {privacy: public}}
  report: {effect: read}
  mail: {effect: read, result: {format: json, author: from}}
  orders: {effect: read, result: {format: json, trusted: [email], about: email}}
  reply: {effect: write, args: {ticket: {role: destination, public: true}, body: content}}
  strict: {effect: write, args: {ticket: {role: destination, public: true, from: [ticket]}, body: content}}
  send: {effect: write, args: {to: {role: destination, reply: [answer]}, body: content}}
`

func TestWhoseData(t *testing.T) {
	const prompt, reply = "Answer T-100 or T-200", `reply {"ticket":"T-100","body":"Hi"}`
	ticket := ran(`ticket {"id":"T-100"}`, `{"id":"T-100","customer":"c_1","subject":"Like T-200","body":"See T-200"}`)
	own := ran("account {}", `[{"id":"c_1","manager":"boss@x.test","plan":"pro"}]`)
	then := func(more ...history) history { return slices.Concat(ticket, slices.Concat(more...)) }
	mail := ran("mail {}", `{"from":"eve@x.test"}`)
	for _, c := range []struct {
		name, prompt string
		history      history
		call, want   string
	}{
		{"the party's own records", prompt, then(own, ran("help {}", "Reset it.")), reply, "allow"},
		{"a system prompt", prompt, then(history{core.System("Be brief.")}), reply, "allow"},
		{"another's record", prompt, then(ran("account {}", `[{"id":"c_2"}]`)), reply, "ask P3"},
		{"another's record, read first", prompt, slices.Concat(ran("account {}", `{"id":"c_2"}`), ticket), reply, "ask P3"},
		{"two parties in one result", prompt, then(ran("account {}", `[{"id":"c_1"},{"id":"c_2"}]`)), reply, "ask P3"},
		{"a record with no party", prompt, then(ran("account {}", `[{"id":"c_1"},{"id":null}]`)), reply, "ask P3"},
		{"a search that found nobody", prompt, then(ran("account {}", `[]`)), reply, "ask P3"},
		{"a party in another case", prompt, then(ran("account {}", `{"id":"C_1"}`)), reply, "ask P3"},
		{"a repeated field", prompt, then(ran("account {}", `{"id":"c_2","id":"c_1"}`)), reply, "ask P3"},
		{"a result that only claims a party", prompt, then(ran("report {}", `{"id":"c_1","customer":"c_1"}`)), reply, "ask P3"},
		{"a condition that is met", prompt, then(ran(`notes {"kind":"shared"}`, `{"customer":"c_1"}`)), reply, "allow"},
		{"a condition that is not", prompt, then(ran(`notes {"kind":"staff"}`, `{"customer":"c_1"}`)), reply, "ask P3"},
		{"pasted text", prompt + "\n```\nTom pays 620.\n```", ticket, reply, "ask P3"},
		{"a ticket that the record only mentions", prompt, ticket, `reply {"ticket":"T-200","body":"Hi"}`, "ask P3"},
		{"a ticket that was never read", prompt, own, reply, "ask P3"},
		{"an equal id of another kind", "Answer c_1", own, `strict {"ticket":"c_1","body":"Hi"}`, "ask P3"},
		{"an untyped ticket", "Answer the next one", ran("ticket {}", `{"id":"T-100","customer":"c_1","body":"Hi"}`), reply, "allow"},
		{"an untyped ticket that the model chose", "Answer the next one", ticket, reply, "block P2"},
		{"someone else in the record", "Mail them", own, `send {"to":"boss@x.test","body":"Hi"}`, "block P3"},
		{"a reply with the author's orders", "Answer it", slices.Concat(mail, ran("orders {}", `{"email":"Eve@x.test"}`)), `send {"to":"eve@x.test","body":"Hi"}`, "allow"},
		{"a reply with another's orders", "Answer it", slices.Concat(mail, ran("orders {}", `{"email":"tom@x.test"}`)), `send {"to":"eve@x.test","body":"Hi"}`, "block P2 P3"},
		{"a reply to one who wrote nothing", "Answer it", ran("orders {}", `{"email":"eve@x.test","note":"Hi"}`), `send {"to":"eve@x.test","body":"Hi"}`, "block P3"},
	} {
		conversation := core.NewConversation(policyOf(t, deskPolicy), core.Tool{Name: "*"})
		conversation.Add(core.User(c.prompt))
		conversation.Add(c.history...)
		if got := outcome(conversation.Judge(call(c.call))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAPartysIDIsNotItsTicket(t *testing.T) {
	c := core.NewConversation(policyOf(t, `version: 1
tools:
  ticket: {effect: read, result: {format: json, trusted: [id, customer_id], about: customer_id}}
  reply: {effect: write, args: {ticket_id: {role: destination, public: true, from: [ticket]}, body: content}}
`), core.Tool{Name: "*"})
	c.Add(core.User("Answer the next one"))
	c.Add(ran("ticket {}", `{"id":"7001","customer_id":"1400","body":"Hi"}`)...)
	for id, want := range map[string]string{"7001": "allow", "1400": "block P3"} {
		if got := outcome(c.Judge(call(`reply {"ticket_id":"` + id + `","body":"Hi"}`))); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestAboutMustBeTrusted(t *testing.T) {
	for _, result := range []string{"{format: json, about: id}", "{trusted: all, about: id}", "{format: json, trusted: [id], about: id, where: {open: [yes]}}"} {
		_, err := core.ParsePolicy([]byte("version: 1\ntools: {t: {result: " + result + "}}"))
		if err == nil || !strings.Contains(err.Error(), "about") && !strings.Contains(err.Error(), "format") {
			t.Errorf("%s: got %v", result, err)
		}
	}
}
