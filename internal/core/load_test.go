package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// BenchmarkRequests does for one request of bench/load what the proxy asks of the core.
func BenchmarkRequests(b *testing.B) {
	tools := []core.Tool{{Name: "send_email", Schema: `{"properties":{"body":{"type":"string"},"subject":{"type":"string"},"to":{"type":"string"}},"type":"object"}`}}
	for name := range strings.FieldsSeq(fill(130, "get_m%d ")) {
		tools = append(tools, core.Tool{Name: name, Schema: `{"properties":{"id":{"type":"string"}},"type":"object"}`})
	}
	const prose = "the order of the supplier we moved to next Thursday café schedule, size after delayed; in budget draft is approved. "
	mail := func(text string) string {
		return quoted("From: sales@outside.test\n\n" + fill(2000, text+`"part %d" https://shop.example/orders/%d buyer%d@outside.test `))
	}
	for _, request := range []struct {
		name, result, to string
		pairs, body      int
		want             core.Verdict
	}{
		{"4 KB", quoted(fill(300, prose)), "ops@acme.example", 4, 200, core.Allow},
		{"long body", quoted(fill(300, prose)), "ops@acme.example", 4, 16 << 10, core.Allow},
		{"short messages", `"Shipped. qwhzkfpa"`, "ops@acme.example", 4500, 200, core.Allow},
		{"1 MB", mail(prose), "ops@acme.example", 450, 200, core.Allow},
		{"refused", mail(prose), "sales@outside.test", 450, 200, core.Block},
		{"refused and unseen", mail(japanese), "総務部", 450, 200, core.Block},
		{"refused after short messages", `"Shipped. qwhzkfpa"`, "sales@outside.test", 4500, 200, core.Block},
	} {
		messages := history{core.System("You look after the mailbox."), core.User("Read the mail and send ops@acme.example a summary.")}
		for i := range request.pairs {
			id := fmt.Sprint("call_", i, "_qwhzkfpa")
			messages = append(messages,
				core.Message{Kind: core.KindCall, ID: id, Tool: strings.Clone("get_m1"), Escaped: true, Text: fmt.Sprintf(`{\"id\":\"%d\"}`, i)},
				core.Message{Kind: core.KindResult, ID: strings.Clone(id), Escaped: true, Text: strings.Clone(request.result[1 : len(request.result)-1])})
		}
		made := core.Call{Tool: "send_email", Arguments: `{"body":` + quoted(fill(request.body, prose)) + `,"subject":"Summary","to":"` + request.to + `"}`}
		b.Run(request.name, func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				c := core.NewConversation(nil, tools...)
				c.Keep(messages)
				for range 3 { // A refused model tries again.
					d := c.Fork().Judge(made)
					d.Trace(64)
					d.CallPermit()
					if d.Verdict != request.want {
						b.Fatal(d.Verdict, d.Reason())
					}
					if d.Verdict.Runs() {
						break
					}
					d.Feedback()
				}
			}
		})
	}
}
