package chat_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
)

const calls = `{"role":"assistant","content":"a","function_call":{"name":"f"},"tool_calls":[{"index":0,"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]}`

func open() wire.Exchange {
	x, _ := chat.API{}.Open(`{"messages":[]}`, nil)
	return x
}

// wantNoCall reads what the client gets with a second parser.
func wantNoCall(t *testing.T, text string) {
	var doc any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&doc) != nil {
		t.Fatalf("invalid JSON: %s", text)
	}
	get := func(v any, key string) any { m, _ := v.(map[string]any); return m[key] }
	list := func(v any) []any { l, _ := v.([]any); return l }
	for _, choice := range list(get(doc, "choices")) {
		for _, m := range []any{get(choice, "message"), get(choice, "delta")} {
			for _, c := range append(list(get(m, "tool_calls")), get(m, "function_call")) {
				if fields, _ := c.(map[string]any); len(fields) > 0 {
					t.Fatalf("a call was not held: %s", text)
				}
			}
		}
	}
}

func wantRetry(t *testing.T, x wire.Exchange, turn *wire.Turn) {
	if len(turn.Calls) > 0 && !turn.Final {
		if body := x.Retry(make([]string, len(turn.Calls))).String(); !json.Valid([]byte(body)) {
			t.Fatalf("invalid retry: %s", body)
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"tools":[{"function":{"name":"f"}}],"messages":[{"role":"user","content":[{"type":"text","text":"a"}]},` + calls + `]}`)
	f.Fuzz(func(t *testing.T, body string) {
		x, err := chat.API{}.Open(body, nil)
		var doc map[string]json.RawMessage
		var messages []json.RawMessage
		if err != nil || json.Unmarshal([]byte(body), &doc) != nil {
			return
		}
		if err := json.Unmarshal(doc["messages"], &messages); err != nil || len(x.Request().Messages) < len(messages) {
			t.Fatalf("read %d of %d messages: %v", len(x.Request().Messages), len(messages), err)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"message":` + calls + `,"finish_reason":"tool_calls"}],"usage":{"a":1}}`)
	f.Fuzz(func(t *testing.T, body string) {
		x := open()
		turn, err := x.ReadReply(body)
		if err != nil {
			return
		}
		if len(turn.Calls) == 0 {
			wantNoCall(t, body)
		}
		wantNoCall(t, x.Reply(wire.Outcome{Changed: true, Notices: map[int]string{0: "Stopped."}}))
		wantRetry(t, x, turn)
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":` + calls + "}]}\n" + `{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"a":1}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		x := open()
		emit := func(event sse.Event) {
			if event.Data != "[DONE]" {
				wantNoCall(t, event.Data)
			}
		}
		for line := range strings.Lines(lines + "\n[DONE]") {
			turn, err := x.ReadEvent(sse.Event{Data: line}, emit)
			if turn != nil {
				x.Finish(wire.Outcome{Changed: true, Notices: map[int]string{0: "Stopped."}}, emit)
				wantRetry(t, x, turn)
			}
			if turn != nil || err != nil {
				return
			}
		}
	})
}
