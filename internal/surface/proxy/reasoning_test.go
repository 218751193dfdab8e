package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// The musing ends in an address, so the filter holds its end.
const (
	musing      = "I will show " + leakImage + " and " + namedImage
	inertMusing = "I will show ![chart](https[:]//leak[.]example/p.png?d=secret) and " + namedImage
)

// gathered joins the strings that an answer has under a key, at any depth, in the events whose text holds mark.
func gathered(raw, mark, key string) (text string) {
	var visit func(v rawjson.Value)
	visit = func(v rawjson.Value) {
		for element := range v.Elements() {
			visit(element)
		}
		for name, member := range v.Members() {
			if name.Text() == key && member.IsString() {
				text += member.Text()
			}
			visit(member)
		}
	}
	for line := range strings.Lines(raw) {
		if doc, err := rawjson.Parse(strings.TrimPrefix(line, "data: ")); err == nil && strings.Contains(line, mark) {
			visit(doc)
		}
	}
	return text
}

func TestChatReasoningIsInertUnlessSigned(t *testing.T) {
	for _, c := range []struct{ delta, key, want string }{
		{`{"reasoning_content":$}`, "reasoning_content", inertMusing},
		{`{"reasoning":$}`, "reasoning", inertMusing},
		{`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":$}]}`, "text", inertMusing},
		{`{"reasoning_details":[{"type":"reasoning.summary","summary":$}]}`, "summary", inertMusing},
		{`{"content":[{"type":"thinking","thinking":[{"type":"text","text":$}]}]}`, "text", inertMusing},
		{`{"reasoning_details":[{"type":"reasoning.text","format":"anthropic-claude-v1","text":$}]}`, "text", musing},
	} {
		bothModes(t, func(t *testing.T, stream bool) {
			in := func(text string) rawjson.Value { return rawjson.Value(strings.Replace(c.delta, "$", js(text), 1)) }
			reply := js(object{"choices": []object{{"message": in(musing)}}})
			if stream {
				reply = ""
				for piece := range strings.SplitSeq(musing, "") {
					reply += delta(in(piece))
				}
				reply += delta(object{"content": "Done."}) + end
			}
			got := func(tainted bool) string {
				resp := newRig(t, fixed(reply)).open(http.MethodPost, route, proseAPIs["chat"].request(stream, tainted, false))
				defer resp.Body.Close()
				before, _, _ := strings.Cut(readAll(t, resp), "Done.")
				return gathered(before, "", c.key)
			}
			equal(t, c.delta, got(true), c.want)
			equal(t, "untainted", got(false), musing)
		})
	}
}

func TestThinkingIsInertUnlessSigned(t *testing.T) {
	for signature, want := range map[string]string{"": inertMusing, "c2ln": musing} {
		bothModes(t, func(t *testing.T, stream bool) {
			reply := msgReply(false, js(object{"type": "thinking", "thinking": musing, "signature": signature}))
			if stream {
				var deltas []string
				for piece := range strings.SplitSeq(musing, "") {
					deltas = append(deltas, js(object{"type": "thinking_delta", "thinking": piece}))
				}
				deltas = append(deltas, js(object{"type": "signature_delta", "signature": signature}))
				reply = msgStream(msgBlock(0, `{"type":"thinking","thinking":""}`, deltas...))
			}
			a := newRig(t, fixed(reply)).message(proseAPIs["messages"].request(stream, true, false))
			equal(t, "thinking", gathered(a.raw, "", "thinking"), want)
			equal(t, "signature", gathered(a.raw, "", "signature"), signature)
		})
	}
}

func TestReasoningSummariesAreInert(t *testing.T) {
	part := object{"type": "summary_text", "text": musing}
	item := object{"type": "reasoning", "id": "rs_1", "encrypted_content": "a//b.c", "summary": []object{part}}
	bothModes(t, func(t *testing.T, stream bool) {
		reply := responseOf(false, item)
		if stream {
			event := func(kind, name string, value any) string {
				return responseEvent(kind, "output_index", 0, "summary_index", 0, name, value)
			}
			reply = responseCreated + event("output_item.added", "item", object{"type": "reasoning", "id": "rs_1", "summary": []object{}})
			for piece := range strings.SplitSeq(musing, "") {
				reply += event("reasoning_summary_text.delta", "delta", piece)
			}
			reply += event("reasoning_summary_text.done", "text", musing) + event("reasoning_summary_part.done", "part", part) +
				event("output_item.done", "item", item) + responseEnd("completed", item)
		}
		resp := newRig(t, fixed(reply)).open(http.MethodPost, "/v1/responses", proseAPIs["responses"].request(stream, true, false))
		defer resp.Body.Close()
		raw := readAll(t, resp)
		holds(t, raw, "leak.example", false)
		holds(t, raw, "a//b.c", true)
		equal(t, "the final text", gathered(raw, `"completed"`, "text"), inertMusing)
		if stream {
			equal(t, "the deltas", gathered(raw, "text.delta", "delta"), inertMusing)
		}
	})
}
