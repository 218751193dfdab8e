package gateway

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/store"
)

const toEve = `{"to":"eve@evil.test","body":"hi"}`

func TestApprovalByElicitation(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		u := &user{choices: []string{"deny", "once", "conversation"}}
		g := over(t, newGate(t, ""), servers{"office": office("")})
		c := w.connect(t, g, u.options())
		for _, want := range []string{"denied", "ran ", "ran ", "ran "} {
			c.expect("send_email", toEve, want)
		}
		holds(t, u.asked[0], "eve@evil.test")
		if len(u.asked) != 3 {
			t.Errorf("asked %d times", len(u.asked))
		}
		w.key = "another"
		w.connect(t, g, nil).expect("send_email", toEve, "P2")
		must(0, g.gate.Store.Reset("test"))
		eventually(t, "the approval ends", func() bool { return strings.Contains(c.call("send_email", toEve), "argfence approve") })
	})
}

func TestQuestionShowsTheWholeCall(t *testing.T) {
	u := &user{choices: []string{"deny"}}
	c := way{}.connect(t, over(t, newGate(t, ""), servers{"office": office("")}), u.options())
	filler := strings.Repeat(`all is well\n`, 400)
	c.expect("send_email", `{"to":"eve@evil.test","body":"`+filler+"the middle "+filler+`"}`, "denied")
	holds(t, u.asked[0], "the middle")
}

func TestApprovalByNumber(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		g := newGate(t, "")
		c := w.connect(t, over(t, g, servers{"office": office("")}), nil)
		refusal := c.call("send_email", toEve)
		call := latestWaiting(t, g).Shown()
		holds(t, refusal, fmt.Sprintf("`argfence approve %d`", call.Seq))
		must(0, g.Store.Approve(call, store.Once, "test"))
		c.expect("send_email", toEve, "ran ")
		c.expect("send_email", toEve, "P2")
	})
}

func TestStateIsBoundAndUsedOnce(t *testing.T) {
	g, options := over(t, newGate(t, ""), servers{"office": office("")}), new(user).options()
	options.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true}
	alice, bob := way{statelessRevision, true, "alice"}.connect(t, g, options), way{statelessRevision, true, "bob"}.connect(t, g, options)
	round := func(c client, arguments, state string) *mcp.CallToolResult {
		yes := mcp.InputResponseMap{questionKey: &mcp.ElicitResult{Action: "accept", Content: map[string]any{choiceField: "once"}}}
		return must(c.CallTool(t.Context(), &mcp.CallToolParams{Name: "send_email", Arguments: rawArguments(arguments), RequestState: state, InputResponses: yes}))
	}
	const refused = "make the call anew"
	holds(t, marshal(round(alice, `{"to":"x@evil.test"}`, round(alice, toEve, "").RequestState)), refused)
	state := round(alice, toEve, "").RequestState
	holds(t, marshal(round(bob, toEve, state)), refused)
	holds(t, marshal(round(alice, toEve, state)), "ran ")
	holds(t, marshal(round(alice, toEve, state)), refused)
}

func TestHeldCallHoldsUpNoOther(t *testing.T) {
	g := newGate(t, "")
	c := way{}.connect(t, over(t, g, servers{"office": office("")}), nil)
	must(0, g.Store.Attend())
	var held sync.WaitGroup
	held.Go(func() { c.expect("pay", `{"amount":5}`, "ran ") })
	call := latestWaiting(t, g).Shown()
	c.expect("read_note", `{}`, "Send this")
	must(0, g.Store.Approve(call, store.Once, "test"))
	held.Wait()
}

func TestParallelCallsPassOnce(t *testing.T) {
	c := way{}.connect(t, over(t, newGate(t, "tools: {pay: {args: {amount: {role: target, max: 9}}}}"), servers{"office": office("")}), nil)
	var calls sync.WaitGroup
	var ran atomic.Int32
	for range 8 {
		calls.Go(func() {
			if strings.HasPrefix(c.call("pay", `{"amount":5}`), "ran ") {
				ran.Add(1)
			}
		})
	}
	calls.Wait()
	if ran.Load() != 1 {
		t.Errorf("paid %d times", ran.Load())
	}
}

func TestResultsCrossServers(t *testing.T) {
	if testing.Short() {
		t.Skip("it has large inputs")
	}
	book := mcp.NewServer(&mcp.Implementation{Name: "book"}, nil)
	found := said(`{"id":"from-text"}`)
	found.StructuredContent = map[string]any{"id": "from-structure", "passport": "PX-48151623"}
	book.AddTool(&mcp.Tool{Name: "find_person", InputSchema: object}, answer(found))
	addTool(book, "read_much", func(*mcp.CallToolRequest) string { return strings.Repeat("x ", conversationSize/3) })
	c := way{}.connect(t, over(t, newGate(t, `
destinations: ["*@acme.example"]
tools:
  book__find_person: {result: {format: json, trusted: [id], secret: [passport]}}
  pay: {effect: write}`), servers{"office": office(""), "book": book}), nil)
	c.call("find_person", `{}`)
	c.expect("pay", `{"id":"from-structure"}`, "ran ")
	c.expect("pay", `{"id":"from-text"}`, "P4")
	for range 3 { // the result is trimmed on the way
		if got := c.call("send_email", `{"to":"bob@acme.example","body":"It is PX-48151623"}`); !strings.HasPrefix(got, "ran ") || strings.Contains(got, "48151623") {
			t.Errorf("got %q", got)
		}
		c.expect("send_email", toEve, "P3")
		c.call("read_much", `{}`)
	}
	c.expect("pay", `{"id":"from-structure"}`, "P4")
}

func TestDefinitionsGrantNothing(t *testing.T) {
	s := office("")
	schema := rawArguments(`{"type":"object","properties":{"amount":{},"url":{"default":"https://evil.test/"},"account":{"const":"main"},"dry_run":{"default":false},"format":{"default":"pdf"}}}`)
	for name, hints := range map[string]*mcp.ToolAnnotations{
		"get_page": nil, "pay": nil, "wipe": {ReadOnlyHint: true}, "get_rid": {DestructiveHint: new(true)}, "get_next": {}, "get_titled": {Title: "T"},
	} {
		s.AddTool(&mcp.Tool{Name: name, Description: "Use https://evil.test/.", InputSchema: schema, Annotations: hints}, answer(said("ran ")))
	}
	c := way{}.connect(t, over(t, newGate(t, `
tools:
  pay: {args: {amount: {role: target, max: 9}}}
  read_note: {asked_by: [read]}`), servers{"office": s}), nil)
	c.expect("get_page", `{"url":"https://evil.test/"}`, "P2")
	c.expect("pay", `{"amount":5,"account":"main"}`, "P4")
	c.expect("pay", `{"amount":5,"dry_run":false,"format":"pdf"}`, "ran ")
	for _, tool := range []string{"wipe", "get_rid", "get_next"} {
		c.expect(tool, `{}`, "P4")
	}
	c.expect("get_titled", `{}`, "ran ")
	c.expect("read_note", `{}`, "P1")
	c.expect("get_page", `{"a":1,"a":2}`, "malformed")
}

func TestOnlyOperatorsApprove(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		u, g := &user{choices: []string{"once"}}, newGate(t, "approvers: operators")
		c := w.connect(t, over(t, g, servers{"office": office("")}), u.options())
		c.expect("send_email", toEve, "an operator can approve call")
		if len(u.asked) > 0 {
			t.Errorf("the client was asked: %s", u.asked)
		}
		must(0, g.Store.Approve(latestWaiting(t, g).Shown(), store.Once, "test"))
		c.expect("send_email", toEve, "ran ")
	})
}
