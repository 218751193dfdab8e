package core_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// verdictUnder judges a call after something private and untrusted was read.
func verdictUnder(policy *core.Policy, text string, after ...core.Message) string {
	c := core.NewConversation(policy, core.Tool{Name: call(text).Tool})
	c.Add(notes...)
	c.Add(after...)
	return outcome(c.Judge(call(text)))
}

func TestPackNames(t *testing.T) {
	for _, tt := range []struct {
		use, tool        string
		gateway, applies bool
	}{
		{"filesystem", "create_directory", false, true},
		{"filesystem", "mcp__filesystem__create_directory", false, true},
		{"filesystem", "FileSystem-work.create_directory", false, true},
		{"filesystem", "fs__create_directory", true, true},
		{"filesystem", "mcp__drive__create_directory", false, false},
		{"filesystem", "drive__create_directory", true, false},
		{"filesystem", "drive__filesystem__create_directory", true, false},
		{"filesystem", "mcp__filesystem__create_directory", true, false},
		{"filesystem: docs", "docs__create_directory", true, true},
		{"filesystem: docs", "filesystem__create_directory", true, false},
		{"filesystem: docs", "create_directory", false, false},
	} {
		policy := policyOf(t, "version: 1\nuse: ["+tt.use+"]")
		if tt.gateway {
			policy = policy.ForGateway(map[string]string{tt.tool: "create_directory"})
		}
		// Without the pack, the tool is inferred to be irreversible.
		got := core.NewConversation(policy, core.Tool{Name: tt.tool}).Judge(call(tt.tool + ` {"path":"src"}`)).Effect
		if (got == core.Write) != tt.applies {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}

func TestOwnEntriesRefinePacks(t *testing.T) {
	const (
		mail    = `gmail__send_email {"to":["bo@acme.example"],"htmlBody":"Hi"}`
		comment = `github__add_issue_comment {"owner":"acme","repo":"site","issue_number":4127,"body":"Done"}`
		page    = `fetch__fetch {"url":"https://news.test/a"}`
		event   = `gcal__create-event {"calendarId":"primary","summary":"Tea","start":"2031-03-14T15:00:00"}`
	)
	issues := ran("github__list_issues {}", `{"issues":[{"number":4127,"title":"See 9911"}]}`)
	for _, tt := range []struct{ tools, call, want string }{
		{``, mail, "block P2 P3"},
		{`send_email: {args: {TO: {allow: ["*@acme.example"]}}}`, mail, "allow"},
		{`send_email: {args: {to: {allow: ["*@other.example"]}}}`, mail, "block P2 P3"},
		{`gmail__send_email: {effect: irreversible, args: {to: {allow: ["*@acme.example"]}, htmlBody: target}}`, mail, "ask P4"},
		{`"github__*": {args: {owner: {allow: [acme]}, repo: {allow: [site]}}}`, comment, "ask P3"},
		{`"github__*": {args: {owner: {allow: [acme]}, repo: {allow: [site], public: false}}}`, comment, "allow"},
		{`"github__*": {args: {owner: {allow: [acme]}, repo: {allow: [site], public: false}}}`, strings.Replace(comment, "4127", "9911", 1), "ask P4"},
		{`list_issues: {result: {trusted: []}}, add_issue_comment: {args: {owner: {allow: [acme]}, repo: {role: target, allow: [site]}}}`, comment, "ask P4"},
		{``, page, "block P2"},
		{`fetch: {copied_links: allow}`, page, "allow"},
		{`create-event: {args: {calendarId: {allow: [primary]}}}`, event, "allow"},
		{`"crm__*": {args: {body: {allow: [Hi]}}}`, mail, "block P2 P3"},
	} {
		policy := policyOf(t, "version: 1\ntools: {"+tt.tools+"}\nuse: [gmail, github, fetch, google-calendar]")
		if got := verdictUnder(policy.ForGateway(nil), tt.call, issues...); got != tt.want {
			t.Errorf("%s\n%s: got %s, want %s", tt.tools, tt.call, got, tt.want)
		}
	}
}

func TestUseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"use:\n- slack\n- githb": `line 4: unknown pack "githb"; did you mean "github"?`,
		"use: [slack: []]":       "line 2: slack needs at least one word",
		"use: [gmail]\ntools:\n  send_email: {args: {body: {allow: [Hi]}}}": "line 4: together with the gmail pack's entry for send_email: content is free",
	} {
		if _, err := core.ParsePolicy([]byte("version: 1\n" + text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestHashCoversPacks(t *testing.T) {
	const text = "version: 1\nuse: [fetch]"
	if policyOf(t, text).Hash() == fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) {
		t.Error("the hash is that of the policy's own text")
	}
}

func TestAPolicyNamesItsPacks(t *testing.T) {
	for use, want := range map[string]string{"[]": "", "fetch": "fetch", "[slack: [a], fetch, slack: [b]]": "slack fetch"} {
		if got := strings.Join(policyOf(t, "version: 1\nuse: "+use).Packs(), " "); got != want {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}
