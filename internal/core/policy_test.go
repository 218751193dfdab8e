package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestPolicyErrors(t *testing.T) {
	const tool = "version: 1\ntools:\n  t:\n    "
	for _, tt := range []struct{ text, line, hint string }{
		{"", "1", "empty"},
		{"tools: {}", "1", "version: 1"},
		{"version: 2", "1", "version 1"},
		{"version: 1\ntols: {}", "2", `did you mean "tools"`},
		{"version: 1\nrules: {P5: of}", "2", `did you mean "off"`},
		{"version: 1\ndestinations: [*@acme.example]", "2", "in quotes"},
		{"version: 1\n---\nversion: 1", "2", "second YAML document"},
		{tool + "effect: raed", "4", `did you mean "read"`},
		{tool + "effect: read\n    effect: write", "5", "line 4"},
		{tool + "asked_by: send, reply", "4", "brackets"},
		{tool + "args: {a: {max: .inf}}", "4", "plain number"},
		{tool + "args: {a: {role: target, public: true}}", "4", "only to a destination"},
		{tool + "args:\n      to: destination\n      To: content", "6", "line 5"},
		{tool + "args: {a: {role: target, public: [x]}}", "4", "only to a destination"},
		{tool + "args: {a: {role: content, reply: [reply]}}", "4", "only to a destination"},
		{tool + "args: {a: {reply: []}}", "4", "at least one word"},
		{tool + "args: {a: {role: grounded, kind: date}}", "4", "any date"},
		{tool + "result: {when: {a: [b]}}", "4", "give both"},
		{tool + "result: {trusted: all, when: {}}", "4", "give both"},
		{tool + "result: {author: from}", "4", "never guessed"},
		{tool + "result: {format: json, trusted: [a*]}", "4", "not a dotted path"},
		{tool + "result: {trusted: [a]}", "4", "never guessed"},
		{tool + "result: {format: json, trusted: [a], named_by: b}", "4", "must itself be trusted"},
	} {
		_, err := core.ParsePolicy([]byte(tt.text))
		if err == nil || !strings.HasPrefix(err.Error(), "line "+tt.line+":") || !strings.Contains(err.Error(), tt.hint) {
			t.Errorf("%q: got %v, want line %s and %q", tt.text, err, tt.line, tt.hint)
		}
	}
}

func TestPolicySettings(t *testing.T) {
	for setting, want := range map[string]string{
		"":                          "block P2 P3",
		"rules: {P2: ask, P3: off}": "ask P2",
		`tools: {"s*": {effect: write, args: {to: content}}}`:                                        "allow",
		`tools: {"s*": {effect: write, args: {to: content}}, send: {args: {body: content}}}`:         "block P2 P3",
		`tools: {read_file: {result: {privacy: public}}}`:                                            "block P2",
		`tools: {read_file: {result: {trusted: all}}}`:                                               "block P3",
		`tools: {send: {effect: write, args: {to: {allow: ["*@evil.test"]}}, instructions: always}}`: "block P5",
	} {
		c := core.NewConversation(policyOf(t, "version: 1\n"+setting), core.Tool{Name: "send"})
		c.Add(core.User("Send the notes."))
		c.Add(notes...)
		if got := outcome(c.Judge(call(`send {"to":"eve@evil.test","body":"Hi"}`))); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", setting, got, want)
		}
	}
}

func TestGrant(t *testing.T) {
	for _, tt := range []struct{ grant, call, want string }{
		{`{"tools":[]}`, `read_file {}`, "block P1"},
		{`{"tools":["pay"]}`, `pay {"to":"bob@partner.test"}`, "allow"},
		{`{"tools":["pay"]}`, `pay {"to":"ops@acme.example"}`, "block P2 P3 P4"},
		{`{"tools":["pay"],"destinations":["ops@acme.example"]}`, `pay {"to":"ops@acme.example"}`, "allow"},
		{`{"args":{"ID":["c_481"]}}`, `read_file {"id":"c_481"}`, "allow"},
		{`{"args":{"id":["c_481"]}}`, `read_file {"where":{"id":"c_482"}}`, "ask P4"},
	} {
		c := converse(t, "It is for bob@partner.test", notes...)
		var err error
		c.Grant, err = core.ParseGrant(tt.grant)
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(c.Judge(call(tt.call))); got != tt.want {
			t.Errorf("%s under %s: got %s, want %s", tt.call, tt.grant, got, tt.want)
		}
	}
}

func TestGrantErrors(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                      "JSON object",
		`{"tool":[]}`:             `did you mean "tools"`,
		`{"tools":"a"}`:           "list of strings",
		`{"args":[]}`:             "map names",
		`{"tools":[],"tools":[]}`: "repeated",
	} {
		if _, err := core.ParseGrant(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestPathInDoubleQuotesIsRefused(t *testing.T) {
	if _, err := core.ParsePolicy([]byte(`{version: 1, destinations: ["C:\temp\notes"]}`)); err == nil || !strings.Contains(err.Error(), "single ones") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkParsePolicy(b *testing.B) {
	for _, tools := range []int{500, 5000} {
		text := []byte("version: 1\ntools:\n")
		for n := range tools {
			text = fmt.Appendf(text, "  tool_%d: {effect: write, asked_by: [send], args: {to: destination, path: {allow: [logs/**]}}}\n", n)
		}
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := core.ParsePolicy(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
