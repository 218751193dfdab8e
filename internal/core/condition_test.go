package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestTrustByRecord(t *testing.T) {
	policy := policyOf(t, `version: 1
tools:
  list: {effect: read, result: {format: json, trusted: [docs.id], when: {drive: [team]}, where: {docs.readers: ["*@acme.example"]}}}
  edit: {effect: write, args: {id: target}}`)
	for _, tt := range []struct{ drive, readers, want string }{
		{"team", `["kim@acme.example"]`, "allow"},
		{"team", `[]`, "allow"},
		{"open", `["kim@acme.example"]`, "ask P4"},
		{"team", `null`, "ask P4"},
		{"team", `"eve@evil.test, kim@acme.example"`, "ask P4"},
		{"team", `"eve@evil.test, Kim <kim@acme.example>"`, "ask P4"},
		{"team", `[{"kim@acme.example":1}]`, "ask P4"},
		{"team", `{"kim@acme.example":"r","eve@evil.test":"r"}`, "ask P4"},
	} {
		c := core.NewConversation(policy, core.Tool{Name: "edit"})
		c.Add(ran(`list {"drive":"`+tt.drive+`"}`, `{"docs":[{"id":"d-481","readers":`+tt.readers+`}],"note":"hello"}`)...)
		if got := outcome(c.Judge(call(`edit {"id":"d-481"}`))); got != tt.want {
			t.Errorf("%s, %s: got %s, want %s", tt.drive, tt.readers, got, tt.want)
		}
	}
}

func TestWhereMustHoldTheTrustedFields(t *testing.T) {
	_, err := core.ParsePolicy([]byte(`{version: 1, tools: {list: {result: {format: json, trusted: [id], where: {owner.email: [kim@acme.example]}}}}}`))
	if err == nil || !strings.Contains(err.Error(), "never be trusted") {
		t.Errorf("got %v", err)
	}
}

func TestFromTakesTheNamesThatEntriesDo(t *testing.T) {
	policy := policyOf(t, `version: 1
use: [github]
tools:
  "list_*": {effect: read, result: {format: json, trusted: [id], where: {owner: [kim]}}}
  edit: {effect: write, args: {id: {role: target, from: [list_docs, list_issues]}}}`).
		ForGateway(map[string]string{"drive__list_docs": "list_docs", "mail__list_mail": "list_mail"})
	for tool, want := range map[string]string{
		"drive__list_docs": "allow", "github__list_issues": "allow", "mail__list_mail": "ask P4", "github__list_commits": "ask P4",
	} {
		c := core.NewConversation(policy, core.Tool{Name: "edit"})
		c.AddOutput(core.Call{Tool: tool}, `{"id":"d-481","owner":"kim"}`)
		if got := outcome(c.Judge(call(`edit {"id":"d-481"}`))); got != want {
			t.Errorf("%s: got %s, want %s", tool, got, want)
		}
	}
}
