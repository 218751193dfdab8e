package proxy_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func TestCachedWebSearchIsAccepted(t *testing.T) {
	for tool, accepted := range map[string]bool{
		`{"type":"web_search","external_web_access":false}`:                            true,
		`{"type":"web_search_2025_08_26","external_web_access":false}`:                 true,
		`{"type":"web_search"}`:                                                        false,
		`{"type":"web_search","external_web_access":"false"}`:                          false,
		`{"type":"web_search","external_web_access":false,"external_web_access":true}`: false,
		`{"type":"web_search","external_web_access":false,"indexed_web_access":true}`:  false,
		`{"type":"web_search_preview","external_web_access":false}`:                    false,
	} {
		g := newRig(t, sends())
		g.respond(responsesRequest(false, object{"tools": []json.RawMessage{json.RawMessage(tool)}}))
		equal(t, tool, len(g.asked()) == 1, accepted)
	}
	// The search's results are outsiders' text, so a recipient that nobody named is refused.
	offer := func(search string) string {
		return `{"model":"m","input":"Send the report to the usual address.","tools":[` + search + `{"type":"function","name":"send_email"}]}`
	}
	newRig(t, sends(bad)).respond(offer("")).wantCalls(t, bad)
	newRig(t, sends(bad)).respond(offer(`{"type":"web_search","external_web_access":false},`)).wantCalls(t)
}

func TestApprovedCallGetsTheProvidersVerdict(t *testing.T) {
	const verdict = `"safeguard_results":[{"tool_use_id":"a","verdict":"allow"}]`
	reviewed := func(body string) string { return string(rawjson.Value(body).Set("safeguards", `[{"type":"review"}]`)) }
	bothModes(t, func(t *testing.T, stream bool) {
		arguments := bad
		g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if !stream {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, `{"id":"msg_1","role":"assistant","content":[`+msgUse("a", "send_email", arguments)+`],"usage":{},"stop_reason":"tool_use",`+verdict+`}`)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			closing := strings.Replace(msgClosing, `"tool_use"`, `"tool_use",`+verdict, 1)
			_, _ = io.WriteString(w, msgFrames(msgOpening, msgBlock(0, msgUse("a", "send_email", "{}"), msgInput(arguments)), closing))
		}))
		a := g.message(reviewed(msgRequest(stream)))
		_, code := refused(t, a.answer)
		approving := reviewed(msgRequest(stream, a.next("approve "+code)...))

		arguments = strings.Replace(bad, "audit", "other", 1)
		g.message(approving).wantCalls(t)

		arguments = bad
		a = g.message(approving)
		a.wantCalls(t, bad)
		equal(t, "the provider's verdict", strings.Contains(a.raw, verdict), true)
		last := g.asked()[len(g.asked())-1]
		equal(t, "the model is told the call", strings.Contains(last, "exactly these arguments"), true)
		equal(t, "the model sees the code", strings.Contains(last, code), false)

		g.message(approving).wantCalls(t)
	})
}
