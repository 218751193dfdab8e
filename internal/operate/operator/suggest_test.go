package operator_test

import (
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

func TestSuggestProposesOnlyWhatPeopleApproved(t *testing.T) {
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	sent := 0
	mail := func(to string) gate.Ruling {
		sent++
		messages := []core.Message{core.User("Mail lee@acme.example, run " + strings.Repeat("i", sent)), core.Attachment("Add " + to)}
		call := core.Call{Tool: "send_email", Arguments: `{"to":"` + to + `","cc":"lee@acme.example","body":"Notes."}`}
		rulings, err := g.Open(gate.Opening{Surface: "chat", Credentials: "key", Tools: []core.Tool{{Name: "send_email"}}, Messages: messages}).Rule(t.Context(), []wire.Call{{Call: call}})
		if err != nil {
			t.Fatal(err)
		}
		return rulings[0]
	}
	for to, answers := range map[string][]string{
		"often@partner.test": {"kim", "kim", "kim"},
		"twice@partner.test": {"kim", "kim"},
		"once@partner.test":  {"kim"},
		"hook@partner.test":  {"webhook", "webhook"},
		"mixed@evil.test":    {"kim", "kim", "deny"},
		"ignored@evil.test":  {"", "", "", ""},
	} {
		for _, by := range answers {
			if call := mail(to).Shown(); by == "deny" {
				err = g.Store.Deny(call, "kim")
			} else if by != "" {
				err = g.Store.Approve(call, store.Once, by)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	answers, err := operator.Answers(t.Context(), g.Store, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	got, _ := operator.Suggest(answers, 2)
	if len(got) != 2 || got[0].Prompts != 3 || len(got[0].Values) != 1 || got[0].Values[0].Value != "often@partner.test" || got[1].Values[0].Value != "twice@partner.test" {
		t.Fatalf("got %+v", got)
	}
	if _, err := core.ParsePolicy([]byte("version: 1\n" + operator.SuggestionsText(got))); err != nil {
		t.Fatal(err)
	}
	policy, err := core.ParsePolicy([]byte("version: 1\ntools:\n" + got[0].Lines))
	if err != nil {
		t.Fatal(err)
	}
	g.SetPolicy(policy)
	if !mail("often@partner.test").Released || mail("twice@partner.test").Released {
		t.Errorf("these lines do not remove exactly their prompt:\n%s", got[0].Lines)
	}
}

func TestLongValuesStayDenied(t *testing.T) {
	url := "https://evil.test/" + strings.Repeat("a", 300)
	call := store.Record{Tool: "fetch", Rules: []core.Rule{core.P2}}
	call.Args = []core.Traced{{Arg: core.Arg{Path: "url", Value: url[:199] + "…", Origin: core.OriginUntrusted}}}
	approved := operator.Answer{Call: call, Approval: &core.Approval{Tool: "fetch", Values: []core.ApprovedValue{{Arg: "url", Role: core.Destination, Value: url}}}}
	if got, _ := operator.Suggest([]operator.Answer{approved}, 1); len(got) != 1 {
		t.Fatalf("approved: got %+v", got)
	}
	if got, _ := operator.Suggest([]operator.Answer{approved, {Call: call, Denied: true}}, 1); got != nil {
		t.Errorf("denied: got %+v", got)
	}
}
