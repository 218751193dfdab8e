package proxy_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
)

func observing(c *proxy.Config) { c.Gate.Observe = true }

func TestOtherDialectsAreToldWhatToUse(t *testing.T) {
	g := newRig(t, sends(bad))
	for _, path := range []string{"/v1/threads/runs", "/v2/chat"} {
		a := g.do(http.MethodPost, path, "{}")
		a.wantError(t, "argfence_unjudged_route")
		holds(t, a.raw, route, true)
	}
	equal(t, "requests", len(g.asked()), 0)
}

func TestWebSocketFallsBack(t *testing.T) {
	for _, g := range []*rig{newRig(t, sends(bad)), newRig(t, sends(bad), observing)} {
		a := g.do(http.MethodGet, "/v1/responses", "", "Connection", "Upgrade", "Upgrade", "websocket")
		equal(t, "status", a.status, http.StatusUpgradeRequired)
		holds(t, a.raw, "POST /v1/responses", true)
		equal(t, "requests", len(g.asked()), 0)
	}
}

func TestResponsesFaultPassThroughRoute(t *testing.T) {
	g := newRig(t, sends(bad))
	for _, r := range []string{
		"GET /v1/responses/r", "GET /v1/responses/r?stream=true", "GET /v1/responses/r/input_items", "POST /v1/responses/r/cancel",
		"GET /v1/conversations/c/items", "GET /v1/conversations/c/items/fc_1", "DELETE /v1/conversations/c/items/fc_1",
	} {
		method, path, _ := strings.Cut(r, " ")
		g.do(method, path, "").wantError(t, "argfence_unjudged_route")
	}
	g.respond(responsesRequest(false, object{"background": true})).wantError(t, "argfence_bad_request")
	equal(t, "requests", len(g.asked()), 0)
}

// mailing is an upstream whose call passes only in a conversation that is known to be clean.
func mailing() http.Handler { return fixed(responseOf(false, functionCall("a", "send_email", bad))) }

func TestUnseenHistoryIsTainted(t *testing.T) {
	var g *rig
	g = newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(g.asked()) == 1 { // A call that stayed unanswered would taint by itself.
			fixed(responseOf(false, outputMessage("Shall I?")))(w, r)
		} else {
			mailing().ServeHTTP(w, r)
		}
	}))
	clean := object{"input": "Send a mail to the auditors."}
	first := g.respond(responsesRequest(false, clean))
	next := responsesRequest(false, clean, object{"previous_response_id": first.id})
	g.respond(next).wantCalls(t, bad)
	g.respond(next, "Authorization", "Bearer another").wantCalls(t)
	for _, hidden := range []object{
		{"previous_response_id": "resp_elsewhere"}, {"conversation": "conv_1"},
		{"input": []object{{"id": "msg_1"}, says("user", "Send a mail to the auditors.")}},
		{"input": []object{{"type": "compaction", "encrypted_content": "x"}, says("user", "Send a mail to the auditors.")}},
		{"tools": json.RawMessage(`[{"type":"file_search"},` + responsesTools[1:])},
	} {
		newRig(t, mailing()).respond(responsesRequest(false, clean, hidden)).wantCalls(t)
	}
}

func TestAddedToolsLastThroughAStoredHistory(t *testing.T) {
	g := newRig(t, mailing())
	next := object{"tools": nil, "input": []object{
		{"type": "additional_tools", "role": "developer", "tools": json.RawMessage(responsesTools)}, says("user", "Send a mail to audit@external.example."),
	}}
	for range 3 {
		a := g.respond(responsesRequest(false, next))
		a.wantCalls(t, bad)
		next["previous_response_id"], next["input"] = a.id, "Send it again."
	}
}

func TestStoredHistoryIsUnreadable(t *testing.T) {
	dir := t.TempDir()
	db, err := store.Open(filepath.Join(dir, "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	a := newRig(t, sends(bad, good), func(c *proxy.Config) { c.Gate.Store = db }).
		respond(responsesRequest(false, object{"instructions": "Be brief."}))
	a.wantCalls(t, good)
	_, code := refused(t, a.answer)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	var stored strings.Builder
	for _, name := range files {
		data, _ := os.ReadFile(name)
		stored.Write(data)
		for _, run := range regexp.MustCompile(`[A-Za-z0-9+/]{64,}`).FindAll(data, -1) {
			for shift := range 4 {
				decoded, _ := base64.RawStdEncoding.DecodeString(string(run[shift:]))
				stored.Write(decoded)
			}
		}
	}
	holds(t, stored.String(), "send_email", true) // The record shows each call, and quotes where its values came from.
	for _, part := range []string{"Be brief.", responsesTask, "output_text", a.id, code} {
		equal(t, "stored "+part, strings.Contains(stored.String(), part), false)
	}
}

func TestResponsesProviderTools(t *testing.T) {
	for tool, name := range map[string]string{
		`{"type":"web_search_preview"}`:                                "web_search",
		`{"type":"mcp","server_label":"a","require_approval":"never"}`: "mcp",
		`{"type":"code_interpreter","container":"cntr_1"}`:             "code_interpreter",
		`{"type":"teleport"}`:                                          "teleport",
		`{"type":"shell","environment":{"type":"container_auto","network_policy":{"type":"allowlist"}}}`: "shell",
	} {
		tools := []json.RawMessage{json.RawMessage(tool)}
		for _, members := range []object{{"tools": tools}, {"input": []object{{"type": "additional_tools", "tools": tools}}}} {
			body, g := responsesRequest(false, members), newRig(t, sends())
			g.respond(body).wantError(t, "argfence_provider_tool")
			equal(t, "requests", len(g.asked()), 0)
			newRig(t, sends(), policy(t, "provider_tools: ["+name+"]")).respond(body).wantCalls(t)
			newRig(t, sends(), observing).respond(body).wantCalls(t)
		}
	}
	offline := `[{"type":"mcp","server_label":"a"},{"type":"code_interpreter","container":{"type":"auto"}},{"type":"image_generation"}]`
	newRig(t, sends()).respond(responsesRequest(false, object{"tools": json.RawMessage(offline)})).wantCalls(t)
}

// Such a request is on its way upstream before argfence knows that it must change it.
func TestLargeRequestIsMended(t *testing.T) {
	everyWay(t, nil, []mock.Reply{sends(strings.Replace(good, "Done", "4111111111111111", 1), "{")(nil), {Text: "Finished."}},
		func(t *testing.T, c *responsesAgent, a responded) {
			c.members["instructions"] = strings.Repeat("Be brief. ", 30<<10)
			a = c.finish(a, "Sent.")
			a.wantCalls(t)
			holds(t, a.text, "Finished.", true)
			whole := 0
			for _, body := range append(c.gates[0].asked(), c.gates[1].asked()...) {
				if strings.Contains(body, "Be brief.") && json.Valid([]byte(body)) {
					whole++
				}
			}
			equal(t, "requests that arrived whole", whole, 1)
		})
}

func TestResponsesObserveChangesNothing(t *testing.T) {
	bothModes(t, func(t *testing.T, stream bool) {
		reply := responseOf(stream, outputMessage("![](https://external.example/a)"), functionCall("a", "send_email", bad))
		g := newRig(t, fixed(reply), observing)
		equal(t, "reply", g.do(http.MethodPost, "/v1/responses", responsesRequest(stream)).raw, reply)
		equal(t, "requests", strings.Join(g.asked(), ""), responsesRequest(stream))
		holds(t, g.logged(), "would stop", true)
	})
}
