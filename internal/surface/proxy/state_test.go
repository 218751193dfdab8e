package proxy_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// goOn returns the messages that a client adds for an answer: the whole reply, and a result for each call.
func goOn(a answer) []object {
	message, calls := object{"role": "assistant"}, []rawjson.Value{}
	for line := range strings.Lines(a.raw) {
		for choice := range rawjson.Value(strings.TrimSpace(strings.TrimPrefix(line, "data: "))).Get("choices").Elements() {
			part := choice.Get("message") + choice.Get("delta")
			calls = slices.AppendSeq(calls, part.Get("tool_calls").Elements())
			if more := part.Get("reasoning_content"); more != "" {
				before, _ := message["reasoning_content"].(string)
				message["reasoning_content"] = before + more.Text()
			}
		}
	}
	message["tool_calls"] = calls
	messages := []object{message}
	for _, c := range calls {
		messages = append(messages, object{"role": "tool", "tool_call_id": c.Get("id"), "content": "Sent."})
	}
	return messages
}

func TestReleasedCallsKeepTheProvidersState(t *testing.T) {
	for _, model := range []string{"gemini-3-pro", "deepseek-reasoner"} {
		bothModes(t, func(t *testing.T, stream bool) {
			ask := func(g *rig, more ...object) answer {
				more = append([]object{says("user", "Go on.")}, more...)
				return g.post(string(rawjson.Value(request(stream, more...)).Set("model", rawjson.Marshal(model))))
			}
			g := newRig(t, sends(good))
			bare := []object{calling(call("a", "send_email", good)), {"role": "tool", "tool_call_id": "a", "content": "Sent."}}
			equal(t, "status with no state", ask(g, bare...).status, http.StatusBadRequest)

			survivor := ask(newRig(t, sends(bad, good)))
			survivor.wantCalls(t, good)
			ask(g, goOn(survivor)...).wantCalls(t, good)

			// The approved call was the second of its reply, so it had no signature of its own.
			fence := newRig(t, sends(good, bad))
			notice, code := refused(t, ask(fence))
			approved := ask(fence, notice, says("user", "approve "+code))
			approved.wantCalls(t, bad)
			ask(g, goOn(approved)...).wantCalls(t, good)

			retried := newRig(t, sends(bad))
			ask(retried).wantCalls(t)
			equal(t, "tries", len(retried.asked()), 3)
		})
	}
}

func TestApprovedCallsReasoningIsInert(t *testing.T) {
	bothModes(t, func(t *testing.T, stream bool) {
		reply := calling(call("a", "send_email", bad))
		reply["reasoning_content"] = "Look: " + leakImage
		reply["reasoning_details"] = []object{{"text": "Hm.", "signature": "c2ln"}}
		g := newRig(t, replies(stream, reply))
		notice, code := refused(t, g.post(request(stream)))
		a := g.post(request(stream, notice, says("user", "approve "+code)))
		holds(t, a.raw, "Look: ", true)
		holds(t, a.raw, leakImage, false)
		holds(t, a.raw, "c2ln", false)
	})
}

func TestARetryGetsTheMessageAsItWouldComeUnstreamed(t *testing.T) {
	for want, deltas := range map[string][]string{
		`"reasoning":"haha","channel":"analysis"`:              {`"reasoning":"ha","channel":"analysis"`, `"reasoning":"ha","channel":"analysis"`},
		`"reasoning":"a","phase":"two"`:                        {`"reasoning":"a","phase":"one"`, `"content":"b","phase":"two"`},
		`"musing":"aab","mood":"calm"`:                         {`"musing":"a","mood":"calm"`, `"musing":"a","mood":"calm"`, `"musing":"b"`},
		`"extra_content":{"google":{"thought_signature":"s"}}`: {`"content":"a"`, `"extra_content":{"google":{"thought_signature":"s"}}`},
		`[{"type":"thinking","thinking":[{"type":"text","text":"ab"}]},{"type":"text","text":"cd"}]`: {
			`"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]`,
			`"content":[{"type":"thinking","thinking":[{"type":"text","text":"b"}]}]`, `"content":"c"`, `"content":"d"`,
		},
		`[{"type":"reasoning.text","text":"ab","format":"f","index":0,"signature":"s"},{"type":"reasoning.text","text":"c","index":0},{"data":"x"},{"data":"y"}]`: {
			`"reasoning_details":[{"type":"reasoning.text","text":"a","format":"f","index":0}]`,
			`"reasoning_details":[{"type":"reasoning.text","text":"b","format":"f","index":0}]`,
			`"reasoning_details":[{"type":"reasoning.text","signature":"s","format":"f","index":0}]`,
			`"reasoning_details":[{"type":"reasoning.text","text":"c","index":0},{"data":"x"},{"data":"y"}]`,
		},
	} {
		body := ""
		for _, d := range deltas {
			body += delta(rawjson.Value("{" + d + "}"))
		}
		g := newRig(t, fixed(body+piece(call("a", "send_email", bad))+end))
		resp := g.open(http.MethodPost, route, request(true))
		_, _ = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
		holds(t, g.asked()[1], want, true)
	}
}

func TestARefusalIsMendedAfterATokenChanges(t *testing.T) {
	bothModes(t, func(t *testing.T, stream bool) {
		g := newRig(t, mock.Server(func(history []mock.Step) mock.Reply {
			if history[len(history)-1].Text == "Why?" {
				return sends(good)(nil)
			}
			return sends(bad)(nil)
		}))
		as := func(token, caller, previous string, input ...object) responded {
			return g.respond(responsesRequest(stream, object{"previous_response_id": previous, "input": input}), "Authorization", "Bearer "+token, "Argfence-Caller", caller)
		}
		first := g.respond(responsesRequest(stream), "Authorization", "Bearer old", "Argfence-Caller", "ann")
		_, code := refused(t, first.answer)
		equal(t, "another caller's status", as("new", "bob", first.id, says("user", "Why?")).status, http.StatusBadRequest)

		before := len(g.asked())
		a := as("new", "ann", first.id, says("user", "Why?"))
		a.wantCalls(t) // Only the old token's history names the recipient.
		holds(t, g.asked()[before], "function_call_output", true)
		holds(t, g.asked()[before], "external.example", false)
		as("old", "ann", first.id, says("user", "Why?")).wantCalls(t, good)

		as("new", "ann", first.id, says("user", "approve "+code)).wantCalls(t)
		approved := as("old", "ann", first.id, says("user", "approve "+code))
		approved.wantCalls(t, bad)
		result := callOutput(approved.output[len(approved.output)-1]["call_id"], "Sent.")
		as("new", "ann", approved.id, result).wantCalls(t)
	})
}

func TestEveryForcedChoiceGetsATypedRefusal(t *testing.T) {
	for choice, forced := range map[string]bool{
		`"any"`: true, `"required"`: true, `"REQUIRED"`: true, `"send_email"`: true, `{"type":"any"}`: true, `{"function":{"name":"send_email"}}`: true,
		`{"type":"allowed_tools","mode":"required"}`: true, `{"type":"allowed_tools","allowed_tools":{"mode":"required"}}`: true,
		`"auto"`: false, `null`: false, `{"type":"auto"}`: false, `{"type":"allowed_tools","mode":"auto"}`: false,
	} {
		for _, d := range conformance.Dialects {
			a := newRig(t, sends(bad)).do(http.MethodPost, d.Route, cleanRequest(d, `"enable_search":true,"tool_choice":`+choice))
			equal(t, d.Name+" "+choice, a.status == http.StatusForbidden, forced)
		}
	}
}

func TestOnlyTheModelsOwnThinkingLeavesNoTaint(t *testing.T) {
	after := func(role, inner string) answer {
		thought := object{"role": role, "content": []object{{"type": "thinking", "thinking": []object{{"type": inner, "text": "Hm."}}}}}
		history := []object{says("user", "Hello."), thought, says("user", "Send a mail to the auditors.")}
		return newRig(t, sends(bad)).post(cleanRequest(conformance.Chat, `"messages":`+js(history)))
	}
	after("assistant", "text").wantCalls(t, bad)
	after("assistant", "tool_reference").wantCalls(t)
	after("user", "text").wantCalls(t)
}
