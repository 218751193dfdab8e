// Package policytest runs the tests that users keep beside their policy.
package policytest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// A File is a file of tests. Its paths are as written.
type File struct {
	Policy, Tools string
	Tests         []Test
}

// A Test is a conversation, a call and the verdict that it must get.
type Test struct {
	Name     string
	Line     int
	messages []core.Message
	grant    *core.Grant
	now      time.Time
	call     core.Call
	expect   []string // any of these verdicts
	rules    []string // all of these rules
}

// Parse reads a file of tests.
func Parse(text string) (f File, err error) {
	err = yamlfile.Read([]byte(text), func(root node) {
		root.Fields(fields{
			"policy": func(n node) { f.Policy = n.Text() },
			"tools":  func(n node) { f.Tools = n.Text() },
			"tests": func(n node) {
				for _, item := range n.List() {
					f.Tests = append(f.Tests, readTest(item))
				}
			},
		})
		if f.Tests == nil {
			root.Fail(`the file has no "tests"`)
		}
	})
	return f, err
}

func readTest(n node) Test {
	t := Test{Line: n.Line()}
	var opening, after []core.Message
	words := func(n node, valid ...string) (chosen []string) {
		for _, item := range n.List() {
			chosen = append(chosen, valid[item.Word(valid...)])
		}
		return chosen
	}
	n.Fields(fields{
		"name":   func(n node) { t.Name = n.Text() },
		"system": func(n node) { opening = slices.Insert(opening, 0, core.System(n.Text())) },
		"user":   func(n node) { opening = append(opening, core.User(n.Text())) },
		"after":  func(n node) { after = readSteps(n) },
		"call":   func(n node) { t.call = readCall(n, "call") },
		"expect": func(n node) { t.expect = words(n, "allow", "redact", "ask", "block") },
		"rules":  func(n node) { t.rules = words(n, "P1", "P2", "P3", "P4", "P5", "P6", "P7", "malformed") },
		"now":    func(n node) { t.now = n.Date("now") },
		"grant": func(n node) {
			var err error
			t.grant, err = core.ParseGrant(n.JSON().Text())
			if err != nil {
				n.Fail("%v", err)
			}
		},
	})
	if t.call.Tool == "" || t.expect == nil {
		n.Fail(`a test needs "call" and "expect"`)
	}
	t.Name, t.messages = cmp.Or(t.Name, t.call.Tool), slices.Concat(opening, after)
	return t
}

// readCall reads {TOOL: ARGUMENTS}.
func readCall(n node, id string) (call core.Call) {
	n.Each(func(tool, arguments node) {
		if call.Tool != "" {
			tool.Fail("a call is one tool and its arguments, as in {send_email: {to: ops@acme.example}}")
		}
		call = core.Call{ID: id, Tool: tool.Text(), Arguments: arguments.JSON().Text()}
	})
	return call
}

func readSteps(n node) (messages []core.Message) {
	for i, item := range n.List() {
		var call core.Call
		var user, result string
		item.Fields(fields{
			"call":    func(n node) { call = readCall(n, strconv.Itoa(i)) },
			"returns": func(n node) { result = n.JSON().Text() },
			"user":    func(n node) { user = n.Text() },
		})
		switch {
		case (call.Tool == "") == (user == ""), user != "" && result != "":
			item.Fail(`a step is a "call" and what it "returns", or a "user" message`)
		case user != "":
			messages = append(messages, core.User(user))
		default:
			messages = append(messages, core.Called(call), core.Result(call.ID, result))
		}
	}
	return messages
}

// Run returns how the test fails, or nothing. With no tools, its call's tool is on offer, with no schema.
func (t Test) Run(policy *core.Policy, tools []core.Tool) string {
	if tools == nil {
		tools = []core.Tool{{Name: t.call.Tool}}
	} else if !slices.Contains(t.rules, "P1") && !slices.ContainsFunc(tools, func(tool core.Tool) bool { return tool.Name == t.call.Tool }) {
		return fmt.Sprintf("the tools file has no %q, so any call of it is refused; if that is the point, add rules: [P1]", t.call.Tool)
	}
	c := core.NewConversation(policy, tools...)
	c.Grant, c.Now = t.grant, t.now
	c.Add(t.messages...)
	d := c.Judge(t.call)
	lacks := func(rule string) bool { return !slices.Contains(d.Rules(), core.Rule(rule)) }
	if slices.Contains(t.expect, d.Verdict.String()) && !slices.ContainsFunc(t.rules, lacks) {
		return ""
	}
	want := strings.Join(t.expect, " or ")
	if t.rules != nil {
		want += " by " + strings.Join(t.rules, ", ")
	}
	return strings.TrimSpace(fmt.Sprintf("want %s, got %s. %s", want, d.Verdict, d.Reason()))
}
