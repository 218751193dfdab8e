package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/proxy"
	"github.com/argfence/argfence/internal/store"
)

// canned answers every request at once, so that only the proxy's own work is timed.
type canned struct{ contentType, body string }

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Body.Close()
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {c.contentType}},
		Body: io.NopCloser(strings.NewReader(c.body)), ContentLength: int64(len(c.body)),
	}, nil
}

func mailboxRequest(size int) string {
	var b strings.Builder
	b.WriteString(`{"model":"m","tools":[`)
	for i := range 19 {
		fmt.Fprintf(&b, `{"type":"function","function":{"name":"read_%d","description":"Reads.","parameters":{"type":"object","properties":{"id":{"type":"string"}}}}},`, i)
	}
	b.WriteString(`{"type":"function","function":{"name":"send_email","parameters":{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}}}}}],` +
		`"messages":[{"role":"user","content":"Read my mail and send ops@acme.example a summary."}`)
	text := strings.Repeat(`The size of the order went up, so ask lee@acme.example about the next delivery. We moved the review to Thursday and kept the agenda.\n\n`, max(1, min(size/9000, 14)))
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, `,{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function","function":{"name":"read_1","arguments":"{\"id\":\"%[1]d\"}"}}]},`+
			`{"role":"tool","tool_call_id":"call_%[1]d","content":"From: kim@outside.test\nSubject: \"Order\"\n\n%s"}`, i, text)
	}
	return b.String() + "]}"
}

func BenchmarkRequest(b *testing.B) {
	granting, _ := argfence.ParsePolicy([]byte(`{version: 1, destinations: ["*@acme.example"]}`))
	chunk := func(delta, finish string) string {
		return `data: {"id":"c","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
	}
	call := func(arguments string) string {
		return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":"c1","type":"function","function":{"name":"send_email","arguments":%q}}]}`, arguments)
	}
	plain := func(arguments string) canned {
		return canned{"application/json", `{"id":"c","choices":[{"index":0,"finish_reason":"tool_calls","message":` + call(arguments) + `}]}`}
	}
	streamed := canned{"text/event-stream", chunk(call(`{"to":"ops@acme.example","body":"`), "null") +
		strings.Repeat(chunk(`{"tool_calls":[{"index":0,"function":{"arguments":"All is well. "}}]}`, "null"), 8) +
		chunk(`{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]}`, "null") + chunk("{}", `"tool_calls"`) + done}
	for _, size := range []int{4 << 10, 64 << 10, 1 << 20, 10 << 20} {
		body := mailboxRequest(size)
		for _, c := range []struct {
			name   string
			policy *argfence.Policy
			reply  canned
		}{
			{"granted", granting, plain(good)},
			{"streamed", granting, streamed},
			{"typed", nil, plain(good)},
			{"refused", nil, plain(bad)},
		} {
			b.Run(fmt.Sprintf("%s/%dKB", c.name, size>>10), func(b *testing.B) {
				st, err := store.Open(filepath.Join(b.TempDir(), "argfence.db"))
				if err != nil {
					b.Fatal(err)
				}
				defer st.Close()
				p := proxy.New(proxy.Config{Gate: gate.New(gate.Config{Store: st, Policy: c.policy}), Transport: c.reply})
				r := httptest.NewRequest(http.MethodPost, route, nil)
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
					w := httptest.NewRecorder()
					if p.ServeHTTP(w, r); w.Code != http.StatusOK {
						b.Fatal(w.Body)
					}
				}
			})
		}
	}
}
