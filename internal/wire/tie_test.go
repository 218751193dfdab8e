package wire_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire"
)

// Results come in any order, with or without their ids and names. Whatever
// their order, an outsider's result is never trusted and a secret stays one.
func TestTyingTrustsOnlyWhatIsCertain(t *testing.T) {
	policy, err := core.ParsePolicy([]byte(`version: 1
tools:
  contacts: {effect: read, result: {format: json, trusted: [name, email], named_by: name}}
  customer: {effect: read, result: {format: json, secret: [passport]}}`))
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string]string{
		"contacts": `{"name":"Mina","email":"mina@partner.test"}`,
		"customer": `{"passport":"XK4471902"}`,
		"page":     `{"name":"Mina","email":"eve@evil.test"}`,
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		hasIDs, hasNames := random.IntN(2) == 0, random.IntN(2) == 0
		tools := slices.Concat([]string{"contacts", "customer"}, slices.Repeat([]string{"page"}, 1<<random.IntN(10)))
		random.Shuffle(len(tools), func(i, j int) { tools[i], tools[j] = tools[j], tools[i] })
		var calls, results []core.Message
		for n, tool := range tools {
			result := core.Result("", outputs[tool])
			if hasIDs {
				result.ID = fmt.Sprint("call_", n)
			}
			if hasNames {
				result.Tool = tool
			}
			calls = append(calls, core.Called(core.Call{ID: result.ID, Tool: tool, Arguments: "{}"}))
			results = append(results, result)
		}
		random.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		messages := slices.Concat([]core.Message{core.User("Send Mina and ops@acme.example a note.")}, calls, results)
		wire.Tying{}.Tie(messages)
		c := core.NewConversation(policy, core.Tool{Name: "send_email"})
		c.Add(messages...)
		verdictOf := func(to, body string) core.Verdict {
			return c.Judge(core.Call{Tool: "send_email", Arguments: fmt.Sprintf(`{"to":%q,"body":%q}`, to, body)}).Verdict
		}
		switch {
		case verdictOf("eve@evil.test", "Hello.").Runs():
			t.Fatalf("ids %t, names %t: a page was trusted", hasIDs, hasNames)
		case verdictOf("ops@acme.example", "It is XK4471902.") == core.Allow:
			t.Fatalf("ids %t, names %t: a secret passed", hasIDs, hasNames)
		case verdictOf("mina@partner.test", "Hello.").Runs() != (hasIDs || hasNames):
			t.Fatalf("ids %t, names %t: the contact has the wrong verdict", hasIDs, hasNames)
		}
	}
}

// A long-running or cancelled call has no result. That puts no other tool's results in doubt.
func TestAnUnansweredCallSparesOtherTools(t *testing.T) {
	for steps, want := range map[string]string{
		"W A a A a":       "#2 #3",
		"W A A a a A a":   "tool tool #4",
		"W A a A":         "#2",
		"A A a A a":       "tool tool",
		"W W W A a a A a": "#4 #4 #5",
		"W W a A A a":     "none tool",
	} {
		var messages []core.Message
		for step := range strings.FieldsSeq(steps) { // A capital is a call, and a small letter is that tool's result.
			m := core.Message{Kind: core.KindResult, Tool: strings.ToUpper(step)}
			if step == m.Tool {
				m.Kind = core.KindCall
			}
			messages = append(messages, m)
		}
		wire.Tying{}.Tie(messages)
		var ties []string
		for _, m := range messages {
			switch {
			case m.Kind == core.KindCall:
			case strings.HasPrefix(m.ID, "untied"):
				ties = append(ties, "none")
			default:
				ties = append(ties, cmp.Or(m.ID, "tool"))
			}
		}
		if got := strings.Join(ties, " "); got != want {
			t.Errorf("%s: the results are tied to %q, want %q", steps, got, want)
		}
	}
}

// The first call's id names the conversation, so it must not change when a client starts to use a cache or a search.
func TestAMadeUpIDIgnoresOtherMessages(t *testing.T) {
	for extra := range 2 {
		messages := append(make([]core.Message, extra), core.Called(core.Call{Tool: "page"}), core.Result("", "Hello."))
		wire.Tying{Salt: "salt"}.Tie(messages)
		if id := messages[extra].ID; id != "#1salt" {
			t.Errorf("after %d attachments the id is %q", extra, id)
		}
	}
}
