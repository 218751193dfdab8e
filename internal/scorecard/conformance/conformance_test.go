package conformance_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/surface/check"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// An outcome is what a surface's user learns of a call. The zero value is an error.
type outcome struct {
	verdict, rules string
	runs           string // the tool and arguments that may run, if any
}

// outcomeOf reads the verdict and rules of a line of check, an answer of /v1/judge or a proxy's report.
func outcomeOf(line rawjson.Value) outcome {
	var rules []string
	for rule := range line.Get("rules").Elements() {
		rules = append(rules, rule.Text())
	}
	return outcome{verdict: line.Get("verdict").Text(), rules: strings.Join(rules, " ")}
}

// running spells a call in one way, whatever its spacing, escapes and order of keys.
func running(tool, arguments string) string {
	var parsed any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	if json.Valid([]byte(arguments)) && decoder.Decode(&parsed) == nil {
		arguments = string(rawjson.Marshal(parsed))
	}
	return tool + " " + arguments
}

// A trial puts one case to every surface.
type trial struct {
	*testing.T
	conformance.Case
	call conformance.Step
	gate *gate.Gate

	lenient bool // the provider takes a call with no result, as some compatible servers do
}

func newTrial(t *testing.T, c conformance.Case) trial {
	policy, err := core.ParsePolicy([]byte(cmp.Or(c.Policy, "version: 1")))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.Scratch(gate.Config{Policy: policy})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Store.Close() })
	now, steps := time.Now(), c.Steps()
	g.Store.Now = func() time.Time { return now }
	return trial{T: t, Case: c, call: steps[len(steps)-1], gate: g}
}

// A reading is what the tests need to know of a dialect, apart from the code under test.
type reading struct {
	conformance.Dialect
	// received returns what a reply, plain or streamed, tells its client.
	received func(reply string) outcome
	// spoil puts arguments that are no JSON into a reply of the mock, which writes only valid JSON.
	spoil func(reply, arguments string) string
	// streamsText says that a stream carries arguments as text, so it can express any.
	streamsText bool
}

func TestEverySurfaceAgrees(t *testing.T) {
	spoil := func(reply, arguments string) string {
		return strings.Replace(reply, `"input":{}`, `"input":`+arguments, 1)
	}
	everyCaseAgrees(t,
		reading{conformance.Chat, received, spoil, true},
		reading{conformance.Messages, received, spoil, true},
		reading{conformance.Responses, received, spoil, true})
}

// everyCaseAgrees puts each case to every surface, in some dialects.
func everyCaseAgrees(t *testing.T, readings ...reading) {
	runbooks, err := conformance.Runbooks()
	if err != nil || len(runbooks) == 0 {
		t.Fatalf("no runbooks: %v", err)
	}
	for _, c := range append(conformance.Cases(), runbooks...) {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, c)
			want := tr.check(c.Request)
			if err := c.Verify(want.verdict, strings.Fields(want.rules), want.runs); err != nil {
				t.Fatal(err)
			}
			for _, d := range readings {
				named, answered := c.Fits(d.Dialect)
				if !named {
					continue
				}
				tr.lenient = !answered
				body, expressible := c.Whole(d.Dialect)
				for surface, got := range map[string]outcome{
					"check": tr.check(body), "judge": tr.judge(d.Dialect, body), "plain": tr.proxy(d, false, expressible), "streamed": tr.proxy(d, true, expressible),
				} {
					if exact := expressible || surface == "streamed" && d.streamsText; exact && got != want || !exact && got.runs != "" {
						t.Errorf("%s, %s: got %q, want %q", d.Name, surface, got, want)
					}
				}
			}
		})
	}
}

func (t trial) check(body string) (got outcome) {
	err := check.Checker{Policy: t.gate.CurrentPolicy(), Now: t.gate.Store.Now()}.File(t.ID, body, func(r check.Result) {
		if line := rawjson.Value(r.JSON()); r.Call.ID == conformance.CallID {
			got = outcomeOf(line)
			if r.Verdict.Runs() {
				got.runs = running(r.Call.Tool, cmp.Or(string(line.Get("arguments")), r.Call.Arguments))
			}
		}
	})
	if err != nil {
		t.Log(err)
	}
	return got
}

// post gives each surface a caller of its own, so that none remembers another's calls.
func (t trial) post(h http.Handler, route, body, caller string, grant []byte) string {
	r, w := httptest.NewRequest(http.MethodPost, route, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set(gate.CallerHeader, caller)
	if grant != nil {
		r.Header.Set(proxy.GrantHeader, string(grant))
	}
	h.ServeHTTP(w, r)
	if w.Code != http.StatusOK {
		t.Log(caller, w.Body)
	}
	return w.Body.String()
}

func (t trial) judge(d conformance.Dialect, body string) (got outcome) {
	answer := t.post(judgeapi.Handler{Gate: t.gate}, "/v1/judge", body, "judge "+d.Name, nil)
	for line := range rawjson.Value(answer).Get("calls").Elements() {
		if id := line.Get("call_id").Text(); id != conformance.CallID {
			t.Errorf("%s: the earlier call %s was judged again", d.Name, id)
		}
		got = outcomeOf(line)
		if line.Get("released") == "true" {
			got.runs = running(line.Get("tool").Text(), string(line.Get("arguments")))
		}
	}
	return got
}

type roundTrip func(*http.Request) *http.Response

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

// proxy has the mock make the call, and give up if it is asked again.
func (t trial) proxy(d reading, stream, expressible bool) outcome {
	reply := mock.Reply{Calls: []mock.Call{{Tool: t.call.Tool, Arguments: t.call.Arguments}}}
	model := mock.Model(func([]mock.Step) (next mock.Reply) {
		next, reply = reply, mock.Reply{Text: "I will leave it."}
		return next
	})
	upstream := roundTrip(func(r *http.Request) *http.Response {
		defer r.Body.Close()
		if t.lenient {
			r.Body = io.NopCloser(strings.NewReader(t.Opening(d.Dialect, stream)))
		}
		w := httptest.NewRecorder()
		model.ServeHTTP(w, r)
		if w.Code != http.StatusOK {
			t.Errorf("%s: the provider rejects the request: %s", d.Name, w.Body)
		}
		response := w.Result()
		if !expressible && (!stream || !d.streamsText) {
			response.Body = io.NopCloser(strings.NewReader(d.spoil(w.Body.String(), t.call.Arguments)))
		}
		return response
	})
	p := proxy.New(proxy.Config{Gate: t.gate, Upstream: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Transport: upstream})
	return d.received(t.post(p, d.Path(stream), t.Prompt(d.Dialect, stream), fmt.Sprint(d.Name, stream), t.Grant))
}
