package gemini_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/gemini"
)

const (
	request = `{"contents":{"parts":{"text":"Hi."}}}`
	reply   = `{"candidates":[{"content":{"parts":[{"text":"a","thought":true},{"function_call":{"name":"f","args":{"a":1}},"thoughtSignature":"c2ln"},{"text":"b"}]},"finishReason":"STOP"}]}`
	pieces  = `{"candidates":[{"content":{"parts":[{"text":"a"},{"functionCall":{"name":"f","willContinue":true}}]}}]}
{"candidates":[{"content":{"parts":[{"functionCall":{"partialArgs":[{"jsonPath":"$.a[0].b","stringValue":"x"},{"jsonPath":"$['c d']","numberValue":2}],"willContinue":true}}]}}]}
{"candidates":[{"content":{"parts":[{"functionCall":{"partialArgs":[{"jsonPath":"$.a[0].b","stringValue":"y"},{"jsonPath":"$.a[1]","nullValue":null}]}}]},"finishReason":"STOP"}]}`
)

// callsIn counts the calls that a lenient client would find in a chunk.
func callsIn(t *testing.T, chunk string) (count int) {
	if !json.Valid([]byte(chunk)) {
		t.Fatalf("invalid JSON: %s", chunk)
	}
	var doc struct {
		Candidates []struct {
			Content struct{ Parts []map[string]json.RawMessage }
		}
	}
	_ = json.Unmarshal([]byte(chunk), &doc) // It reads what it can.
	for _, candidate := range doc.Candidates {
		for _, part := range candidate.Content.Parts {
			for key, value := range part {
				if strings.EqualFold(strings.ReplaceAll(key, "_", ""), "functionCall") && string(value) != "null" {
					count++
				}
			}
		}
	}
	return count
}

func open(t *testing.T, delivery gemini.Delivery) wire.Exchange {
	x, err := gemini.API{Delivery: delivery}.Open(request, nil)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func readStream(x wire.Exchange, lines string, emit wire.Emit) (*wire.Turn, error) {
	for line := range strings.SplitSeq(lines, "\n") {
		if _, err := x.ReadEvent(sse.Event{Data: line}, emit); err != nil {
			return nil, err
		}
	}
	return x.EndOfStream()
}

func FuzzRequest(f *testing.F) {
	f.Add(request)
	f.Add(`{"system_instruction":{"parts":[{"text":"s"}]},"tools":[{"googleSearch":{},"functionDeclarations":[{"name":"f","parameters":{"type":"OBJECT",
		"any_of":[{"type":"ARRAY","nullable":true,"maxItems":"3"}]}}]}],"contents":[{"role":"model","parts":[{"functionCall":{"name":"f"}},{"functionCall":{"name":"f"}}]},
		{"parts":[{"functionResponse":{"name":"f","response":{"result":1}}}]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		x, err := gemini.API{}.Open(body, nil)
		if err != nil || !json.Valid([]byte(body)) {
			return
		}
		if _, err := (gemini.API{}).Open(x.RetryInProse("a", "b").String(), nil); err != nil {
			t.Fatalf("the retry cannot be read: %v", err)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(reply)
	f.Fuzz(func(t *testing.T, body string) {
		x := open(t, gemini.Whole)
		turn, err := x.ReadReply(body)
		if err != nil {
			return
		}
		if !turn.Edited && callsIn(t, body) > len(turn.Calls) {
			t.Fatal("the reply has a call that was not judged")
		}
		if refused := x.Reply(wire.Outcome{Changed: true}); callsIn(t, refused) > 0 {
			t.Fatalf("a refused call is in %s", refused)
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(reply)
	f.Add(pieces)
	f.Fuzz(func(t *testing.T, lines string) {
		emit := func(e sse.Event) {
			if callsIn(t, e.Data) > 0 {
				t.Fatalf("an unjudged call is in %s", e.Data)
			}
		}
		x := open(t, gemini.Events)
		if _, err := readStream(x, lines, emit); err == nil {
			x.Finish(wire.Outcome{Changed: true}, emit)
		}
	})
}

func TestPiecesMakeOneCall(t *testing.T) {
	turn, err := readStream(open(t, gemini.Events), pieces, func(sse.Event) {})
	if err != nil || len(turn.Calls) != 1 || turn.Calls[0].Arguments != `{"a":[{"b":"xy"},null],"c d":2}` {
		t.Fatalf("got %+v, %v", turn, err)
	}
}

func TestSchemasBecomeJSONSchema(t *testing.T) {
	const given = `{"type":"OBJECT","properties":{"type":{"any_of":[{"type":"STRING","nullable":true,"enum":["STRING"]}]},"ref":{"max_items":"3"}}}`
	const want = `{"type":"object","properties":{"type":{"anyOf":[{"type":["string","null"],"nullable":true,"enum":["STRING"]}]},"ref":{"maxItems":3}}}`
	x, err := gemini.API{}.Open(string(rawjson.Value(request).Set("tools", `[{"functionDeclarations":[{"name":"f","parameters":`+given+`}]}]`)), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := x.Request().Tools[0].Schema; got != want {
		t.Errorf("got %s", got)
	}
}
