package ollama_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/ollama"
)

const calling = `{"role":"assistant","content":"a","thinking":"b","tool_calls":[{"id":"c","function":{"index":0,"name":"f","arguments":{"k":1}}}]}`

// A message is read as Ollama's server and its Go client read it.
type message struct {
	Role      string
	ToolCalls []json.RawMessage `json:"tool_calls"`
}

var stopped = wire.Outcome{Changed: true, Notices: map[int]string{0: "Stopped."}}

func open() wire.Exchange {
	x, _ := ollama.API{}.Open(`{"model":"m"}`, nil)
	return x
}

// wantNoCall reads what the client gets with a second parser.
func wantNoCall(t *testing.T, text string) {
	if !json.Valid([]byte(text)) {
		t.Fatalf("invalid JSON: %s", text)
	}
	var doc struct{ Message message }
	_ = json.Unmarshal([]byte(text), &doc) // Members of the right type are read even if others are not.
	if len(doc.Message.ToolCalls) > 0 {
		t.Fatalf("a call was not held: %s", text)
	}
}

func wantRetry(t *testing.T, x wire.Exchange, turn *wire.Turn) {
	if body := x.Retry(make([]string, len(turn.Calls))).String(); !json.Valid([]byte(body)) {
		t.Fatalf("invalid retry: %s", body)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"tools":[{"function":{"name":"f"}}],"options":{"stop":["a"]},"messages":[{"role":"User","content":"a","images":["AA"]},` +
		calling + "," + calling + `,{"role":"tool","tool_name":"f"},{"role":"tool","tool_call_id":"c"},{"role":"tool"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		ollama.Recognises(body)
		x, err := ollama.API{}.Open(body, nil)
		var doc struct {
			Stream   *bool
			Messages []message
		}
		if err != nil || json.Unmarshal([]byte(body), &doc) != nil {
			return
		}
		surplus := map[core.Kind]int{}
		for _, m := range x.Request().Messages {
			surplus[m.Kind]++
		}
		for _, m := range doc.Messages {
			surplus[core.KindCall] -= len(m.ToolCalls)
			if strings.ToLower(m.Role) == "user" { //nolint:staticcheck // the server lowers the case, which is not folding
				surplus[core.KindUser]--
			}
		}
		if surplus[core.KindCall] != 0 || surplus[core.KindUser] != 0 || x.Request().Stream != (doc.Stream == nil || *doc.Stream) {
			t.Fatalf("the server reads %+v, and argfence %+v", doc, x.Request())
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(`{"message":` + calling + `,"done":true,"done_reason":"stop","eval_count":1}`)
	f.Fuzz(func(t *testing.T, body string) {
		x := open()
		turn, err := x.ReadReply(body)
		if err != nil {
			return
		}
		if len(turn.Calls) == 0 {
			wantNoCall(t, body)
		}
		wantNoCall(t, x.Reply(stopped))
		wantRetry(t, x, turn)
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"message":` + calling + "}\n" + "{\"message\":\r{\"content\":\"\u0085\u2028\"}}\r\n\n" + `{"message":` + calling + `,"done":true,"eval_count":1}`)
	f.Fuzz(func(t *testing.T, stream string) {
		x, framing := open(), ollama.API{}.Framing()
		emit := func(event sse.Event) {
			line := strings.TrimSuffix(string(framing.Append(event, nil)), "\n")
			if strings.ContainsAny(line, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029") {
				t.Fatalf("Python would cut this line: %q", line)
			}
			wantNoCall(t, line)
		}
		for event, err := range framing.Read(strings.NewReader(stream), 1<<16) {
			if err != nil {
				return
			}
			turn, err := x.ReadEvent(event, emit)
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
