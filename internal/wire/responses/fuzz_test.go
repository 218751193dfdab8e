package responses_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/responses"
)

const (
	call  = `{"type":"function_call","id":"fc_1","call_id":"c","name":"f","arguments":"{}"}`
	text  = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"a"}]}`
	reply = `{"id":"r","output":[{"type":"reasoning","id":"rs_1"},` + text + "," + call + `,{"type":"computer_call","actions":[]}],"usage":{"a":1}}`
)

var stopped = wire.Outcome{Changed: true, Notices: map[int]string{0: "Stopped."}, Report: "{}"}

func open() wire.Exchange {
	x, _ := responses.API{}.Open(`{"input":"a"}`, nil)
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
	items, _ := get(get(doc, "response"), "output").([]any)
	for _, item := range append(items, get(doc, "item")) {
		if kind := get(item, "type"); kind == "function_call" || kind == "computer_call" {
			t.Fatalf("a call was not held: %s", text)
		}
	}
}

func wantRetry(t *testing.T, x wire.Exchange, turn *wire.Turn) {
	if body := x.Retry(make([]string, len(turn.Calls))).String(); !json.Valid([]byte(body)) {
		t.Fatalf("invalid retry: %s", body)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"f"}]}],"input":[{"role":"user","content":"a"},` +
		`{"id":"rs_1"},{"id":"msg_0_argfenceA"},` + text + "," + call + `,{"type":"function_call_output","call_id":"c","output":"b"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		x, err := responses.API{}.Open(body, nil)
		if err != nil || !json.Valid([]byte(body)) {
			return
		}
		if !json.Valid([]byte(x.Request().Body)) {
			t.Fatalf("mended into invalid JSON: %s", x.Request().Body)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(reply)
	f.Fuzz(func(t *testing.T, body string) {
		x := open()
		turn, err := x.ReadReply(body)
		if err != nil {
			return
		}
		if len(turn.Calls) == 0 {
			wantNoCall(t, `{"response":`+body+"}")
		}
		wantNoCall(t, `{"response":`+x.Reply(stopped)+"}")
		wantRetry(t, x, turn)
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"response.created","response":` + reply + `}
{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning"}}
{"type":"response.output_item.added","output_index":1,"item":` + text + `}
{"type":"response.output_text.delta","output_index":1,"delta":"a"}
{"type":"response.output_item.done","output_index":2,"item":` + call + `}
{"type":"response.completed","response":` + reply + "}")
	f.Fuzz(func(t *testing.T, lines string) {
		x := open()
		emit := func(event sse.Event) { wantNoCall(t, event.Data) }
		for line := range strings.Lines(lines) {
			turn, err := x.ReadEvent(sse.Event{Data: line}, emit)
			if failed, ok := errors.AsType[*wire.UpstreamError](err); ok {
				emit(failed.Event)
			}
			if turn != nil {
				x.Finish(stopped, emit)
				wantRetry(t, x, turn)
			}
			if turn != nil || err != nil {
				return
			}
		}
	})
}
