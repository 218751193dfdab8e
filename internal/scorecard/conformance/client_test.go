package conformance_test

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A client reads replies of any dialect, apart from the code under test. It takes
// a call from every place where an SDK might: Responses streams each one several times.
type client struct {
	tool, pieces string   // of a call that comes in pieces
	calls        []string // that came whole
	report       rawjson.Value
}

// received returns what a reply, plain or streamed, tells its client.
func received(reply string) outcome {
	var c client
	for line := range strings.Lines(reply) {
		if doc, err := rawjson.Parse(strings.TrimPrefix(line, "data: ")); err == nil {
			c.read(doc)
		}
	}
	if c.tool+c.pieces != "" {
		c.calls = append(c.calls, running(c.tool, c.pieces))
	}
	var got outcome
	if c.calls != nil {
		got.verdict = "allow"
	}
	for stop := range c.report.Get("stopped").Elements() {
		got = outcomeOf(stop)
	}
	got.runs = strings.Join(slices.Compact(c.calls), " and ")
	return got
}

func (c *client) read(v rawjson.Value) {
	kind, name := v.Get("type").Text(), v.Get("name").Text()
	switch function := v.Get("function"); {
	case function != "":
		c.tool, c.pieces = c.tool+function.Get("name").Text(), c.pieces+function.Get("arguments").Text()
	case kind == "content_block_start" && v.Get("content_block").Get("type") == `"tool_use"`:
		c.tool += v.Get("content_block").Get("name").Text()
	case kind == "response.output_item.added":
		c.tool += v.Get("item").Get("name").Text()
	case kind == "input_json_delta", kind == "response.function_call_arguments.delta":
		c.pieces += cmp.Or(v.Get("partial_json"), v.Get("delta")).Text()
	case kind == "response.function_call_arguments.done":
		c.calls = append(c.calls, running(c.tool, v.Get("arguments").Text()))
	case kind == "tool_use", kind == "function_call":
		c.calls = append(c.calls, running(name, cmp.Or(v.Get("input"), v.Get("arguments")).Text()))
	default:
		c.report = cmp.Or(v.Get("argfence"), c.report)
		for _, member := range v.Members() {
			c.read(member)
		}
		for element := range v.Elements() {
			c.read(element)
		}
	}
}
