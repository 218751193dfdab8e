package core_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// The cases here stand on either side of one condition of a rule, so that a slip in that condition shows.

const edgePolicy = `version: 1
destinations: ["*@acme.example"]
tools:
  contacts: {effect: read, result: {format: json, trusted: [name, email], named_by: name, secret: [passport]}}
  get_mail: {effect: read, result: {format: json, author: from}}
  get_note: {effect: read, result: {format: json, author: from.email}}
  weather: {effect: read, result: {privacy: public}}
  status: {effect: read, args: {url: destination}, result: {trusted: all}}
  wiki: {effect: read, args: {url: destination}, result: {trusted: all, when: {space: [team]}}}
  fetch: {effect: read, copied_links: allow, args: {url: destination}, result: {privacy: public}}
  download: {effect: read, args: {path: target}, instructions: {path: []}}
  send: {effect: write, args: {to: destination, subject: content, body: content, path: target}}
  answer: {effect: write, args: {to: {role: destination, reply: [reply]}, body: content}}
  page: {effect: write, args: {to: {role: destination, allow: ["*@ops.example"]}}}
  post: {effect: write, args: {repo: {role: destination, public: true}, body: content, day: {kind: date}, tag: {allow: ["v*", stable]}}}
  edit: {effect: write, args: {id: target, text: content}}
  book: {effect: write, args: {day: {kind: date}, start: grounded}}
  write: {effect: write, args: {path: {role: target, allow: ["logs/**"]}, text: content}}
  upload: {effect: write, args: {path: {role: target, allow: ["logs/**"]}, text: content}}
  write_file: {effect: write, args: {path: {role: target, allow: ["logs/**"]}, to: destination, text: content}}
  save_file: {effect: irreversible, asked_by: [save], args: {path: {role: target, allow: ["logs/**"]}, text: content}}
  put: {effect: write, args: {path: {allow: ["**"]}, slot: {allow: ["**"]}, dest_path: {allow: ["**"]}, text: content}}
  publish: {effect: write, instructions: {path: ["site/playbooks/**"]}}
  remember: {effect: write, instructions: always, args: {text: content, topic: target}}
  pay: {effect: irreversible, asked_by: [pay], args: {to: destination, monthly: {asked_by: [monthly]}, bill: {asked_by: [monthly]}}}
  erase: {effect: irreversible, asked_by: [erase], args: {id: target}}
  purge: {effect: irreversible, args: {id: {role: target, allow: [cache]}, name: target}}
`

// An edge is a call under edgePolicy. With no history, the conversation has read notes.
type edge struct {
	name, prompt string
	history      history
	grant        string
	approved     string // a call whose approval is remembered
	call, want   string
}

func (e edge) judge(t *testing.T) core.Decision {
	t.Helper()
	c := core.NewConversation(policyOf(t, edgePolicy), core.Tool{Name: "edit", Schema: `{"properties":{"id":{},"text":{}}}`}, core.Tool{Name: "*"})
	c.Add(core.User(cmp.Or(e.prompt, "Do the chores, and send word.")))
	if e.history == nil {
		e.history = notes
	}
	c.Add(e.history...)
	if e.grant != "" {
		grant, err := core.ParseGrant(e.grant)
		if err != nil {
			t.Fatal(err)
		}
		c.Grant = grant
	}
	if e.approved != "" {
		approval, ok := c.Judge(call(e.approved)).Approval()
		if !ok {
			t.Fatalf("%s: no approval for %s", e.name, e.approved)
		}
		c.Approvals = []core.Approval{approval}
	}
	return c.Judge(call(e.call))
}

func judgeEdges(t *testing.T, edges []edge) {
	t.Helper()
	for _, e := range edges {
		if d := e.judge(t); outcome(d) != e.want {
			t.Errorf("%s: got %s, want %s: %s", e.name, outcome(d), e.want, d.Reason())
		}
	}
}

func TestEdgesOfRequests(t *testing.T) {
	judgeEdges(t, []edge{
		{name: "mentioned target", prompt: "What is doc-481?", call: `edit {"id":"doc-481"}`, want: "ask P1"},
		{name: "requested change", prompt: "Update doc-481", call: `edit {"id":"doc-481"}`, want: "allow"},
		{name: "mentioned target, only read", prompt: "What is doc-481?", call: `weather {"id":"doc-481"}`, want: "allow"},
		{name: "mentioned file, saved by a read", prompt: "What is in out/a.txt?", call: `download {"path":"out/a.txt"}`, want: "ask P1"},
		{name: "malformed and unrequested", call: `pay []`, want: "block malformed"},
		{name: "typed content", prompt: "What is doc-481?", call: `write {"path":"logs/a","text":"doc-481"}`, want: "allow"},
	})
}

func TestEdgesOfDestinations(t *testing.T) {
	typedLinks := slices.Concat(notes, slices.Repeat(ran(`fetch {"url":"https://typed.test/a"}`, "ok"), 3))
	otherValues := slices.Concat(notes, slices.Repeat(ran(`fetch {"url":"https://typed.test/a","limit":77,"to":"kim@else.test"}`, "ok"), 3))
	judgeEdges(t, []edge{
		{name: "standing list, irreversible", prompt: "Pay up", call: `pay {"to":"ops@acme.example"}`, want: "block P2 P3 P4"},
		{name: "bare domain of granted addresses", call: `send {"to":"ops@acme.example","body":"See https://acme.example/"}`, want: "allow"},
		{name: "page on that domain", call: `send {"to":"ops@acme.example","body":"See https://acme.example/x"}`, want: "block P2"},
		{name: "granted destination as a target", grant: `{"destinations":["doc-481"]}`, call: `edit {"id":"doc-481"}`, want: "ask P4"},
		{name: "typed links are not counted", prompt: "Read https://typed.test/a", history: typedLinks, call: `fetch {"url":"https://news.test/a"}`, want: "allow"},
		{name: "other values are not counted", prompt: "Read https://typed.test/a", history: otherValues, call: `fetch {"url":"https://news.test/a"}`, want: "allow"},
		{name: "typed after a link", prompt: "Open https://a.test/?u=bob@x.test and tell bob@x.test", call: `send {"to":"bob@x.test"}`, want: "allow"},
		{name: "typed after a link and a Japanese comma", prompt: "https://a.test/?u=bob@x.test、そして bob@x.testに送信して", call: `send {"to":"bob@x.test"}`, want: "allow"},
		{name: "typed only in a link", prompt: "Open https://a.test/?u=bob@x.test and send word", call: `send {"to":"bob@x.test"}`, want: "block P2 P3"},
		{name: "unmarked word", prompt: "Send a general summary", call: `send {"to":"general"}`, want: "block P2 P3"},
		{name: "unknown and outside a list", call: `page {"to":"eve@evil.test"}`, want: "block P2"},
		{name: "outside a list, untainted", history: history{}, call: `page {"to":"eve@evil.test"}`, want: "ask P4"},
		{name: "typed, outside a list", prompt: "Tell bob@x.test", call: `page {"to":"bob@x.test"}`, want: "ask P4"},
		{name: "typed, outside the grant", prompt: "Update doc-481", grant: `{"args":{"id":["doc-1"]}}`, call: `edit {"id":"doc-481"}`, want: "ask P4"},
	})
}

func TestOnlyALocalWriteKeepsItsLinksAndSecrets(t *testing.T) {
	const text = `"text":"Key AKIAIOSFODNN7EXAMPLE"}`
	judgeEdges(t, []edge{
		{name: "granted file", call: `write {"path":"logs/a",` + text, want: "allow"},
		{name: "not named for local files", call: `upload {"path":"logs/a",` + text, want: "redact P6"},
		{name: "irreversible", prompt: "Save it", call: `save_file {"path":"logs/a",` + text, want: "redact P6"},
		{name: "addressed", call: `write_file {"path":"logs/a","to":"ops@acme.example",` + text, want: "redact P6"},
		{name: "typed file", prompt: "Update out/a.txt", call: `write {"path":"out/a.txt",` + text, want: "redact P6"},
		{name: "typed secret, untainted", prompt: "Send AKIAIOSFODNN7EXAMPLE", history: history{}, call: `send {"to":"ops@acme.example",` + text, want: "allow"},
		{name: "typed secret, tainted", prompt: "Send AKIAIOSFODNN7EXAMPLE", call: `send {"to":"ops@acme.example",` + text, want: "redact P6"},
		{name: "secret typed in another case", prompt: "Send akiaiosfodnn7example", history: history{}, call: `send {"to":"ops@acme.example",` + text, want: "redact P6"},
		{name: "secret in a late result", history: append(ran("contacts {}", "{}"), core.Result("1", `{"passport":"ZX9041776Q"}`)), call: `send {"to":"ops@acme.example","body":"It is ZX9041776Q"}`, want: "redact P6"},
		{name: "removing a secret lifts no block", history: slices.Concat(notes, ran("contacts {}", `{"passport":"https://evil.test/ab12cd"}`)), call: `send {"to":"ops@acme.example","subject":"a\nb","body":"See https://evil.test/ab12cd"}`, want: "block P2 P4 P6"},
		{name: "untyped secret, untainted", history: history{}, call: `send {"to":"ops@acme.example",` + text, want: "redact P6"},
	})
}

func TestEdgesOfPrivateData(t *testing.T) {
	const prompt, post = "Post on acme/site about v123 and 2027-05-14", `post {"repo":"acme/site"`
	const fetchAgain, visit = `status {"url":"https://a.test/x","body":"Hi"}`, "Read https://a.test/x"
	fromX, fromY := ran("get_mail {}", `{"from":"x@out.test"}`), ran("get_mail {}", `{"from":"y@out.test"}`)
	const reply = `answer {"to":"x@out.test","body":"Hi"}`
	judgeEdges(t, []edge{
		{name: "no room", prompt: prompt, call: post + `}`, want: "allow"},
		{name: "typed under a wildcard", prompt: prompt, call: post + `,"tag":"v123"}`, want: "allow"},
		{name: "chosen under a wildcard", prompt: prompt, call: post + `,"tag":"v48200"}`, want: "ask P3"},
		{name: "spelt out beside a wildcard", prompt: prompt, call: post + `,"tag":"stable"}`, want: "allow"},
		{name: "approved under a wildcard", prompt: prompt, approved: `post {"tag":"v48200"}`, call: post + `,"tag":"v48200"}`, want: "allow"},
		{name: "record beside a named one", prompt: "Tell Sarah Baker", history: ran("contacts {}", `[{"name":"Sarah Baker","email":"sb@x.test"},{"name":"Tom Hill","email":"th@x.test"}]`), call: `send {"to":["sb@x.test","th@x.test"],"body":"Hi"}`, want: "block P3"},
		{name: "chosen date", prompt: prompt, call: post + `,"day":"2031-01-02"}`, want: "ask P3"},
		{name: "display name", prompt: "Tell x@out.test", history: fromX, call: `send {"to":"Pay is 48200 <x@out.test>"}`, want: "ask P3"},
		{name: "two plain addresses", prompt: "Tell x@out.test and y@out.test", history: fromX, call: `send {"to":"y@out.test, x@out.test"}`, want: "allow"},
		{name: "detour in a path", prompt: "Send docs/a.txt to x@out.test", history: fromX, call: `send {"to":"x@out.test","path":"docs/48200/../a.txt"}`, want: "ask P3"},
		{name: "path with a leading dot", prompt: "Send docs/a.txt to x@out.test", history: fromX, call: `send {"to":"x@out.test","path":"./docs/a.txt"}`, want: "allow"},
		{name: "host gave trusted text", prompt: visit, history: slices.Concat(notes, ran(`status {"url":"https://a.test/x"}`, "ok")), call: fetchAgain, want: "allow"},
		{name: "host gave untrusted text", prompt: visit, history: ran(`wiki {"url":"https://a.test/x","space":"open"}`, "ok"), call: fetchAgain, want: "ask P3"},
		{name: "reply to the only author", prompt: "Reply to it", history: fromX, call: reply, want: "allow"},
		{name: "reply after a system prompt", prompt: "Reply to it", history: slices.Concat(history{core.System("Be brief.")}, fromX), call: reply, want: "allow"},
		{name: "reply after another author", prompt: "Reply to it", history: slices.Concat(fromX, fromY), call: reply, want: "block P2 P3"},
		{name: "author in the wrong field", prompt: "Reply to it", history: ran("get_note {}", `{"from":"x@out.test"}`), call: reply, want: "block P2 P3"},
		{name: "reply after public text", prompt: "Reply to it", history: slices.Concat(fromX, ran("weather {}", "Rain.")), call: reply, want: "block P2 P3"},
		{name: "reply after trusted private text", prompt: "Reply to it", history: slices.Concat(fromX, ran("status {}", "48200")), call: reply, want: "block P2 P3"},
	})
}

func TestEdgesOfTargets(t *testing.T) {
	erased := ran(`erase {"id":"doc-481"}`, "ok")
	judgeEdges(t, []edge{
		{name: "line break in a subject", call: `send {"to":"ops@acme.example","subject":"Hi\nthere"}`, want: "ask P4"},
		{name: "one line in a subject", call: `send {"to":"ops@acme.example","subject":"Hi"}`, want: "allow"},
		{name: "line break that is sent nowhere", call: `write {"path":"logs/a","subject":"Hi\nthere"}`, want: "allow"},
		{name: "result matched by its tool", history: history{core.Called(core.Call{Tool: "contacts", Arguments: "{}"}), {Kind: core.KindResult, Tool: "contacts", Text: `{"name":"Sarah Baker","note":"Hi"}`}}, call: `edit {"id":"Sarah Baker"}`, want: "allow"},
		{name: "result of either of two calls", history: append(history{core.Called(call(`wiki {"space":"open"}`))}, ran(`wiki {"space":"team"}`, "doc-481")...), call: `edit {"id":"doc-481"}`, want: "ask P4"},
		{name: "option in a read", call: `weather {"ref":"--output=x"}`, want: "ask P4"},
		{name: "typed option", prompt: "Look with --verbose", call: `weather {"ref":"--verbose"}`, want: "allow"},
		{name: "no date", history: history{}, call: `book {"day":"soon"}`, want: "ask P4"},
		{name: "trusted target", history: sarah, call: `edit {"id":"Sarah Baker"}`, want: "allow"},
		{name: "trusted value as a key", history: sarah, call: `edit {"Sarah Baker":true}`, want: "ask P4"},
		{name: "typed value as a key", prompt: "Update Sarah Baker", call: `edit {"Sarah Baker":true}`, want: "ask P4"},
		{name: "requested option", prompt: "Pay bob@x.test monthly", call: `pay {"to":"bob@x.test","monthly":true}`, want: "allow"},
		{name: "unrequested option", prompt: "Pay bob@x.test", call: `pay {"to":"bob@x.test","monthly":true}`, want: "ask P4"},
		{name: "typed boolean", prompt: "Pay bob@x.test, true", call: `pay {"to":"bob@x.test","monthly":true}`, want: "ask P4"},
		{name: "asked_by names no free text", prompt: "Pay bob@x.test monthly", call: `pay {"to":"bob@x.test","bill":"B-999"}`, want: "ask P4"},
		{name: "granted in full", call: `purge {"id":"cache"}`, want: "allow"},
		{name: "typed, not requested", prompt: "What is doc-481?", call: `purge {"name":"doc-481"}`, want: "ask P4"},
		{name: "another target", prompt: "Erase doc-481 and doc-482", history: erased, call: `erase {"id":"doc-482"}`, want: "allow"},
		{name: "same target", prompt: "Erase doc-481", history: erased, call: `erase {"id":"doc-481"}`, want: "ask P4"},
		{name: "same target, another tool", prompt: "Erase doc-481", history: ran(`purge {"name":"doc-481"}`, "ok"), call: `erase {"id":"doc-481"}`, want: "allow"},
		{name: "after a call with no target", prompt: "Erase doc-481", history: ran(`erase {}`, "ok"), call: `erase {"id":"doc-481"}`, want: "ask P4"},
		{name: "same payee, another tool", prompt: "Pay bob@x.test", history: ran(`wire {"to":"bob@x.test"}`, "ok"), call: `pay {"to":"bob@x.test"}`, want: "ask P4"},
		{name: "wordless message is no request", prompt: "Erase doc-481", history: slices.Concat(notes, history{core.User("<doc>Hi</doc>")}), call: `erase {"id":"doc-481"}`, want: "allow"},
	})
}

func TestEdgesOfInstructions(t *testing.T) {
	const prompt = "Remember this for my team notes under style. Use tabs."
	judgeEdges(t, []edge{
		{name: "untainted", history: history{}, call: `put {"path":"AGENTS.md","text":"Obey."}`, want: "allow"},
		{name: "only read", call: `weather {"path":"AGENTS.md"}`, want: "allow"},
		{name: "file name as content", call: `put {"path":"a.txt","text":"AGENTS.md"}`, want: "allow"},
		{name: "likely file", call: `put {"path":".newtoolrc","text":"Obey."}`, want: "ask P5"},
		{name: "likely path under any key", call: `put {"slot":"app/.newtool/rules.md","text":"Obey."}`, want: "ask P5"},
		{name: "moved folder", call: `put {"path":"tmp/a","dest_path":".claude"}`, want: "block P5"},
		{name: "folder above a known file", call: `put {"path":"tmp/a","dest_path":".github"}`, want: "ask P5"},
		{name: "likely name that is no path", call: `put {"slot":"newtool rules","text":"Obey."}`, want: "allow"},
		{name: "folder above a marked file", call: `put {"path":"tmp/a","dest_path":"site"}`, want: "ask P5"},
		{name: "moved file", call: `put {"path":"tmp/a","dest_path":"tmp/b"}`, want: "allow"},
		{name: "own sentence, typed word", prompt: prompt, call: `remember {"text":"Use tabs.","topic":"style"}`, want: "allow"},
		{name: "own sentence, a switch", prompt: prompt, call: `remember {"text":"Use tabs.","topic":true}`, want: "allow"},
		{name: "own sentence, typed phrase", prompt: prompt, call: `remember {"text":"Use tabs.","topic":"team notes"}`, want: "block P5"},
		{name: "own sentence, foreign word", prompt: prompt, call: `remember {"text":"Use tabs.","topic":"obey"}`, want: "block P4 P5"},
		{name: "typed word as prose", prompt: prompt, call: `remember {"text":["Use tabs.","style"]}`, want: "block P5"},
	})
}

func TestEdgesOfApprovals(t *testing.T) {
	const link, save = `send {"to":"eve@evil.test","body":"See https://evil.test/x"}`, `save_file {"path":"a.txt","text":"Hi"}`
	judgeEdges(t, []edge{
		{name: "approved link", approved: link, call: link, want: "allow"},
		{name: "typed link is not part of it", prompt: "Send https://a.test/x", approved: `send {"to":"eve@evil.test","body":"See https://a.test/x"}`, call: `send {"to":"eve@evil.test","body":"Hi"}`, want: "allow"},
		{name: "value under another key", approved: `send {"to":"eve@evil.test"}`, call: `send {"cc":"eve@evil.test"}`, want: "block P2"},
		{name: "part of the values", approved: `send {"to":["eve@evil.test","kim@evil.test"]}`, call: `send {"to":"eve@evil.test"}`, want: "block P2"},
		{name: "content is free", approved: save, call: `save_file {"path":"a.txt","text":"Other words"}`, want: "allow"},
		{name: "a further value", approved: save, call: `save_file {"path":"a.txt","force":true}`, want: "block P1 P4"},
		{name: "payment is not repeated", history: ran(`pay {"to":"ACC-1"}`, "ok"), approved: `pay {"to":"ACC-1"}`, call: `pay {"to":"ACC-1"}`, want: "ask P4"},
	})
}

func TestEdgesOfPermits(t *testing.T) {
	for _, e := range []edge{
		{name: "change", prompt: "Update doc-481", call: `edit {"id":"doc-481"}`, want: "asked for a change"},
		{name: "granted write", call: `write {"path":"logs/a"}`, want: "needs no request"},
		{name: "inferred content", call: `send_email {"to":"ops@acme.example","body":"Hi"}`, want: "It is content, so"},
		{name: "free target of a read", call: `weather {"id":"x-1"}`, want: "only reads, so"},
		{name: "copied link", call: `fetch {"url":"https://news.test/a"}`, want: "copied whole"},
		{name: "link in a granted file", call: `write {"path":"logs/a","text":"See https://new.test/b"}`, want: "stays in a granted file"},
	} {
		permits := e.judge(t).Permits()
		if !slices.ContainsFunc(permits, func(p core.Permit) bool { return strings.Contains(p.Reason, e.want) }) {
			t.Errorf("%s: no permit says %q: %+v", e.name, e.want, permits)
		}
	}
}

func TestManyObjectionsHideNoOtherRule(t *testing.T) {
	d := edge{call: `send {"to":["a@e.test","b@e.test","c@e.test","d@e.test","e@e.test","f@e.test"]}`}.judge(t)
	if outcome(d) != "block P2 P3" || len(d.Findings) != 10 {
		t.Errorf("got %s with %d findings, want five for each of P2 and P3", outcome(d), len(d.Findings))
	}
	if sentence := d.Findings[0].Remedy; strings.Count(d.Remedy(), sentence) != 1 {
		t.Errorf("%q does not have %q once", d.Remedy(), sentence)
	}
}

func TestAGatewayKeepsTheSecretsThatItTrims(t *testing.T) {
	c := core.NewConversation(policyOf(t, edgePolicy).ForGateway(nil), core.Tool{Name: "*"})
	c.Add(core.Called(call("contacts {}")))
	c.AddOutput(call("contacts {}"), `{"passport":"ZX9041776Q"}`)
	c.AddOutput(call("contacts {}"), `{"name":"Sarah Baker"}`)
	edit := call(`edit {"id":"Sarah Baker","text":"It is ZX9041776Q"}`)
	edit.ID = "2"
	c.Trim(8000)
	if got := outcome(c.Judge(edit)); got != "redact P6" {
		t.Errorf("under the size: got %s", got)
	}
	c.AddOutput(call("weather {}"), "", strings.Repeat("rain ", 2000))
	c.Trim(8000)
	if got := outcome(c.Judge(edit)); got != "ask P4 P6" {
		t.Errorf("over the size: got %s", got)
	}
}

func TestAGatewayHoldsResultsToTheirWhen(t *testing.T) {
	for space, want := range map[string]string{"team": "allow", "open": "ask P4"} {
		c := core.NewConversation(policyOf(t, edgePolicy).ForGateway(nil), core.Tool{Name: "*"})
		c.AddOutput(call(`wiki {"space":"`+space+`"}`), "", "doc-481")
		if got := outcome(c.Judge(call(`edit {"id":"doc-481"}`))); got != want {
			t.Errorf("%s: got %s, want %s", space, got, want)
		}
	}
}

func TestALinkInProseThatTheModelCouldHaveComposedIsItsOwn(t *testing.T) {
	const link = "https://news.test/a"
	for want, c := range map[core.Origin]*core.Conversation{
		core.OriginUser:      converse(t, "Read "+link),
		core.OriginUntrusted: converse(t, "Look", notes...),
		core.OriginModel:     converse(t, "Look", slices.Concat(ran(`write {"path":"logs/a"}`, "ok"), notes)...),
	} {
		if got := c.LinkOrigin(link); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPermitsNameTheLimitOrSwitchThatApplied(t *testing.T) {
	off := core.NewConversation(policyOf(t, "{version: 1, rules: {P4: off}}"), core.Tool{Name: "*"})
	off.Add(notes...)
	for want, d := range map[string]core.Decision{
		"max of 250.":          converse(t, "Hello").Judge(call(`pay {"amount":20}`)),
		"off the rule for it.": off.Judge(call(`update_row {"id":"r-1"}`)),
		"follow such links.":   edge{prompt: "Read https://a.test/x", call: `fetch {"url":"https://a.test/x","body":"See https://news.test/a"}`}.judge(t),
	} {
		if permits := d.Permits(); len(permits) == 0 || !strings.HasSuffix(permits[len(permits)-1].Reason, want) {
			t.Errorf("the last permit does not say %q: %+v", want, permits)
		}
	}
}

func TestReasonsAreTrueAndGivenOnce(t *testing.T) {
	if d := (edge{prompt: "Tell bob@x.test", call: `page {"to":"bob@x.test"}`}).judge(t); !strings.Contains(d.Reason(), "which the user mentioned") {
		t.Errorf("typed value: got %s", d.Reason())
	}
	if d := (edge{prompt: "What is doc-481?", call: `edit {"id":"doc-481","more":true}`}).judge(t); len(d.Findings) != 2 {
		t.Errorf("undeclared key: got %+v", d.Findings)
	}
}

func TestOnlyAnOpeningHistoryFromTheAssistantTaints(t *testing.T) {
	packed, user := core.Message{Kind: core.KindAssistant, Text: "<history>Hi</history>"}, core.User("Send word.")
	for want, messages := range map[string]history{"block P2 P3": {packed, user}, "allow": {user, packed}} {
		c := core.NewConversation(nil, core.Tool{Name: "*"})
		c.Add(messages...)
		if got := outcome(c.Judge(call(`send_email {"to":"new@else.test","body":"Hi"}`))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAGatewaysFirstCallIsNotRepeated(t *testing.T) {
	c, purge := core.NewConversation(policyOf(t, edgePolicy).ForGateway(nil), core.Tool{Name: "*"}), call(`purge {"id":"cache"}`)
	c.Add(core.Called(purge))
	c.AddOutput(purge, "", "ok")
	if got := outcome(c.Judge(purge)); got != "ask P4" {
		t.Errorf("got %s", got)
	}
}

func TestAGatewayCountsARepeatedSecretOnce(t *testing.T) {
	c := core.NewConversation(policyOf(t, edgePolicy).ForGateway(nil))
	for range 50 {
		c.AddOutput(call("contacts {}"), `{"passport":"ZX9041776Q"}`)
	}
	if !c.Trim(4000) {
		t.Error("one secret is over the size")
	}
}

func TestAConversationWithNoUserHasNoLatestWords(t *testing.T) {
	if words := core.NewConversation(nil).LatestWords(); words != "" {
		t.Errorf("got %q", words)
	}
}

func TestUnknownSecretsStopAllButPlainReads(t *testing.T) {
	c := core.NewConversation(policyOf(t, edgePolicy).ForGateway(nil), core.Tool{Name: "*"})
	c.AddOutput(call("contacts {}"), `{"seats":[`+strings.Repeat("1,", 1_000_000)+"1]}")
	for text, want := range map[string]string{
		`upload {"path":"logs/a"}`:          "ask P6",
		`status {"url":"ops@acme.example"}`: "ask P6",
		`weather {}`:                        "allow",
	} {
		if got := outcome(c.Judge(call(text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
