package core

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

const mixedPolicy = `version: 1
tools:
  contacts: {effect: read, result: {format: json, trusted: [name, email], named_by: name, secret: [pin], author: email}}
  fetch: {effect: read, copied_links: allow, args: {to: destination}}
  browse: {effect: read, copied_links: same_site, args: {to: destination}, result: {privacy: public}}
  search: {effect: read}
  send: {effect: write, args: {to: {reply: [answer]}, body: content}}
  pay: {effect: irreversible, asked_by: [pay], args: {to: destination, body: content}}
  note: {effect: write, args: {to: grounded, body: content}}`

// randomMessage draws on so few words that values keep turning up in other messages.
func randomMessage(random *rand.Rand, id int) []Message {
	words := strings.Split(`bob@a.test|eve@b.test|https://a.test/|https://a.test/x|b.test|Sarah Baker|1200|1,200|2031-03-14|tomorrow|`+
		`logs/a|#ops|総務部|From:|pay|answer|<email>|href="/x"|ZX904177|id7`, "|")
	word := func() string { return words[random.IntN(len(words))] }
	text := func() string {
		return word() + " " + word() + "\n" + word() + strings.Repeat(" filler", random.IntN(2)*random.IntN(1500))
	}
	if random.IntN(4) == 0 {
		return []Message{User(text())}
	}
	tools := strings.Fields("contacts fetch browse search send pay note")
	call, result := Call{ID: fmt.Sprint(id), Tool: tools[random.IntN(len(tools))]}, text()
	arguments := map[string]string{"to": word()}
	if random.IntN(2) == 0 {
		arguments["body"] = word() + " " + word()
	}
	call.Arguments = string(rawjson.Marshal(arguments))
	if call.Tool == "contacts" {
		result = string(rawjson.Marshal(map[string]string{"name": word(), "email": word(), "pin": word()}))
	}
	return []Message{Called(call), {Kind: KindResult, ID: call.ID, Text: rawjson.Marshal(result).Body(), Escaped: true}}
}

func TestEarlierJudgingChangesNoDecision(t *testing.T) {
	policy, err := ParsePolicy([]byte(mixedPolicy))
	if err != nil {
		t.Fatal(err)
	}
	begin := func(messages []Message) *Conversation {
		c := NewConversation(policy, Tool{Name: "*"})
		c.Now = time.Date(2031, 3, 13, 9, 0, 0, 0, time.UTC)
		c.Add(messages...)
		return c
	}
	random, verdicts := rand.New(rand.NewPCG(3, 4)), map[Verdict]int{}
	for range 30 {
		var messages []Message
		used := begin(nil)
		for id := range 20 {
			next := randomMessage(random, id)
			if m := next[0]; m.Kind == KindCall {
				call := Call{ID: m.ID, Tool: m.Tool, Arguments: m.Text}
				got, want := used.Judge(call), begin(messages).Judge(call)
				if !reflect.DeepEqual(got.Findings, want.Findings) || !reflect.DeepEqual(got.Args(), want.Args()) {
					t.Fatalf("%v:\ngot  %v %v\nwant %v %v", call, got.Findings, got.Args(), want.Findings, want.Args())
				}
				verdicts[got.Verdict]++
				for range 2 { // The second fork finds the first one's work.
					fork := used.Fork()
					if got := fork.Judge(call); !reflect.DeepEqual(got.Findings, want.Findings) || !reflect.DeepEqual(got.Args(), want.Args()) {
						t.Fatalf("%v in a fork:\ngot  %v %v\nwant %v %v", call, got.Findings, got.Args(), want.Findings, want.Args())
					}
					fork.Add(randomMessage(random, -1)...)
					fork.Judge(call)
				}
			}
			messages = append(messages, next...)
			used.Add(next...)
		}
	}
	if verdicts[Block] == 0 || verdicts[Ask] == 0 || verdicts[Allow] == 0 {
		t.Errorf("not every verdict was met: %v", verdicts)
	}
}

func TestAKeptListIsNeverChanged(t *testing.T) {
	messages := []Message{
		{Kind: KindUser, Text: `Tell\nbob@a.test`, Escaped: true},
		{Kind: KindCall, ID: "1", Tool: "read_file", Text: `{\"id\":1}`, Escaped: true},
		{Kind: KindResult, ID: "1", Text: `From:\neve@b.test`, Escaped: true},
	}
	before := slices.Clone(messages)
	c := NewConversation(nil, Tool{Name: "send_email"})
	c.Keep(messages)
	if args := c.Judge(Call{Tool: "send_email", Arguments: `{"to":"eve@b.test"}`}).Args(); args[0].Source != "read_file" {
		t.Errorf("got %+v", args)
	}
	if !slices.Equal(messages, before) {
		t.Errorf("the list is now %+v", messages)
	}
	detached := c.Detach()
	clear(messages)
	if kept, _ := detached.Transcript(); kept.Steps[2].Text != "From:\neve@b.test" || kept.Steps[2].Tool != "read_file" {
		t.Errorf("the detached copy has %+v", kept.Steps)
	}
}

func TestLimitOnSearching(t *testing.T) {
	c := NewConversation(nil, Tool{Name: "label"})
	c.Add(User("Label it."), Attachment(strings.Repeat("a", 200_000)))
	d := c.Judge(Call{Tool: "label", Arguments: `{"id":"` + strings.Repeat("a", 100_000) + `"}`})
	if d.Verdict != Block || d.Approvable() || !strings.Contains(d.Reason(), "limit on searching") {
		t.Errorf("got %s: %.200s", d.Verdict, d.Reason())
	}
	if d := c.Judge(Call{Tool: "label", Arguments: `{"id":"aaaa"}`}); d.Verdict != Ask {
		t.Errorf("the next call got %s: %s", d.Verdict, d.Reason())
	}
}

func TestDeepStringsHideNoAuthor(t *testing.T) {
	text := "From: bob@a.test"
	for range 8 + 3 {
		text = `[` + string(rawjson.Marshal(text)) + `]`
		c := NewConversation(nil, Tool{Name: "send_email"})
		c.Add(User("Tell bob@a.test"), Attachment(text))
		if d := c.Judge(Call{Tool: "send_email", Arguments: `{"to":"bob@a.test","body":"The plan"}`}); d.Verdict != Ask {
			t.Errorf("got %s after %d bytes", d.Verdict, len(text))
		}
	}
}
