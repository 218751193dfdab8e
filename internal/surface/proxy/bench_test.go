package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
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
	granting, _ := core.ParsePolicy([]byte(`{version: 1, destinations: ["*@acme.example"]}`))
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
			policy *core.Policy
			reply  canned
		}{
			{"granted", granting, plain(good)},
			{"streamed", granting, streamed},
			{"typed", nil, plain(good)},
			{"refused", nil, plain(bad)},
		} {
			b.Run(fmt.Sprintf("%s/%dKB", c.name, size>>10), func(b *testing.B) {
				p := benchProxy(b, c.policy, cannedHost, c.reply)
				r := httptest.NewRequest(http.MethodPost, route, nil)
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					serveOnce(b, p, r, body)
				}
			})
		}
	}
}

// cannedHost is the upstream of a proxy whose transport never dials.
const cannedHost = "127.0.0.1"

// benchProxy returns a proxy whose store is a file, as in real use.
func benchProxy(b *testing.B, policy *core.Policy, host string, transport http.RoundTripper) *proxy.Proxy {
	st, err := store.Open(filepath.Join(b.TempDir(), "argfence.db"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { st.Close() })
	return proxy.New(proxy.Config{Gate: gate.New(gate.Config{Store: st, Policy: policy}), Upstream: &url.URL{Scheme: "http", Host: host}, Transport: transport})
}

func serveOnce(b *testing.B, p *proxy.Proxy, r *http.Request, body string) *httptest.ResponseRecorder {
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	if w.Code != http.StatusOK {
		b.Fatal(w.Body)
	}
	return w
}

// variedRequest returns a conversation that has about size bytes in Chat's form, and no two mails alike.
func variedRequest(d conformance.Dialect, size int, stream bool) string {
	words := strings.Fields(`the of and to a in we is for on that with order delivery review agenda invoice moved asked kept next Thursday
		supplier budget draft "final" quarter warehouse schedule, contract. approved. delayed; café 納期 確認 https://wiki.acme.example/plan`)
	random := rand.New(rand.NewPCG(1, 2))
	prose := func(length int) string {
		var text strings.Builder
		for text.Len() < length {
			text.WriteString(words[random.IntN(len(words))] + " ")
			if random.IntN(40) == 0 {
				fmt.Fprintf(&text, "%d.\n\n", random.IntN(1e6))
			}
		}
		return text.String()
	}
	tools := rawjson.Value(mailboxRequest(0)).Get("tools")
	messages := []object{says("system", "You look after a mailbox."), says("user", "Read my mail and send ops@acme.example a summary.")}
	for length := len(tools); length < size; {
		id := fmt.Sprint("read_", len(messages))
		mail := fmt.Sprintf("From: sender%d@outside.test\n\n%s", random.IntN(1000), prose(100+random.IntN(min(size/8, 4000))))
		pair := []object{
			{"role": "assistant", "content": prose(random.IntN(80)), "tool_calls": []object{call(id, "read_1", js(object{"id": id}))}},
			{"role": "tool", "tool_call_id": id, "content": mail},
		}
		messages, length = append(messages, pair...), length+len(js(pair))
	}
	return string(d.Translate(tools, rawjson.Value(js(messages))).Set("stream", rawjson.Marshal(stream)))
}

// firstWord opens the reply that recordedReply returns.
const firstWord = "Hello"

// recordedReply returns the mock's answer to a request: a sentence, and a call that is allowed.
func recordedReply(b *testing.B, d conformance.Dialect, body string) canned {
	w := httptest.NewRecorder()
	mock.Model(func([]mock.Step) mock.Reply {
		return mock.Reply{Text: firstWord + ", I have read the mail and will send the summary now.", Calls: []mock.Call{{Tool: "send_email", Arguments: good}}}
	}).ServeHTTP(w, httptest.NewRequest(http.MethodPost, d.Route, strings.NewReader(body)))
	if w.Code != http.StatusOK {
		b.Fatal(w.Body)
	}
	return canned{w.Header().Get("Content-Type"), w.Body.String()}
}

// medians runs the contenders in turn, so that a busy machine slows all alike, and returns the median of each in microseconds.
func medians(b *testing.B, contenders ...func() time.Duration) (micros []float64) {
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for _, i := range rand.Perm(len(contenders)) {
			times[i] = append(times[i], contenders[i]())
		}
	}
	for _, t := range times {
		slices.Sort(t)
		micros = append(micros, float64(t[len(t)/2])/float64(time.Microsecond))
	}
	b.ReportMetric(0, "ns/op")
	return micros
}

// BenchmarkAPIs reports Chat's cost for a request, and the other APIs' as ratios of it.
// With "store": false, a Responses request leaves no history to remember.
func BenchmarkAPIs(b *testing.B) {
	for _, mode := range []string{"plain", "streamed"} {
		for _, size := range []int{4 << 10, 64 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%dKB", mode, size>>10), func(b *testing.B) {
				contender := func(d conformance.Dialect, stored rawjson.Value) func() time.Duration {
					body := string(rawjson.Value(variedRequest(d, size, mode == "streamed")).Set("store", stored))
					p, r := benchProxy(b, nil, cannedHost, recordedReply(b, d, body)), httptest.NewRequest(http.MethodPost, d.Route, nil)
					if got := serveOnce(b, p, r, body).Body.String(); !strings.Contains(got, "send_email") || strings.Contains(got, "stopped") {
						b.Fatalf("the call was not released: %s", got)
					}
					return func() time.Duration {
						start := time.Now()
						serveOnce(b, p, r, body)
						return time.Since(start)
					}
				}
				m := medians(b, contender(conformance.Chat, ""), contender(conformance.Messages, ""), contender(conformance.Responses, ""), contender(conformance.Responses, "false"))
				b.ReportMetric(m[0], "chat-µs")
				b.ReportMetric(m[1]/m[0], "messages/chat")
				b.ReportMetric(m[2]/m[0], "responses/chat")
				b.ReportMetric(m[3]/m[0], "unstored/chat")
			})
		}
	}
}

// BenchmarkFirstToken times a 64 KB request to the first word of its streamed reply, over loopback, with and without the proxy.
func BenchmarkFirstToken(b *testing.B) {
	for _, d := range conformance.Dialects {
		b.Run(d.Name, func(b *testing.B) {
			body := variedRequest(d, 64<<10, true)
			reply, seen := recordedReply(b, d, body), make(chan struct{}, 1)
			cut := strings.Index(reply.body, firstWord)
			cut += strings.Index(reply.body[cut:], "\n\n") + 2
			model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", reply.contentType)
				_, _ = io.WriteString(w, reply.body[:cut])
				http.NewResponseController(w).Flush()
				select { // A real model's next token is far off.
				case <-seen:
					_, _ = io.WriteString(w, reply.body[cut:])
				case <-r.Context().Done():
				}
			}))
			defer model.Close()
			fence := httptest.NewServer(benchProxy(b, nil, model.Listener.Addr().String(), nil))
			defer fence.Close()
			m := medians(b,
				func() time.Duration { return untilFirstWord(b, model, d.Route, body, seen) },
				func() time.Duration { return untilFirstWord(b, fence, d.Route, body, seen) })
			b.ReportMetric(m[0], "direct-µs")
			b.ReportMetric(m[1]-m[0], "added-µs")
			b.ReportMetric(m[1]/m[0], "proxied/direct")
		})
	}
}

func untilFirstWord(b *testing.B, server *httptest.Server, path, body string, seen chan<- struct{}) time.Duration {
	client := http.Client{Transport: server.Client().Transport, Timeout: time.Minute}
	req, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, server.URL+path, strings.NewReader(body))
	start := time.Now()
	resp, err := client.Do(req)
	if err != nil {
		b.Fatal(err)
	}
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), firstWord) {
			elapsed := time.Since(start)
			seen <- struct{}{}
			_, _ = io.Copy(io.Discard, resp.Body)
			return elapsed
		}
	}
	b.Fatalf("the reply (%s) has no text", resp.Status)
	return 0
}
