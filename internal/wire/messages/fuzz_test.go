package messages_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/messages"
)

const (
	use    = `{"type":"tool_use","id":"a","name":"f","input":{"x":1}}`
	blocks = `[{"type":"thinking","thinking":"a","signature":"s"},` + use + `,{"type":"text","text":"a"}]`
)

var refusal = wire.Outcome{Changed: true, Notices: map[int]string{0: "Refused."}}

// wantNoCall reads what the client gets with a second parser, and looks wherever an SDK takes blocks from.
func wantNoCall(t *testing.T, text string) {
	var doc any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&doc) != nil {
		t.Fatalf("invalid JSON: %s", text)
	}
	get := func(v any, key string) any { m, _ := v.(map[string]any); return m[key] }
	var found []any
	switch get(doc, "type") {
	case "content_block_start":
		found = []any{get(doc, "content_block")}
	case "message_start":
		found, _ = get(get(doc, "message"), "content").([]any)
	case "message", nil:
		found, _ = get(doc, "content").([]any)
	}
	for _, block := range found {
		if get(block, "type") == "tool_use" {
			t.Fatalf("a call was not held: %s", text)
		}
	}
}

func wantRetry(t *testing.T, x wire.Exchange, turn *wire.Turn) {
	if body := x.Retry(make([]string, len(turn.Calls))).String(); !json.Valid([]byte(body)) {
		t.Fatalf("invalid retry: %s", body)
	}
}

func open() wire.Exchange {
	x, _ := messages.API{}.Open(`{"messages":[]}`, nil)
	return x
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"system":[{"text":"a"}],"tools":[{"name":"f"}],"messages":[{"role":"assistant","content":` + blocks +
		`},{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"image"}]}]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		if x, err := (messages.API{}).Open(body, nil); err == nil && json.Valid([]byte(body)) {
			wantRetry(t, x, &wire.Turn{})
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(`{"type":"message","content":` + blocks + `,"stop_reason":"tool_use","usage":{"input_tokens":1}}`)
	f.Fuzz(func(t *testing.T, body string) {
		x := open()
		turn, err := x.ReadReply(body)
		if err != nil {
			return
		}
		if len(turn.Calls) == 0 {
			wantNoCall(t, body)
		}
		wantNoCall(t, x.Reply(refusal))
		wantRetry(t, x, turn)
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"message_start","message":{"content":` + blocks + `}}
{"type":"content_block_start","index":3,"content_block":` + use + `}
{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{}"}}
{"type":"content_block_stop","index":3,"incomplete":false}
{"type":"content_block_start","index":4,"content_block":{"type":"compaction"}}
{"type":"content_block_delta","index":4,"delta":{"type":"compaction_delta","content":"a"}}
{"type":"content_block_stop","index":4}
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}}
{"type":"message_stop"}`)
	f.Fuzz(func(t *testing.T, events string) {
		x, emit := open(), func(e sse.Event) { wantNoCall(t, e.Data) }
		for data := range strings.SplitSeq(events, "\n") {
			turn, err := x.ReadEvent(sse.Event{Data: data}, emit)
			if turn != nil {
				x.Finish(refusal, emit)
				wantRetry(t, x, turn)
			}
			if turn != nil || err != nil {
				return
			}
		}
	})
}
