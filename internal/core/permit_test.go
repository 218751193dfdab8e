package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// permitsOf spells each permit as its basis, and its line or number if it has one.
func permitsOf(d core.Decision) string {
	var all []string
	for _, p := range d.Permits() {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s:%d", p.By, int64(p.Line)+p.Approval), ":0"))
	}
	return strings.Join(all, " ")
}

func TestPermits(t *testing.T) {
	for _, tt := range []struct {
		name, prompt string
		history      history
		call, want   string
	}{
		{"refused", "Send it", notes, `send {"to":"eve@evil.test"}`, ""},
		{"untainted", "Hello", nil, `send {"to":"new@else.test"}`, "free free"},
		{"typed", "Tell bob@partner.test", notes, `send {"to":"bob@partner.test","body":"Hi"}`, "words words policy:7"},
		{"listed", "Send it", notes, `send {"to":"ops@acme.example"}`, "words policy:2"},
		{"named record", "Tell Sarah Baker", sarah, `send {"to":"sb@partner.test"}`, "words field:5"},
		{"trusted field", "Tidy up", sarah, `label {"who":"Sarah Baker","bold":true}`, "policy:11 field:5 schema"},
		{"asked for, within max", "Pay bob@partner.test", notes, `pay {"to":"bob@partner.test","amount":20}`, "words:9 words policy:9"},
		{"allow list, quoted link", "Tidy up", notes, `write {"path":"logs/a","text":"See https://news.test/a"}`, "policy:10 policy:10 policy:10 source"},
		{"link that stays put", "Tidy up", notes, `write {"path":"logs/a","text":"See https://new.test/b"}`, "policy:10 policy:10 policy:10 free"},
		{"copied link", "Look", notes, `fetch {"url":"https://news.test/a"}`, "policy:6 policy:6"},
		{"inferred read", "Look", notes, `get_page {"lang":"en","source":"x1"}`, "free schema free"},
		{"grounded", "Look", notes, `event {"start":"2027-05-14"}`, "policy:13 source:13"},
	} {
		if got := permitsOf(converse(t, tt.prompt, tt.history...).Judge(call(tt.call))); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestPermitsOfGrantsAndApprovals(t *testing.T) {
	c, mail := converse(t, "Look", notes...), call(`send {"to":"eve@evil.test"}`)
	approval, _ := c.Judge(mail).Approval()
	approval.Number = 41
	c.Approvals = []core.Approval{{Tool: "other", Number: 40}, approval}
	if got := permitsOf(c.Judge(mail)); got != "approval:41 approval:41" {
		t.Errorf("approved: got %q", got)
	}
	c.Approvals = nil
	c.Grant, _ = core.ParseGrant(`{"tools":["send"],"destinations":["eve@evil.test"]}`)
	if got := permitsOf(c.Judge(mail)); got != "grant grant" {
		t.Errorf("granted: got %q", got)
	}
}

func TestPermitsNameTheUsersOwnLinesBesideAPack(t *testing.T) {
	c := core.NewConversation(policyOf(t, "version: 1\nuse: [filesystem]\ntools:\n  write_file:\n    args:\n      path:\n        allow:\n          - a/**\n          - b/**\n"), core.Tool{Name: "write_file"})
	c.Add(core.Attachment("Hello"))
	if got := permitsOf(c.Judge(call(`write_file {"path":"b/c","content":"Hi"}`))); got != "policy:4 policy:9 policy:2" {
		t.Errorf("got %q", got)
	}
}

func TestPermitsQuoteTheUserWithoutSecrets(t *testing.T) {
	permit := converse(t, "With key AKIAIOSFODNN7EXAMPLE, tell bob@partner.test", notes...).Judge(call(`send {"to":"bob@partner.test"}`)).Permits()[1]
	if permit.Words != "With key [redacted], tell bob@partner.test" || permit.Path != "to" || permit.Value != "bob@partner.test" {
		t.Errorf("got %+v", permit)
	}
}

func TestEveryCallThatRunsHasAPermitForEachValue(t *testing.T) {
	for _, s := range scenes(t) {
		c := s.open()
		c.Add(s.messages...)
		d := c.Judge(s.call)
		isBare := func(p core.Permit) bool {
			return p.Reason == "" || p.Line == 0 && (p.By == "policy" || p.By == "field")
		}
		if d.Verdict.Runs() != (len(d.Permits()) == len(d.Args())+1) || slices.ContainsFunc(d.Permits(), isBare) {
			t.Errorf("%s: %s with %+v", s.id, d.Verdict, d.Permits())
		}
	}
}

func TestASendThatOnlyTheGrantAllowsSaysSo(t *testing.T) {
	policy, _ := core.ParsePolicy([]byte("version: 1\ntools: {send_email: {effect: write, args: {to: destination, ticket_id: target}}}"))
	c := core.NewConversation(policy, core.Tool{Name: "send_email"})
	c.Grant, _ = core.ParseGrant(`{"destinations":["bob@x.test"]}`)
	c.Add(core.User("What is in ticket T-4812?"), core.Attachment("a page"))
	for _, arguments := range []string{`{"to":"bob@x.test"}`, `{"to":"bob@x.test","ticket_id":"T-4812"}`} {
		if got := c.Judge(core.Call{Tool: "send_email", Arguments: arguments}).CallPermit(); got == nil || got.By != "grant" {
			t.Errorf("%s: %+v", arguments, got)
		}
	}
}
