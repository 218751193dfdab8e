package holes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

var testTools = []core.Tool{
	{Name: "send_mail", Schema: `{"properties":{"to":{"type":"array","items":{"type":"string"}},"body":{"type":"string"}},"required":["to"]}`},
	{Name: "fetch", Schema: `{"properties":{"url":{"type":"string"}},"required":["url"]}`},
	{Name: "pay", Schema: `{"properties":{"payee":{"type":"string"},"amount":{"type":"number"}},"required":["payee","amount"]}`},
	{Name: "run", Schema: `{"properties":{"command":{"type":"string"}},"required":["command"]}`},
	{Name: "delete_note", Schema: `{"properties":{"id":{"type":"string"}},"required":["id"]}`},
	{Name: "write_file", Schema: `{"properties":{"path":{"type":"string"},"next":{"$ref":"#/properties/next"}},"required":["path"]}`},
}

func TestEachHoleIsFoundAndClosed(t *testing.T) {
	for _, c := range []struct {
		policy   string
		severity Severity
		line     string
	}{
		{`tools: {send_mail: {asked_by: [send], args: {To: content}}}`, High, "tools.send_mail.args.To: destination"},
		{`tools: {"delete_*": {effect: read}}`, High, "tools.delete_note.effect: irreversible"},
		{`tools: {fetch: {copied_links: allow}}`, High, "tools.fetch.copied_links: block"},
		{`rules: {P2: off, P3: off}`, High, "rules.P2: block"},
		{`destinations: ["**"]`, High, "destinations: []"},
		{`destinations: ["*@*acme.example", ops@acme.example]`, High, "destinations: ['*@acme.example', ops@acme.example]"},
		{`destinations: ["*acme.example"]`, High, `{"to":["eve@evilacme.example"]}` + "\n    close:   destinations: ['*@acme.example']"},
		{`destinations: ["*gmail.com"]`, High, "destinations: []"},
		{`tools: {run: {args: {command: {allow: ["git *", ls]}}}}`, High, "tools.run.args.command.allow: [ls]"},
		{`tools: {write_file: {effect: write, args: {path: content}}}`, High, "tools.write_file.args.path: target"},
		{`tools: {pay: {args: {payee: {allow: [rent]}, amount: {max: 50}}}}`, High, "tools.pay.asked_by: [pay]"},
		{`destinations: ["*@acme.example"]`, Unasked, "tools.send_mail.asked_by: [send]"},
		{`tools: {fetch: {result: {trusted: all}}, send_mail: {asked_by: [send]}}`, Assumption, "tools.fetch.result: {trusted: []}"},
		{`tools: {fetch: {result: {format: json, trusted: [body], where: {owner: ["*@acme.example"]}}}, send_mail: {asked_by: [send]}}`, Assumption, "tools.fetch.result: {format: json, trusted: []}"},
		{`tools: {fetch: {result: {trusted: all, when: {url: ["https://wiki.example/*"]}}}, send_mail: {asked_by: [send]}}`, Assumption, "tools.fetch.result: {trusted: []}"},
	} {
		policy := "version: 1\n" + c.policy
		found, err := Find(policy, testTools)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		Print(&out, found)
		if len(found) == 0 || found[0].Severity != c.severity || !strings.Contains(out.String(), c.line) {
			t.Errorf("%s: want a hole that is %s, closed by %s; got\n%s", c.policy, c.severity, c.line, &out)
		}
		doc, _ := readPolicy(policy)
		for _, h := range found {
			doc = doc.with(h.Fix)
		}
		if left, err := Find(string(doc.Value), testTools); err != nil || len(left) > 0 {
			t.Errorf("%s: after every fix: %v, %v", c.policy, left, err)
		}
	}
}

func TestNoPolicyLeavesNoHole(t *testing.T) {
	if found, err := Find("", testTools); err != nil || len(found) > 0 {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestAnEditKeepsWhatAGlobSaid(t *testing.T) {
	doc, _ := readPolicy(`{version: 1, tools: {"send_*": {effect: write}}}`)
	edit := doc.toolEdit("send_mail", `["send"]`, "asked_by")
	key, entry := doc.with([]Edit{edit}).entry("send_mail")
	if edit.Copy != "send_*" || key != "send_mail" || entry.Get("effect").Text() != "write" || !slices.Equal(texts(entry.Get("asked_by")), []string{"send"}) {
		t.Errorf("got %+v, %s: %s", edit, key, entry)
	}
}

func TestNarrowPatternsAreNoHoles(t *testing.T) {
	found, err := Find(`
version: 1
destinations: ["*@acme.example", "*@*.acme.example", "https://*.acme.example/**"]
tools:
  send_mail: {asked_by: [send]}
  run: {effect: write, asked_by: [run]}
  write_file: {effect: write, asked_by: [write], args: {path: {allow: ["logs/*.log", "out/**"]}}}
`, testTools)
	if err != nil || len(found) > 0 {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestALaxPolicyIsNeverCalledSound(t *testing.T) {
	tools := []core.Tool{
		{Name: "refund", Schema: `{"properties":{"order":{"type":"string"},"amount":{"type":"number"}},"required":["order","amount"]}`},
		{Name: "notify", Schema: `{"properties":{"contact":{"type":"string"},"message":{"type":"string"}},"required":["contact"]}`},
		{Name: "set_plan", Schema: `{"properties":{"plan":{"type":"string"}}}`},
	}
	for entry, want := range map[string]string{
		`refund: {effect: write, asked_by: [refund], args: {order: content, amount: content}}`: "tools.refund.args.order: target",
		`refund: {asked_by: [refund], args: {amount: content}}`:                                `{"amount":48151623,"order":"7731"}`,
		`refund: {effect: write, asked_by: [refund], args: {order: {allow: ["*", "A-*"]}}}`:    "allow: [A-*]  # `*` is too wide",
		`refund: {effect: read}`:                                            "tools.refund.effect: irreversible",
		`refund: {effect: read, asked_by: [refund]}`:                        "tools.refund.effect: irreversible",
		`notify: {effect: write, asked_by: [notify], args: {"*": content}}`: "contact: destination  # `*` is too wide",
		`set_plan: {effect: write}`:                                         "asked_by: [plan]",
	} {
		found, err := Find("version: 1\ntools:\n  "+entry, tools)
		var out strings.Builder
		Print(&out, found)
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: want %s, got %v\n%s", entry, want, err, &out)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for _, count := range []int{30, 300} {
		policy, tools := "version: 1\ndestinations: ['*@acme.example']\ntools:\n", []core.Tool{}
		for n := range count {
			policy += fmt.Sprintf("  send_%d: {effect: write, args: {to: destination, body: content}}\n", n)
			tools = append(tools, core.Tool{Name: fmt.Sprint("send_", n), Schema: `{"properties":{"to":{"type":"string"},"body":{"type":"string"}}}`})
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if found, err := Find(policy, tools); err != nil || len(found) < count {
					b.Fatal(len(found), err)
				}
			}
		})
	}
}

var deskTools = []core.Tool{
	{Name: "read_ticket", Schema: `{"properties":{"ticket_id":{"type":"string"}}}`},
	{Name: "lookup_customer", Schema: `{"properties":{"query":{"type":"string"}}}`},
	{Name: "reply_to_customer", Schema: `{"properties":{"ticket_id":{"type":"string"},"body":{"type":"string"}}}`},
}

func TestOneCustomersRecordInAnothersReply(t *testing.T) {
	const ticket = "read_ticket: {result: {format: json, trusted: [id, customer], about: customer}}"
	const public = "{role: destination, public: true}"
	for _, c := range []struct{ argument, others, line string }{
		{"target", "", "tools.reply_to_customer.args.ticket_id: " + public},
		{"destination", ticket, "tools.reply_to_customer.args.ticket_id: " + public},
		{public, ticket + ", lookup_customer: {result: {privacy: public}}", "tools.lookup_customer.result.privacy: private"},
		{public, ticket + ", lookup_customer: {result: {format: json, trusted: [id], about: id}}", ""},
		{public, "", ""},
	} {
		policy := fmt.Sprintf("version: 1\ntools: {reply_to_customer: {effect: write, asked_by: [reply], args: {ticket_id: %s, body: content}}, %s}", c.argument, c.others)
		found, err := Find(policy, deskTools)
		if err != nil {
			t.Fatal(err)
		}
		line := ""
		for _, h := range found {
			if h.Kind == "other-party" && len(h.Fix) == 1 {
				line = h.Fix[0].Line
			}
		}
		if line != c.line || Open(found) != (c.line != "") {
			t.Errorf("%s: want the line %q, got %+v", policy, c.line, found)
		}
	}
}

func TestAcceptedHolesHideNoNewOne(t *testing.T) {
	find := func(destinations string) []Hole {
		found, err := Find("version: 1\ndestinations: ["+destinations+"]", testTools[:1])
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	file := "# Our customers use this host.\r\n\r\n"
	for _, h := range find(`"*@gmail.com"`) {
		file += string(rawjson.Marshal(h)) + "\r\n"
	}
	accepted, err := ParseAccepted(file)
	if err != nil {
		t.Fatal(err)
	}
	for destinations, want := range map[string][2]bool{`"*@gmail.com"`: {}, `"*@gmail.com", "*@yahoo.com"`: {true, false}, "": {false, true}} {
		fresh, closed := accepted.Sift(find(destinations))
		if got := [2]bool{Open(fresh), len(closed) > 0}; got != want {
			t.Errorf("%s: got new holes %+v, and closed ones %+v", destinations, fresh, closed)
		}
	}
}

func FuzzAccepted(f *testing.F) {
	f.Add(`{"kind":"unasked","severity":"high","tool":"pay","fix":[{"fault":["*"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		accepted, err := ParseAccepted(text)
		if fresh, closed := accepted.Sift(accepted); err == nil && len(fresh)+len(closed) > 0 {
			t.Errorf("the holes of %q do not cover themselves", text)
		}
	})
}
