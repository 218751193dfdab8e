package wire_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/bedrock"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/gemini"
	"github.com/argfence/argfence/internal/wire/messages"
	"github.com/argfence/argfence/internal/wire/ollama"
	"github.com/argfence/argfence/internal/wire/responses"
)

// A grammar has an API's kinds of element, among them those that do more than add messages. Each @ stands for a word.
type grammar struct {
	api      wire.API
	key      string
	elements []string
}

var grammars = []grammar{
	{chat.API{}, "messages", []string{
		`{"role":"user","name":"@","content":[{"type":"text","text":"@"},{"type":"image_url"},{"type":"text","text":"\u0061@"}]}`,
		`{"role":"assistant","tool_calls":[{"id":"@","function":{"name":"f","arguments":"{\"a\":\"@\"}"}}]}`,
		`{"role":"tool","tool_call_id":"@","content":"@"}`, `null`,
	}},
	{messages.API{}, "messages", []string{
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"@","content":"@"},{"type":"text","text":"@"}]}`,
		`{"role":"assistant","content":[{"type":"tool_use","id":"@","name":"f","input":{"a":["@",1]}}]}`,
		`{"role":"system","content":[{"type":"tool_addition","tool":{"definition":{"name":"@"}}}]}`,
		`{"role":"assistant","content":[{"type":"compaction","tool_changes":[{"tool":{"definition":{"type":"web_fetch_20250910"}}}]}]}`,
	}},
	{responses.API{}, "input", []string{
		`{"role":"user","content":"@"}`,
		`{"type":"function_call","call_id":"@","name":"f","arguments":"{}"}`,
		`{"type":"function_call_output","call_id":"@","output":"@"}`,
		`{"type":"message","id":"msg_0_argfence@","role":"assistant","content":"@"}`,
		`{"type":"additional_tools","tools":[{"type":"function","name":"@"},{"type":"mcp","require_approval":"never"}]}`,
	}},
	{gemini.API{}, "contents", []string{
		`{"role":"user","parts":[{"text":"@"},{"text":"@"}]}`,
		`{"role":"model","parts":[{"functionCall":{"name":"f","args":{"a":"@"}},"thoughtSignature":"@"}]}`,
		`{"parts":{"functionResponse":{"name":"f","response":{"output":"@"}}}}`,
	}},
	{ollama.API{}, "messages", []string{
		`{"role":"user","content":"@","images":["@"]}`,
		`{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":{"a":"@"}}}]}`,
		`{"role":"tool","tool_name":"f","content":"@"}`,
	}},
	{bedrock.API{}, "messages", []string{
		`{"role":"user","content":[{"toolResult":{"toolUseId":"@","content":[{"json":{"a":"@"}}]}},{"text":"@"}]}`,
		`{"role":"assistant","content":[{"toolUse":{"toolUseId":"@","name":"f","input":{}}}]}`,
	}},
}

// grow appends about 20 KB of elements. Their kinds are drawn unevenly, so that some stand only early in a history.
func (g grammar) grow(history []string, random *rand.Rand) []string {
	kinds := g.elements[:1+random.IntN(len(g.elements))]
	for size := 0; size < 20<<10; {
		word := fmt.Sprint(random.Int64N(1000), strings.Repeat(" so", random.IntN(100)))
		element := strings.ReplaceAll(kinds[random.IntN(len(kinds))], "@", word)
		history = append(history, strings.Repeat(" ", random.IntN(2))+element)
		size += len(element)
	}
	return history
}

func (g grammar) body(history []string) string {
	return fmt.Sprintf(`{%q:[%s],"model":"m"}`, g.key, strings.Join(history, ","))
}

// readsTheSame requires that all of an exchange, or its error, is as it would be without the cache.
func (g grammar) readsTheSame(t *testing.T, body string, cache *wire.RunCache) {
	want, wantErr := g.api.Open(body, nil)
	got, gotErr := g.api.Open(body, cache.For(g.api, "ann"))
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Errorf("%s: the error is %v, want %v", g.api.Name(), gotErr, wantErr)
	} else if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: a request of %d bytes is read differently", g.api.Name(), len(body))
	}
}

func TestAKnownHistoryIsReadAsANewOneIs(t *testing.T) {
	var cache wire.RunCache
	var all sync.WaitGroup
	for i, g := range grammars {
		all.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			var history []string
			for range 8 {
				history = g.grow(history, random)
				body := g.body(history)
				g.readsTheSame(t, body, &cache)
				for _, spoiler := range []string{"x", `"`, "],", ""} {
					at := random.IntN(len(body))
					g.readsTheSame(t, body[:at]+spoiler+body[at+1:], &cache)
				}
				g.readsTheSame(t, g.body(history[:random.IntN(len(history))]), &cache)
				for _, other := range grammars { // The same text means something else to another API.
					other.readsTheSame(t, other.body(history), &cache)
				}
			}
		})
	}
	all.Wait()
}

func FuzzKnownHistory(f *testing.F) {
	f.Add(uint8(0), uint16(17000), uint8(1), `"`)
	f.Add(uint8(2), uint16(16500), uint8(0), `},{"type":"additional_tools"`)
	var cache wire.RunCache
	var bodies []string
	for _, g := range grammars {
		random := rand.New(rand.NewPCG(2, 3))
		bodies = append(bodies, g.body(g.grow(g.grow(g.grow(nil, random), random), random)))
		for range 2 {
			_, _ = g.api.Open(bodies[len(bodies)-1], cache.For(g.api, "ann"))
		}
	}
	f.Fuzz(func(t *testing.T, api uint8, at uint16, removed uint8, added string) {
		i := int(api) % len(grammars)
		start := int(at) % len(bodies[i])
		end := min(start+int(removed), len(bodies[i]))
		grammars[i].readsTheSame(t, bodies[i][:start]+added+bodies[i][end:], &cache)
	})
}

// A tally reads lists of strings, and counts the elements that it was asked to read.
type tally struct {
	cache wire.RunCache
	reads int
}

func (c *tally) read(caller, list string) (request wire.Request, err error) {
	c.reads = 0
	request = wire.NewRequest(list)
	r := request.Reader()
	request.ReadHistory(r, c.cache.For(chat.API{}, caller), func(h *wire.History, r *rawjson.Reader) {
		c.reads++
		h.Add(core.User(r.Value().Body()))
	})
	return request, r.End()
}

// knows reports whether most of a list was not read.
func (c *tally) knows(caller, list string) bool {
	request, _ := c.read(caller, list)
	return c.reads < len(request.Messages)/2
}

func (c *tally) learn(caller, list string) {
	for range 2 {
		c.knows(caller, list)
	}
}

// listOf returns a list of n different strings of about 1 KB.
func listOf(word string, n int) string {
	var elements []string
	for i := range n {
		elements = append(elements, fmt.Sprint(word, i, strings.Repeat(" ", 1000)))
	}
	return string(rawjson.Marshal(elements))
}

func TestOnlyItsCallerFindsAHistory(t *testing.T) {
	var c tally
	c.learn("ann", listOf("a", 200))
	if !c.knows("ann", listOf("a", 210)) {
		t.Errorf("the next turn took %d reads", c.reads)
	}
	if c.knows("bob", listOf("a", 210)) {
		t.Error("another caller found the history")
	}
}

func TestAChangedRunIsReadAgain(t *testing.T) {
	var c tally
	// The first run ends with a long element, whose end is past the bytes by which the run is found.
	list := func(end string) string {
		return `["` + strings.Repeat("a", 40<<10) + end + `",` + listOf("a", 100)[1:]
	}
	c.learn("ann", list("old"))
	request, _ := c.read("ann", list("new"))
	if !strings.HasSuffix(request.Messages[1].Text, "new") {
		t.Error("the earlier text was used")
	}
}

func TestChangingARequestChangesNoOther(t *testing.T) {
	var c tally
	for range 4 {
		request, _ := c.read("ann", listOf("a", 100))
		if request.Messages[1].ID != "" {
			t.Fatal("an earlier request's change was kept")
		}
		request.Messages[1].ID = "tied"
	}
}

func TestKnownElementsCountTowardsTheLimit(t *testing.T) {
	var c tally
	nested := "[" + strings.Repeat("0,", 9999) + "0],"
	c.learn("ann", "["+strings.Repeat(nested, 3)+"0]")
	_, err := c.read("ann", "["+strings.Repeat(nested, wire.MaxElements/10000+1)+"0]")
	if !strings.Contains(fmt.Sprint(err), "more than the limit") || c.reads > 3 {
		t.Errorf("after %d reads, the error is %v", c.reads, err)
	}
}

func TestAFullCacheKeepsWhatIsInUseAndForgetsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c tally
		used, late := listOf("used", 200), listOf("late", 200)
		c.learn("ann", used)
		c.learn("bob", listOf("filler", 10_000))
		c.learn("cy", late)
		if c.knows("cy", late) {
			t.Error("the cache has no bound")
		}
		for range 11 {
			time.Sleep(time.Minute)
			if !c.knows("ann", used) {
				t.Fatal("a history in use was dropped")
			}
		}
		c.learn("cy", late)
		if !c.knows("cy", late) {
			t.Error("an unused history still takes up the cache")
		}
		time.Sleep(11 * time.Minute)
		if c.knows("ann", used) {
			t.Error("a history is kept for over ten minutes after its last use")
		}
	})
}
