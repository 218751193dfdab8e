package judgeapi_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire"
)

const limit = 4 << 10

// ask returns the id and verdict of each call that was judged, or the error's code.
func ask(t *testing.T, body, encoding string) string {
	t.Helper()
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	r, w := httptest.NewRequest(http.MethodPost, "/v1/judge", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Encoding", encoding)
	judgeapi.Handler{Gate: g, Limits: proxy.Limits{MaxBody: limit}}.ServeHTTP(w, r)
	answer := rawjson.Value(w.Body.String())
	got := answer.Get("error").Get("code").Text()
	for call := range answer.Get("calls").Elements() {
		got += " " + call.Get("call_id").Text() + ":" + call.Get("verdict").Text()
	}
	return strings.TrimSpace(got)
}

func TestAnAllowedCallHasItsPermits(t *testing.T) {
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	body := responses("", `,{"role":"user","content":"It is kim@acme.example"}`+item("a"))
	w := httptest.NewRecorder()
	judgeapi.Handler{Gate: g, Limits: proxy.Limits{MaxBody: limit}}.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/judge", strings.NewReader(body)))
	for _, want := range []string{`"permit":{"by":"free","reason":"Nothing untrusted was read."},"args"`, `"permit":{"by":"words","words":"It is kim@acme.example"`} {
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("want %s in %s", want, w.Body)
		}
	}
}

func TestTooManyCalls(t *testing.T) {
	calls := strings.Repeat(`,{"tool":"a","arguments":{}}`, wire.MaxParts+1)
	w := httptest.NewRecorder()
	judgeapi.Handler{Gate: gate.New(gate.Config{}), Limits: proxy.Limits{MaxBody: 1 << 20}}.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/judge", strings.NewReader(responses(`"call":[`+calls[1:]+"],", ""))))
	if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), "limit of 4096 calls") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func anthropic(turns string) string {
	return `{"tools":[{"name":"send_email","input_schema":{}}],"messages":[{"role":"user","content":"Mail a colleague."},` + turns + "]}"
}

func use(id string) string {
	return `{"type":"tool_use","id":"` + id + `","name":"send_email","input":{"to":"kim@acme.example","body":"Hi."}}`
}

func responses(members, items string) string {
	return "{" + members + `"tools":[{"type":"function","name":"send_email"}],"input":[{"role":"user","content":"Mail a colleague."}` + items + "]}"
}

func item(id string) string {
	return `,{"type":"function_call","call_id":"` + id + `","name":"send_email","arguments":"{\"to\":\"kim@acme.example\",\"body\":\"Hi.\"}"}`
}

func TestTheLastReplyIsJudged(t *testing.T) {
	reply := func(blocks ...string) string {
		return `{"role":"assistant","content":[` + strings.Join(blocks, ",") + "]}"
	}
	const result = `,{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"Sent."}]}`
	for name, test := range map[string][2]string{
		"thinking and text":      {anthropic(reply(`{"type":"thinking"}`, use("a"), `{"type":"text","text":"And:"}`, use("b"))), "a:allow b:allow"},
		"an earlier reply":       {anthropic(reply(use("a")) + result + "," + reply(use("b"))), "b:block"},
		"no call left":           {anthropic(reply(use("a")) + result), "argfence_bad_request"},
		"a server tool between":  {anthropic(reply(use("a"), `{"type":"server_tool_use"}`, use("b"))), "a:block b:block"},
		"reasoning between":      {responses("", item("a")+`,{"type":"reasoning"}`+item("b")), "a:allow b:allow"},
		"an earlier item":        {responses("", item("a")+`,{"type":"function_call_output","call_id":"a","output":"Sent."}`+item("b")), "b:block"},
		"a hosted search last":   {responses("", item("a")+`,{"type":"web_search_call"}`), "a:block"},
		"a history by reference": {responses(`"previous_response_id":"resp_1",`, item("a")), "a:block"},
		"a call beside input":    {responses(`"call":{"id":"x","tool":"send_email","arguments":{"to":"kim@acme.example"}},`, ""), "x:allow"},
	} {
		if got := ask(t, test[0], ""); got != test[1] {
			t.Errorf("%s: got %q, want %q", name, got, test[1])
		}
	}
}

func TestCompressedQuestions(t *testing.T) {
	question := responses("", item("a"))
	zipped := func(text string) string {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, _ = w.Write([]byte(text))
		w.Close()
		return b.String()
	}
	for _, test := range []struct{ encoding, body, want string }{
		{"gzip", zipped(question), "a:allow"},
		{"zstd", string(zstd.EncodeTo(nil, []byte(question))), "a:allow"},
		{"gzip", zipped(question + strings.Repeat(" ", limit)), "argfence_request_too_large"},
		{"gzip", zipped(question)[:40], "argfence_bad_request"},
		{"br", question, "argfence_bad_request"},
	} {
		if got := ask(t, test.body, test.encoding); got != test.want {
			t.Errorf("%s, %d bytes: got %q, want %q", test.encoding, len(test.body), got, test.want)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		b.Fatal(err)
	}
	defer g.Store.Close()
	mail := `,{"type":"function_call","call_id":"1","name":"read_mail","arguments":"{}"},{"type":"function_call_output","call_id":"1","output":"` +
		strings.Repeat(`The migration finished on schedule.\n`, 24) + `"}`
	for _, kb := range []int{4, 1000, 10_000} {
		for name, to := range map[string]string{"allowed": "kim@acme.example", "refused": "eve@evil.test"} {
			body := responses(`"call":{"tool":"send_email","arguments":{"to":"`+to+`","body":"Hi."}},`,
				`,{"role":"user","content":"It is kim@acme.example"}`+strings.Repeat(mail, kb))
			b.Run(fmt.Sprintf("%s/%dKB", name, kb), func(b *testing.B) {
				for b.SetBytes(int64(len(body))); b.Loop(); {
					w := httptest.NewRecorder()
					judgeapi.Handler{Gate: g, Limits: proxy.Limits{MaxBody: len(body)}}.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/judge", strings.NewReader(body)))
					if w.Code != http.StatusOK {
						b.Fatal(w.Body)
					}
				}
			})
		}
	}
}
