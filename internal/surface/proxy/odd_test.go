package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// shuffled merges lists at random. Each keeps its order, and they begin in theirs.
func shuffled(random *rand.Rand, lists ...[]string) (all []string) {
	for begun := 0; slices.ContainsFunc(lists, func(l []string) bool { return len(l) > 0 }); {
		i := random.IntN(min(begun+1, len(lists)))
		begun = max(begun, i+1)
		if len(lists[i]) > 0 {
			all = append(all, lists[i][0])
			lists[i] = lists[i][1:]
		}
	}
	return all
}

func dataOf(stream string) (events []rawjson.Value) {
	for line := range strings.Lines(stream) {
		if data, ok := strings.CutPrefix(line, "data: {"); ok {
			events = append(events, rawjson.Value("{"+strings.TrimSpace(data)))
		}
	}
	return events
}

func TestPlaceholdersAreNoCalls(t *testing.T) {
	blank := object{"name": "", "arguments": ""}
	for _, placeholder := range []object{
		{"function_call": blank}, {"function_call": object{"name": nil}}, calling(call("", "", "")), calling(call("a", "", "{}")), calling(object{"index": 0}),
	} {
		bothModes(t, func(t *testing.T, stream bool) {
			placeholder["content"] = "Hello."
			g := newRig(t, replies(stream, placeholder))
			a := g.post(request(stream))
			a.wantCalls(t)
			equal(t, "answer", a.text+a.finish, "Hello.stop")
			equal(t, "tries", len(g.asked()), 1)
		})
	}
	body := ""
	for _, letter := range leakImage {
		body += delta(object{"reasoning": string(letter), "function_call": blank})
	}
	reasoning := ""
	for _, chunk := range dataOf(newRig(t, fixed(body+end)).post(request(true)).raw) {
		for choice := range chunk.Get("choices").Elements() {
			reasoning += choice.Get("delta").Get("reasoning").Text()
		}
	}
	holds(t, reasoning, leakImage, false)
}

func TestCallsWithNoIndexAreToldApartByID(t *testing.T) {
	body := ""
	for _, id := range []string{"a", "b"} {
		body += piece(object{"id": id}) + piece(object{"function": object{"name": "send_email"}}) + piece(object{"function": object{"arguments": good}})
	}
	newRig(t, fixed(body+end)).post(request(true)).wantCalls(t, good, good)
}

func TestUsageComesLastAndSummed(t *testing.T) {
	counted := func(choices string, tokens int) string {
		return fmt.Sprintf(`data: {"id":"r","choices":[%s],"usage":{"total_tokens":%d}}`+"\n\n", choices, tokens)
	}
	const empty, finish = `{"index":0,"delta":{}}`, `{"index":0,"delta":{},"finish_reason":"tool_calls"}`
	finished := strings.TrimSuffix(end, done)
	for _, tail := range []string{
		finished + counted(empty, 5), finished + counted("", 5), counted(finish, 5), counted(empty, 5) + finished,
		counted(`{"index":0,"delta":{"content":"a"}}`, 2) + counted(finish, 4) + counted("", 5),
	} {
		for _, asks := range []string{"true", "false"} {
			try := func(arguments string) string { return piece(call("a", "send_email", arguments)) + tail + done }
			a := newRig(t, inTurn(try(bad), try(good))).post(strings.Replace(request(true), `"include_usage":true`, `"include_usage":`+asks, 1))
			a.wantCalls(t, good)
			events := dataOf(a.raw)
			equal(t, "all usage", a.tokens, 10)
			equal(t, "the last chunk's usage", events[len(events)-1].Get("usage"), `{"total_tokens":10}`)
		}
	}
}

func TestMessagesBlocksMayInterleave(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func(s string) string { return js(object{"type": "text_delta", "text": s}) }
	var bodies []string
	for i := range 60 {
		var lists [][]string
		for _, block := range []string{
			msgBlock(0, `{"type":"thinking","thinking":""}`, `{"type":"thinking_delta","thinking":"Hm."}`, `{"type":"signature_delta","signature":""}`),
			msgBlock(1, msgText(""), text("One "), text("two. ")), msgBlock(2, msgText(""), text("Three "), text(leakImage[:12]), text(leakImage[12:])),
			msgBlock(3, msgUse("a", "send_email", "{}"), msgInput(bad[:9]), msgInput(bad[9:])),
			msgBlock(4, msgUse("b", "send_email", "{}"), msgInput(good[:9]), msgInput(good[9:])),
		} {
			events := strings.Split(block, "\n")
			if i%5 == 0 { // The blocks are never stopped.
				events = events[:len(events)-1]
			}
			lists = append(lists, events)
		}
		bodies = append(bodies, msgStream(shuffled(random, lists...)...))
	}
	g := newRig(t, inTurn(bodies...))
	for range bodies {
		a := g.message(msgRequest(true))
		a.wantCalls(t, good)
		equal(t, "blocks", a.kinds, "thinking text text text tool_use")
		equal(t, "thinking and text", a.blocks[0].text("thinking")+a.blocks[1].text("text"), "Hm.One two. ")
		holds(t, a.text, "Three ", true)
		holds(t, a.text, leakImage, false)
	}
}

func TestMessagesBlocksThatParseTwoWaysFail(t *testing.T) {
	start := func(index int) string {
		return strings.Split(msgBlock(index, msgUse("a", "send_email", "{}")), "\n")[0]
	}
	unplaced := `{"type":"content_block_delta","delta":` + msgInput(good) + "}"
	newRig(t, fixed(msgStream(start(0), unplaced))).message(msgRequest(true)).wantCalls(t, good)
	late := `{"type":"content_block_delta","index":0,"delta":` + msgInput(bad) + "}"
	for _, events := range [][]string{
		{start(0), start(1), unplaced}, {start(0), start(0)}, {start(1), start(0)}, {msgBlock(0, msgUse("a", "send_email", good)), late},
	} {
		newRig(t, fixed(msgStream(events...))).message(msgRequest(true)).wantError(t, "argfence_bad_reply")
	}
}

func TestResponsesItemsMayInterleaveWithNoIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	message := func(id, first, second string) []string {
		opening, whole := outputMessage(), outputMessage(first+second)
		opening["id"], whole["id"] = id, id
		return []string{
			responseEvent("output_item.added", "item", opening),
			responseEvent("output_text.delta", "item_id", id, "delta", first), responseEvent("output_text.delta", "item_id", id, "delta", second),
			responseEvent("output_item.done", "item", whole),
		}
	}
	called := func(id, arguments string) []string {
		opening := functionCall(id, "send_email", "")
		delete(opening, "id") // llama.cpp names a call by its call_id.
		return []string{
			responseEvent("output_item.added", "item", opening), responseEvent("function_call_arguments.delta", "item_id", id, "delta", arguments),
			responseEvent("output_item.done", "item", functionCall(id, "send_email", arguments)),
		}
	}
	var bodies []string
	for range 60 {
		events := shuffled(random, message("m1", "One ", "two. "), message("m2", "Three "+leakImage[:12], leakImage[12:]), called("a", bad), called("b", good))
		bodies = append(bodies, responseCreated+strings.Join(events, "")+responseEnd("completed"))
	}
	g := newRig(t, inTurn(bodies...))
	for range bodies {
		a := g.respond(responsesRequest(true))
		a.wantCalls(t, good)
		equal(t, "the first text", textOfItem(a.output[0]), "One two. ")
		holds(t, a.text, "Three ", true)
		holds(t, a.text, leakImage, false)
	}

	twoOpen := responseCreated + called("a", good)[0] + called("b", good)[0] + responseEvent("function_call_arguments.delta", "delta", bad)
	holds(t, newRig(t, fixed(twoOpen+responseEnd("completed"))).respond(responsesRequest(true)).raw, "out of order", true)
	unstreamed := object{"type": "reasoning", "id": "rs_1"}
	shifted := responseCreated + strings.Join(called("a", good), "") + responseEnd("completed", unstreamed, functionCall("a", "send_email", good))
	newRig(t, fixed(shifted)).respond(responsesRequest(true)).wantCalls(t, good)
}

func TestAnUnstreamedCallBeforeAStreamedMessageIsJudged(t *testing.T) {
	message := object{"type": "message", "id": "m", "role": "assistant", "content": []object{}}
	answer := func(arguments string) answer {
		call := object{"type": "function_call", "id": "f", "call_id": "c", "name": "send_email", "arguments": arguments}
		streamed := js(object{"type": "response.output_item.done", "output_index": 0, "item": message})
		last := js(object{"type": "response.completed", "response": object{"id": "r", "status": "completed", "output": []object{call, message}}})
		return newRig(t, fixed("data: "+streamed+"\n\ndata: "+last+"\n\n")).do(http.MethodPost, "/v1/responses", responsesRequest(true))
	}
	holds(t, answer(good).raw, `"function_call"`, true)
	holds(t, answer(bad).raw, `"function_call"`, false)
}
