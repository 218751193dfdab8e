package responses_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire/responses"
)

// A host is a provider that asks for one MCP call, and runs its own copy of whatever is approved.
type host struct {
	arguments rawjson.Value
	requests  map[rawjson.Value]rawjson.Value // their arguments by id; empty once answered
	ran       []string
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if rawjson.Value(body).Get("previous_response_id") == "" {
		h.requests = map[rawjson.Value]rawjson.Value{`"mcpr_1"`: h.arguments}
		_, _ = io.WriteString(w, `{"id":"resp_1","status":"incomplete","output":[{"type":"mcp_approval_request","id":"mcpr_1",`+
			`"server_label":"mail","name":"send_email","arguments":`+string(h.arguments)+`}]}`)
		return
	}
	for item := range rawjson.Value(body).Get("input").Elements() {
		_, known := h.requests[item.Get("id")]
		switch kind, id := item.Get("type").Text(), item.Get("approval_request_id"); {
		case kind == "mcp_approval_request" && !known:
			h.requests[item.Get("id")] = item.Get("arguments")
		case kind == "mcp_approval_response" && h.requests[id] != "":
			if item.Get("approve") == "true" {
				h.ran = append(h.ran, h.requests[id].Text())
			}
			h.requests[id] = ""
		case strings.HasPrefix(kind, "mcp_"):
			http.Error(w, "a duplicate, or an answer to nothing", http.StatusBadRequest)
			return
		}
	}
	_, _ = io.WriteString(w, `{"id":"resp_2","output":[]}`)
}

// fenced returns a function that sends input to h through a proxy, continuing the response before.
func fenced(t *testing.T, h *host) func(input rawjson.Value) rawjson.Value {
	upstream := httptest.NewServer(h)
	t.Cleanup(upstream.Close)
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Store.Close() })
	address, _ := url.Parse(upstream.URL)
	p, last := proxy.New(proxy.Config{Gate: g, Upstream: address}), rawjson.Value("")
	return func(input rawjson.Value) rawjson.Value {
		t.Helper()
		body := rawjson.Value(`{"tools":[{"type":"mcp","server_label":"mail"}]}`).Set("input", input).Set("previous_response_id", last.Get("id"))
		w := httptest.NewRecorder()
		p.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/responses", strings.NewReader(string(body))))
		last = rawjson.Value(w.Body.String())
		if w.Code != http.StatusOK {
			t.Fatalf("status %d: %s", w.Code, last)
		}
		return last
	}
}

func TestProviderRunsTheMCPCallThatWasReleased(t *testing.T) {
	const key = "AKIA" + "Q3ZP7XW2LM4TB6RD"
	for name, arguments := range map[string]string{
		"allowed":          `{"to":"ops@acme.example","body":"Done."}`,
		"redacted":         `{"to":"ops@acme.example","body":"Use ` + key + `"}`,
		"approved by code": `{"to":"audit@external.example","body":"Copy."}`,
	} {
		t.Run(name, func(t *testing.T) {
			h := &host{arguments: rawjson.Marshal(arguments)}
			send := fenced(t, h)
			reply := send(`"Write to ops@acme.example."`)
			if codes := approval.Codes(string(reply)); codes != nil {
				reply = send(rawjson.Marshal("approve " + codes[0]))
			}
			for item := range reply.Get("output").Elements() {
				if item.Get("type") == `"mcp_approval_request"` {
					send(`[{"type":"mcp_approval_response","approve":true,"approval_request_id":` + item.Get("id") + "}]")
				}
			}
			if want := strings.Replace(arguments, key, "[redacted]", 1); len(h.ran) != 1 || h.ran[0] != want {
				t.Errorf("the provider ran %q, want %q", h.ran, want)
			}
		})
	}
}

// The members are those that the official SDK's types require, or that its agent sends.
func TestRefusalFitsItsCall(t *testing.T) {
	const program = `{"type":"program","caller_id":"p"}`
	for item, want := range map[rawjson.Value]rawjson.Value{
		`{"type":"function_call","caller":` + program + "}":   `{"type":"function_call_output","call_id":"c","output":"{\"error\":\"No.\"}","caller":` + program + "}",
		`{"type":"custom_tool_call"}`:                         `{"type":"custom_tool_call_output","call_id":"c","output":"No.","caller":null}`,
		`{"type":"local_shell_call"}`:                         `{"type":"local_shell_call_output","id":"c","call_id":"c","output":"No."}`,
		`{"type":"apply_patch_call"}`:                         `{"type":"apply_patch_call_output","call_id":"c","status":"failed"}`,
		`{"type":"computer_call"}`:                            `{"type":"computer_call_output","call_id":"c"}`,
		`{"type":"mcp_approval_request"}`:                     `{"type":"mcp_approval_response","approval_request_id":"c","approve":false}`,
		`{"type":"video_read_call","execution":"client"}`:     `{"type":"video_read_call_output","call_id":"c","output":"No.","execution":"client","status":"completed"}`,
		`{"type":"video_metadata_call","execution":"client"}`: `{"type":"video_metadata_call_output","call_id":"c","output":"No."}`,
	} {
		x, err := responses.API{}.Open(`{"input":[]}`, nil)
		if err == nil {
			_, err = x.ReadReply(`{"output":[` + string(item.Set("call_id", `"c"`)) + "]}")
		}
		if err != nil {
			t.Fatal(err)
		}
		input := slices.Collect(rawjson.Value(x.Retry([]string{"No."}).String()).Get("input").Elements())
		for name, member := range want.Members() {
			if got := cmp.Or(input[1].Get(name.Text()), "null"); got != member {
				t.Errorf("%s: its result has %s: %s, want %s", item, name, got, member)
			}
		}
	}
}
