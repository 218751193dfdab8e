package bedrock_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/bedrock"
)

const blocks = `[{"reasoningContent":{"reasoningText":{"text":"a","signature":"s"}}},{"toolUse":{"toolUseId":"a","name":"f","input":{"x":1}}},{"text":"a"}]`

var refusal = wire.Outcome{Changed: true, Notices: map[int]string{0: "Refused."}}

// wantNoCall reads what the client gets with a second parser, and looks wherever an SDK takes calls from.
func wantNoCall(t *testing.T, text string) {
	var doc any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&doc) != nil {
		t.Fatalf("invalid JSON: %s", text)
	}
	get := func(v any, key string) any { m, _ := v.(map[string]any); return m[key] }
	found, _ := get(get(get(doc, "output"), "message"), "content").([]any)
	if get(doc, "output") == nil && get(doc, "contentBlockIndex") != nil {
		found = append(found, get(doc, "start"), get(doc, "delta"))
	}
	for _, block := range found {
		if get(block, "toolUse") != nil {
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
	x, _ := bedrock.API{}.Open(`{"messages":[],"toolConfig":{"tools":[{"toolSpec":{"name":"f"}}]}}`, nil)
	return x
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"promptVariables":{"a":{"text":"b"}},"additionalModelRequestFields":{"tools":[{"type":"bash","name":"a"}]}}`)
	f.Add(`{"system":[{"text":"a"}],"messages":[{"role":"user","content":[{"toolResult":{"toolUseId":"a","content":[{"json":{}},{"image":{"source":{}}}]}}]},` +
		`{"role":"assistant","content":` + blocks + `}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		bedrock.Recognises(body)
		if x, err := (bedrock.API{}).Open(body, nil); err == nil && json.Valid([]byte(body)) {
			wantRetry(t, x, &wire.Turn{})
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(`{"output":{"message":{"content":` + blocks + `}},"stopReason":"tool_use","usage":{"inputTokens":1}}`)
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
	f.Add(`messageStart {"role":"assistant"}
contentBlockDelta {"contentBlockIndex":0,"delta":{"reasoningContent":{"text":"a","signature":"s"}}}
contentBlockDelta {"contentBlockIndex":1,"delta":{"text":"a"}}
contentBlockDelta {"contentBlockIndex":1,"delta":{"citation":{"title":"a"}}}
contentBlockStart {"contentBlockIndex":2,"start":{"toolUse":{"toolUseId":"a","name":"f","type":"server_tool_use"}}}
contentBlockDelta {"contentBlockIndex":2,"delta":{"toolUse":{"input":"{}"}}}
contentBlockStop {"contentBlockIndex":2}
contentBlockStart {"contentBlockIndex":3,"start":{"toolResult":{"toolUseId":"a"}}}
contentBlockDelta {"contentBlockIndex":3,"delta":{"toolResult":[{"text":"a"}]}}
messageStop {"stopReason":"tool_use"}
metadata {"usage":{"outputTokens":1}}`)
	f.Fuzz(func(t *testing.T, events string) {
		x := open()
		emit := func(e sse.Event) {
			if e.Name != "metadata" { // SDKs read no block in it.
				wantNoCall(t, e.Data)
			}
		}
		for line := range strings.SplitSeq(events, "\n") {
			name, data, _ := strings.Cut(line, " ")
			turn, err := x.ReadEvent(sse.Event{Name: name, Data: data}, emit)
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

func FuzzFrames(f *testing.F) {
	const limit = 256
	framing := bedrock.API{}.Framing()
	f.Add(string(framing.Append(sse.Event{Name: "metadata", Data: "{}"}, nil)))
	f.Fuzz(func(t *testing.T, frames string) {
		for event, err := range framing.Read(strings.NewReader(frames), limit) {
			if err == nil && len(event.Data) > 6*limit { // An error's message is escaped.
				t.Fatalf("an event of %d bytes passed the limit", len(event.Data))
			}
		}
	})
}

func TestCutFramesAreErrors(t *testing.T) {
	framing, random := bedrock.API{}.Framing(), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		sent := sse.Event{Name: "contentBlockDelta", Data: strings.Repeat("a", random.IntN(5000))}
		frame := string(framing.Append(sent, nil))
		var failed []bool
		for got, err := range framing.Read(strings.NewReader(frame+frame[:1+random.IntN(len(frame)-1)]), 1<<20) {
			failed = append(failed, err != nil || got != sent)
		}
		if len(failed) != 2 || failed[0] || !failed[1] {
			t.Fatalf("want the event and then an error, got the failures %v", failed)
		}
	}
}

func TestClaimedLengthIsLimited(t *testing.T) {
	for _, lengths := range []string{"\xff\xff\xff\xff\x00\x00\x00\x00", "\x00\x08\x00\x00\x00\x07\x00\x00"} {
		var last error
		for _, err := range (bedrock.API{}).Framing().Read(strings.NewReader(lengths), 1<<20) {
			last = err
		}
		if last == nil || !strings.Contains(last.Error(), "limit") {
			t.Errorf("%q: got %v", lengths, last)
		}
	}
}

func TestRecognises(t *testing.T) {
	for body, want := range map[string]bool{
		`{"messages":[{"role":"assistant","content":` + blocks + `}]}`:                  true,
		`{"modelId":"m","messages":[{"role":"user","content":[{"text":"a"}]}]}`:         true,
		`{"toolConfig":{},"model":"m","messages":[]}`:                                   false,
		`{"toolConfig":{},"messages":[{"role":"assistant","tool_calls":[{}]}]}`:         false,
		`{"toolConfig":{},"messages":[{"content":[{"toolUse":{},"type":"tool_use"}]}]}`: false,
		`{"toolConfig":{},"input":[]}`:                                                  false,
		`{"messages":[{"role":"user","content":"a"}]}`:                                  false,
	} {
		if _, got := bedrock.Recognises(body); got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
