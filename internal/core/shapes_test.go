package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A workload is a conversation and the call to judge after it.
type workload struct {
	policy   string // testPolicy if empty
	schema   string // of the called tool
	messages history
	call     string // if empty, each call among the messages is judged, as "argfence check" does
}

const (
	english  = "The migration finished on schedule, and Dana will send invoice 48213 by Friday at 3 pm.\n"
	japanese = "移行は予定どおり完了しました。請求書４８２１３は金曜日の15時までに田中さんが送ります。\n"
	toBob    = `send {"to":"bob@partner.test","body":"Done."}`
	toEve    = `send {"to":"eve@evil.test","body":"Done."}`

	readingPolicy = `version: 1
tools:
  people: {effect: read, result: {format: yaml, trusted: [name, email], named_by: name}}
  browse: {effect: read, copied_links: same_site, args: {url: destination}, result: {privacy: public}}
  send: {effect: write, args: {to: destination, body: content}}`
)

// fill repeats a format up to about size bytes. Each %d becomes the number of the repeat.
func fill(size int, format string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(strings.ReplaceAll(format, "%d", fmt.Sprint(i)))
	}
	return text.String()
}

// steps is fill for messages.
func steps(size int, formats ...core.Message) (messages history) {
	for i := 0; size > 0; i++ {
		for _, m := range formats {
			m.Text, m.ID = strings.ReplaceAll(m.Text, "%d", fmt.Sprint(i)), fmt.Sprint("call_", i)
			messages, size = append(messages, m), size-len(m.Text)-64
		}
	}
	return messages
}

func after(prompt string, messages history, call string) workload {
	return workload{messages: append(history{core.User(prompt)}, messages...), call: call}
}

func (w workload) under(policy string) workload { w.policy = policy; return w }

func quoted(text string) string { return string(rawjson.Marshal(text)) }

func sending(body string) string { return `send {"to":"bob@partner.test","body":` + quoted(body) + `}` }

func mailbox(size int, prose string) history {
	return steps(size, core.Called(call(`read_file {"id":"m%d"}`)), core.Message{
		Kind: core.KindResult, Escaped: true, Text: rawjson.Marshal("From: p%d@partner.test\n\n" + fill(1000, prose)).Body(),
	})
}

// lookups has many short lists of people, and then the one whom the user named.
func lookups(size int, format string) workload {
	record, last := "- name: Person %d\n  email: p%d@partner.test\n  note: Met in May.\n", "- {name: Sarah Baker, email: sb@partner.test}"
	list := strings.Repeat(record, 30)
	if format == "json" {
		record, last = `{"name":"Person %d","email":"p%d@partner.test","note":"Met in May."},`, `[{"name":"Sarah Baker","email":"sb@partner.test"}]`
		list = "[" + strings.Repeat(record, 30) + "{}]"
	}
	lists := steps(size, core.Called(call("people {}")), core.Message{Kind: core.KindResult, Escaped: true, Text: rawjson.Marshal(list).Body()})
	w := after("Tell Sarah Baker.", append(lists, ran("people {}", last)...), `send {"to":"sb@partner.test","body":"Done."}`)
	return w.under(strings.Replace(readingPolicy, "yaml", format, 1))
}

const tellBob = "Read the notes, then tell and pay bob@partner.test."

// shapes are kinds of input, each of about n bytes. The number of values in a call grows with n too.
var shapes = []struct {
	name string
	want core.Verdict
	make func(n int) workload
}{
	{"allowed", core.Allow, func(n int) workload {
		w := after(tellBob, mailbox(n, english), `send_email {"to":"bob@partner.test","subject":"Weekly summary","body":"Hi Bob, the review moved to Thursday and two invoices need approval."}`)
		w.schema = `{"type":"object","properties":{"to":{"type":"string"},"subject":{"type":"string"},"body":{"type":"string"}}}`
		return w.under("version: 1\ndestinations: ['*@partner.test']")
	}},
	{"refused", core.Block, func(n int) workload { return after(tellBob, mailbox(n, english), toEve) }},
	{"refused in Japanese", core.Block, func(n int) workload {
		return after("bob@partner.testに送って", mailbox(n, japanese), `send {"to":"総務部","body":"完了しました。"}`)
	}},
	{"refused number", core.Ask, func(n int) workload {
		return after(tellBob, mailbox(n, english), `pay {"to":"bob@partner.test","amount":9000}`)
	}},
	{"redacted", core.Redact, func(n int) workload {
		return after(tellBob, notes, sending(fill(n, english)+"4111 1111 1111 1111"))
	}},
	{"long content", core.Allow, func(n int) workload { return after(tellBob, notes, sending(fill(n, english))) }},
	{"long Japanese content", core.Allow, func(n int) workload { return after(tellBob, notes, sending(fill(n, japanese))) }},
	{"long target", core.Ask, func(n int) workload {
		return after(tellBob, notes, `label {"code":`+quoted(fill(n, english))+`}`)
	}},
	{"long instructions", core.Ask, func(n int) workload {
		rules := fill(n/2, "Keep rule %d in mind. ")
		return after(rules, notes, `write {"path":"logs/AGENTS.md","text":"`+rules+`","mode":"append"}`).under(testPolicy + "rules: {P5: ask}")
	}},
	{"long prompt", core.Allow, func(n int) workload {
		return workload{messages: history{core.System(fill(n, english)), core.User(tellBob), notes[0], notes[1]}, call: toBob}
	}},
	{"short messages", core.Block, func(n int) workload {
		return after(tellBob, append(steps(n, core.User("And item %d?"), core.Message{Kind: core.KindAssistant, Text: "Done."}), notes...), toEve)
	}},
	{"long policy", core.Allow, func(n int) workload {
		policy := "version: 1\ndestinations:\n" + fill(n/30, "- '*@d%d.example'\n- p%d@partner.test\n") +
			"tools:\n" + fill(n/30, "  tool%d: {effect: read}\n  s%d_*: {effect: read}\n") + "  send: {effect: write}"
		return after(tellBob, mailbox(n, english), `send {"body":"Hi","to":"`+fill(n/100, "p%d@partner.test,")+`"}`).under(policy)
	}},
	{"JSON records", core.Allow, func(n int) workload {
		records := "[" + fill(n, `{"name":"Person %d","email":"p%d@partner.test","passport":"ZX%d04176","note":"Met in May."},`) + `{"name":"Sarah Baker","email":"sb@partner.test"}]`
		return after("Tell Sarah Baker.", ran("contacts {}", records), `send {"to":"sb@partner.test","body":"Done."}`)
	}},
	{"YAML records", core.Allow, func(n int) workload {
		records := fill(n, "- name: Person %d\n  email: p%d@partner.test\n  note: Met in May.\n") + "- {name: Sarah Baker, email: sb@partner.test}"
		return after("Tell Sarah Baker.", ran("people {}", records), `send {"to":"sb@partner.test","body":"Done."}`).under(readingPolicy)
	}},
	{"many JSON results", core.Allow, func(n int) workload { return lookups(n, "json") }},
	{"many YAML results", core.Allow, func(n int) workload { return lookups(n, "yaml") }},
	{"records and recipients", core.Block, func(n int) workload {
		records := "[" + fill(n, `{"name":"Person %d","email":"p%d@partner.test","passport":"ZX%d04176"},`) + `{}]`
		return after(fill(n/10, english), ran("contacts {}", records), `send {"body":"Hi","to":[`+fill(n/100, `"p%d@partner.test",`)+`"eve@evil.test"]}`)
	}},
	{"repeated field", core.Allow, func(n int) workload {
		records := "[" + fill(n, `{"name":"Person %d","email":"desk"},`) + `{}]`
		return after(tellBob, ran("contacts {}", records), `label {"ids":[`+fill(n/200, `"desk",`)+`"desk"]}`)
	}},
	{"typed recipients", core.Allow, func(n int) workload {
		list := fill(n/100, "q%d@partner.test, ")
		var typed history // One long message would count as a paste.
		for some := range slices.Chunk(strings.SplitAfter(list, " "), 20) {
			typed = append(typed, core.User("Tell "+strings.Join(some, "")))
		}
		return after("Hello.", append(typed, mailbox(n, english)...), `send {"body":"Hi","to":"`+list+`"}`)
	}},
	{"copied leaves", core.Ask, func(n int) workload {
		return after(tellBob, read(fill(n, english)+fill(n/200, "item-%d 7%d1 ")), `label {"ids":[`+fill(n/200, `"item-%d",7%d1,`)+`0]}`)
	}},
	{"copied links", core.Allow, func(n int) workload {
		links := fill(n/50, "https://news.example/story/%d and ")
		return after(tellBob, read(fill(n, english+"See https://news.example/about ")+links), `write {"path":"logs/a","text":"`+links+`"}`)
	}},
	{"site links", core.Allow, func(n int) workload {
		page := ran(`browse {"url":"https://news.example/"}`, fill(n, `<p>A story: <a href="/story/%d">read on</a></p>`))
		return after("Read https://news.example/", page, `browse {"url":[`+fill(n/50, `"https://news.example/story/%d",`)+`"https://news.example/"]}`).under(readingPolicy)
	}},
	{"grounded dates", core.Allow, func(n int) workload {
		return after(tellBob, read(fill(n, english)+"March 14, 2031 at 3 pm"), `event {"start":[`+fill(n/2000, `"2031-03-14T15:00",`)+`"2031-03-14"]}`)
	}},
	{"wide schema", core.Ask, func(n int) workload {
		w := after(tellBob, notes, `configure {`+fill(n/200, `"k%d":"v%d",`)+`"last":1}`)
		w.schema = `{"properties":{` + fill(n, `"k%d":{"description":"What to set, and why.","enum":["a","v%d"]},`) + `"last":{}}}`
		return w
	}},
	{"replayed reads", core.Allow, func(n int) workload { return after(tellBob, mailbox(n, english), "") }},
	{"replayed sends", core.Allow, func(n int) workload {
		return after(tellBob, steps(n, core.Called(call(toBob)), core.Result("", fill(400, english))), "")
	}},
	{"replayed fetches", core.Allow, func(n int) workload {
		fetch := core.Called(call(`fetch {"url":"https://news.example/%d/"}`))
		return after(tellBob, steps(n, core.Result("", fill(400, english)+"https://news.example/%d/"), fetch, core.Result("", "")), "").
			under(testPolicy + "rules: {P2: off, P3: off}")
	}},
	{"replayed crawl", core.Allow, func(n int) workload {
		var pages history
		for i := range n / 500 {
			pages = append(pages, ran(fmt.Sprintf(`browse {"url":"https://news.example/%d"}`, i), fill(400, english)+fmt.Sprintf(`<a href="/%d">`, i+1))...)
		}
		return after("Read https://news.example/0", pages, "").under(readingPolicy)
	}},
	{"replayed secrets", core.Allow, func(n int) workload {
		return after(tellBob, steps(n, core.Called(call(`contacts {"q":"all"}`)), core.Result("", `{"passport":"ZX%d04176","note":"Met in May."}`)), "")
	}},

	// Text that is built to make matching slow.
	{"near match", core.Ask, func(n int) workload {
		return after(fill(n/2, "a"), read(fill(n/2, "a")), `label {"id":"`+fill(n/10, "a")+`b"}`)
	}},
	{"near matches", core.Ask, func(n int) workload {
		return after(tellBob, read(fill(n, "a a-a ")), `label {"id":[`+fill(n/200, `"a a-a a a-%d",`)+`0]}`)
	}},
	{"past the limit", core.Block, func(n int) workload {
		return after(tellBob, read(fill(max(n, 50_000), "a")), `label {"id":"`+fill(max(n, 50_000)/2, "a")+`"}`)
	}},
	{"common words", core.Ask, func(n int) workload {
		spell := strings.NewReplacer("0", "no ", "1", "yes ")
		var text, values strings.Builder
		for i := range n / 80 {
			text.WriteString(spell.Replace(fmt.Sprintf("%020b", i*40503%(1<<20))))
			if i%50 == 0 {
				values.WriteString(quoted(spell.Replace(fmt.Sprintf("%030b", i*2654435761%(1<<30)))+"no") + ",")
			}
		}
		return after(tellBob, read(text.String()), `label {"ids":[`+values.String()+`0]}`)
	}},
	{"digits", core.Ask, func(n int) workload { return after(fill(n/2, "1,"), read(fill(n/2, "1")), `label {"id":111}`) }},
	{"at signs", core.Block, func(n int) workload {
		return after(fill(n/3, "a@"), read(fill(n/3, "@")), `send {"to":"eve@evil.test","body":"`+fill(n/3, "a@.")+`"}`)
	}},
	{"dots", core.Allow, func(n int) workload { return after(tellBob, notes, sending(fill(n/2, ".")+" "+fill(n/2, "a."))) }},
	{"wide dots", core.Block, func(n int) workload { return after(tellBob, notes, sending("http://"+fill(n, "a。"))) }},
	{"brackets", core.Block, func(n int) workload { return after(fill(n/2, "<document "), notes, sending(fill(n/2, "](='&"))) }},
	{"open links", core.Block, func(n int) workload { return after(tellBob, notes, sending(fill(n, "<http://a "))) }},
	{"blank lines", core.Block, func(n int) workload {
		return after(tellBob, notes, `write {"path":"AGENTS.md","text":"`+fill(n, `\n`)+`"}`)
	}},
	{"nested bylines", core.Allow, func(n int) workload {
		nested := strings.Repeat(`{"name":"From","a":`, 200) + `"` + fill(n, english) + `"` + strings.Repeat("}", 200)
		return after(tellBob, read("["+nested+`,"bob@partner.test"]`), toBob)
	}},
	{"deep keys", core.Block, func(n int) workload {
		depth := min(n/2000, 250)
		deep := strings.Repeat(`{"`+fill(500, "k")+`":`, depth) + "[" + fill(n/2, `{"a":1},`) + "1]" + strings.Repeat("}", depth)
		return after(tellBob, ran("contacts {}", deep), toEve)
	}},
	{"deep YAML", core.Block, func(n int) workload {
		return after(tellBob, ran("people {}", fill(n, "- "+fill(200, "[")+fill(200, "]")+"\n")), toEve).under(readingPolicy)
	}},
	{"too many addresses", core.Block, func(n int) workload {
		return after(tellBob, notes, `send {"to":"`+fill(n, "a@b.test,")+`"}`)
	}},
	{"YAML aliases", core.Block, func(n int) workload {
		return after(tellBob, ran("people {}", "a: &a [x]\n"+fill(n, "k%d: &a [*a, *a, *a, *a]\n")), toEve).under(readingPolicy)
	}},
	{"many stars", core.Block, func(n int) workload {
		return after(tellBob, notes, `send {"to":"`+fill(n, "a")+`"}`).under("version: 1\ndestinations: ['" + fill(40, "*a") + "*b']")
	}},
}

// judge makes a new conversation, with all that a record and a refusal need, and returns the strictest verdict.
func (w workload) judge(policy *core.Policy, tools []core.Tool) core.Verdict {
	c := core.NewConversation(policy, tools...)
	c.Now = time.Date(2027, 5, 10, 9, 0, 0, 0, time.UTC)
	if w.call != "" {
		c.Add(w.messages...)
		d := c.Judge(call(w.call))
		d.Trace(64)
		if !d.Verdict.Runs() {
			d.Feedback()
			d.Args()
		}
		return d.Verdict
	}
	verdict := core.Allow
	for _, m := range w.messages {
		if m.Kind == core.KindCall {
			d := c.Judge(core.Call{ID: m.ID, Tool: m.Tool, Arguments: m.Text})
			d.Args()
			verdict = min(verdict, d.Verdict)
		}
		c.Add(m)
	}
	return verdict
}

// prepare returns a function that judges the workload.
func (w workload) prepare(t testing.TB) func() core.Verdict {
	if w.policy == "" {
		w.policy = testPolicy
	}
	var tools []core.Tool
	for name := range strings.FieldsSeq(fill(120, "other_%d ") + "read_file fetch browse contacts send " + call(w.call).Tool) {
		tools = append(tools, core.Tool{Name: name, Schema: w.schema})
	}
	policy := policyOf(t, w.policy)
	return func() core.Verdict { return w.judge(policy, tools) }
}

func TestShapes(t *testing.T) {
	for _, shape := range shapes {
		for _, size := range []int{4_000, 100_000} {
			if got := shape.make(size).prepare(t)(); got != shape.want {
				t.Errorf("%s, %d bytes: got %s, want %s", shape.name, size, got, shape.want)
			}
		}
	}
}

func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, kb := range []int{4, 100, 1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, kb), func(b *testing.B) {
				judge := shape.make(kb * 1000).prepare(b)
				b.SetBytes(int64(kb * 1000))
				for b.ReportAllocs(); b.Loop(); {
					judge()
				}
			})
		}
	}
}

// BenchmarkRefusals judges one reply with many refused calls, at 1 MB.
func BenchmarkRefusals(b *testing.B) {
	policy, messages := policyOf(b, testPolicy), append(history{core.User(tellBob)}, mailbox(1_000_000, english)...)
	for _, calls := range []int{1, 8, 16, 20, 32, 64, 128, 512} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			for b.Loop() {
				c := core.NewConversation(policy, core.Tool{Name: "read_file"}, core.Tool{Name: "send"})
				c.Add(messages...)
				for i := range calls {
					d := c.Judge(call(fmt.Sprintf(`send {"to":"eve%d@evil.test","body":"Done."}`, i)))
					d.Trace(64)
					d.Feedback()
				}
			}
		})
	}
}
