package console

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

const token = "the-right-token"

// fixture returns a console whose queue holds call 1, which can be remembered, and call 2, which cannot.
func fixture(t testing.TB) Config {
	t.Helper()
	st, err := store.Open(store.Memory)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	call := store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"}
	state, err := st.State()
	if err == nil {
		err = st.Append(state, []store.Entry{
			{Record: call, Request: &store.Request{Digest: "1", Approval: &core.Approval{Tool: call.Tool}}},
			{Record: call, Request: &store.Request{Digest: "2", Whole: "to: 2"}},
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return Config{Store: st, Token: token, Hosts: []string{"fence.example", "exact.example:8443"}}
}

type header = map[string]string

// ask hands a new replica a request with the token, and with any headers changed.
func ask(c Config, route, body string, changed header) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Host = cmp.Or(changed["Host"], "127.0.0.1:8788")
	r.Header.Set("Authorization", "Bearer "+c.Token)
	for name, value := range changed {
		r.Header.Set(name, value)
	}
	New(c).ServeHTTP(w, r)
	return w
}

var (
	reads  = []string{"GET /api/state", "GET /api/records", "GET /api/records/1", "GET /api/tallies", "GET /api/export?format=csv"}
	orders = []string{"POST /api/approve", "POST /api/deny", "POST /api/revoke", "POST /api/pause", "POST /api/resume", "POST /api/attend", "POST /api/verify"}
)

func wantUnchanged(t *testing.T, st *store.Store) {
	t.Helper()
	head, err := st.Head(t.Context())
	if attended, _ := st.Attended(t.Context(), ""); head.Seq != 2 || attended {
		t.Errorf("the store changed: head %d, attended %t, %v", head.Seq, attended, err)
	}
}

func TestGuardsRefuse(t *testing.T) {
	c := fixture(t)
	for _, test := range []struct {
		header header
		status int
	}{
		{header{"Authorization": ""}, 401},
		{header{"Authorization": "Bearer "}, 401},
		{header{"Authorization": "Bearer " + token[:5]}, 401},
		{header{"Authorization": "Bearer " + token + "x"}, 401},
		{header{"Authorization": "", "Cookie": "token=" + token}, 401},
		{header{"Host": "rebound.test:8788"}, 403},
		{header{"Host": "localhost.evil.test"}, 403},
		{header{"Host": "127.0.0.1.evil.test"}, 403},
		{header{"Host": "exact.example:1"}, 403},
		{header{"Origin": "https://evil.test"}, 403},
		{header{"Origin": "http://127.0.0.1:3000"}, 403},
		{header{"Origin": "null"}, 403},
		{header{"Sec-Fetch-Site": "same-site"}, 403},
	} {
		for _, route := range append(reads, orders...) {
			if w := ask(c, strings.Split(route, "?")[0]+"?token="+token, `{"id":1,"scope":"once"}`, test.header); w.Code != test.status || strings.Contains(w.Body.String(), "send_email") {
				t.Errorf("%s with %v: %d %s", route, test.header, w.Code, w.Body)
			}
		}
	}
	if w := ask(Config{Store: c.Store}, "GET /api/state", "", nil); w.Code != http.StatusUnauthorized {
		t.Errorf("an empty token logs in: %d", w.Code)
	}
	for _, path := range []string{"//api/state", "/x/../api/state", "/%61pi/state", "/api%2fstate", "/api/./state", "/api"} {
		if w := ask(c, "GET "+path, "", header{"Authorization": ""}); w.Code == http.StatusOK {
			t.Errorf("%s needs no token: %s", path, w.Body)
		}
	}
	wantUnchanged(t, c.Store)
}

func TestGuardsAdmit(t *testing.T) {
	c := fixture(t)
	for _, h := range []header{
		{"Origin": "http://127.0.0.1:8788", "Sec-Fetch-Site": "same-origin"},
		{"Host": "LOCALHOST:9000"},
		{"Host": "[::1]:8788"},
		{"Host": "fence.example:8788"},
		{"Host": "exact.example:8443", "Origin": "https://exact.example:8443"},
		{"Origin": "https://fence.example"}, // a load balancer rewrote Host
	} {
		if w := ask(c, "GET /api/state", "", h); !strings.Contains(w.Body.String(), "send_email") {
			t.Errorf("%v: %d %s", h, w.Code, w.Body)
		}
	}
}

func TestGetChangesNothing(t *testing.T) {
	c := fixture(t)
	for _, route := range append(reads, orders...) {
		_, path, _ := strings.Cut(route, " ")
		if w := ask(c, "GET "+path, `{"id":1,"scope":"once"}`, nil); (w.Code == http.StatusOK) != strings.HasPrefix(route, "GET") {
			t.Errorf("GET %s: %d", path, w.Code)
		}
	}
	wantUnchanged(t, c.Store)
}

func hashOf(t *testing.T, st *store.Store, id int64) string {
	state, stateErr := st.CurrentState(t.Context())
	records, err := st.Records(t.Context(), store.Filter{After: id - 1, Limit: 1})
	switch {
	case stateErr != nil || err != nil:
		t.Fatal(stateErr, err)
	case len(state.Remembered) > 0 && state.Remembered[0].ID == id:
		return state.Remembered[0].Hash
	case len(records) > 0:
		return records[0].Hash
	}
	return ""
}

func TestOrders(t *testing.T) {
	c := fixture(t)
	for _, step := range []struct {
		route, body string
		status      int
		holds       string
	}{
		{"POST /api/approve", `{"id":1}`, 400, "scope"},
		{"POST /api/approve", `id=1`, 400, "JSON"},
		{"POST /api/pause", `{"name":"` + strings.Repeat("x", maxBody) + `"}`, 400, "too large"},
		{"GET /api/records?before=x", "", 400, "whole number"},
		{"POST /api/approve", `{"id":9,"scope":"once"}`, 404, "no record 9"},
		{"GET /api/records?since=yesterday", "", 400, "must be a time"},
		{"GET /api/export?format=xml", "", 400, "jsonl or csv"},
		{"POST /api/approve", `{"id":1,"hash":"HASH","scope":"once","name":" "}`, 400, "needs the name"},
		{"POST /api/deny", `{"id":1,"hash":"HASH","name":""}`, 400, "needs the name"},
		{"POST /api/pause", `{"app":"unknown"}`, 404, "no server has"},
		{"POST /api/approve", `{"id":2,"hash":"HASH","scope":"always"}`, 409, "only be approved once"},
		{"POST /api/approve", `{"id":1,"hash":"HASH","scope":"always","name":"Da\nna"}`, 200, ""},
		{"POST /api/approve", `{"id":1,"hash":"HASH","scope":"once"}`, 409, "already approved"},
		{"GET /api/state", "", 200, `"by":"console:Da\\nna"`},
		{"POST /api/approve", `{"id":2,"scope":"once"}`, 409, "not what you were shown"},
		{"POST /api/deny", `{"id":2,"hash":"000000000000"}`, 409, "not what you were shown"},
		{"POST /api/revoke", `{"id":3}`, 409, "not what you were shown"},
		{"GET /api/state", "", 200, `"whole":"to: 2"`},
		{"POST /api/revoke", `{"id":3,"hash":"HASH"}`, 200, ""},
		{"POST /api/pause", `{"name":""}`, 200, ""},
		{"POST /api/approve", `{"id":2,"hash":"HASH","scope":"once"}`, 423, "paused"},
		{"POST /api/deny", `{"id":2,"hash":"HASH"}`, 200, ""},
		{"POST /api/resume", `{"name":""}`, 400, "needs the name"},
		{"GET /api/state", "", 200, `"paused":true,"queue":[],"remembered":[]`},
		{"GET /api/records?kind=deny", "", 200, `"ref":2,"by":"console:Kim"`},
		{"GET /api/tallies", "", 200, `"calls":2`},
		{"POST /api/verify", "", 200, `"records":6`},
	} {
		// HASH stands for what the page was shown under the order's id.
		var o order
		if json.Unmarshal([]byte(step.body), &o) == nil {
			step.body = strings.Replace(step.body, "HASH", hashOf(t, c.Store, o.ID), 1)
			step.body = strings.Replace(step.body, "{", `{"name":"Kim",`, 1) // A name of the step's own comes later, and wins.
		}
		if w := ask(c, step.route, step.body, nil); w.Code != step.status || !strings.Contains(w.Body.String(), step.holds) {
			t.Errorf("%s %.50s: got %d %s, want %d and %s", step.route, step.body, w.Code, w.Body, step.status, step.holds)
		}
	}
}

func TestOnlyAResumeThatEndsAPauseIsRecorded(t *testing.T) {
	c := fixture(t)
	must(t, c.Store.SetPaused("", true, "test:Kim"))
	must(t, c.Store.SetPaused("billing", true, "test:Kim"))
	for _, app := range []string{"shop", "", "", "billing", "billing"} {
		if w := ask(c, "POST /api/resume", `{"name":"Kim","app":"`+app+`"}`, nil); w.Code != http.StatusOK {
			t.Errorf("resuming %q: got %d %s", app, w.Code, w.Body)
		}
	}
	records, err := c.Store.Records(t.Context(), store.Filter{Kind: store.KindResume, Limit: 10})
	must(t, err)
	if len(records) != 2 || records[0].App != "" || records[1].App != "billing" {
		t.Errorf("got the records %+v", records)
	}
}

func TestPagesAreSelfContainedAndCannotBeFramed(t *testing.T) {
	w := ask(fixture(t), "GET /", "", header{"Authorization": ""})
	if policy := w.Header().Get("Content-Security-Policy"); w.Code != http.StatusOK || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("got %d with the policy %q", w.Code, policy)
	}
	banned := regexp.MustCompile(`(inner|outer|Adjacent)HTML|https?://[^"]*`)
	files, _ := fs.Glob(web, "web/*")
	for _, name := range files {
		text, _ := web.ReadFile(name)
		for _, found := range banned.FindAllString(string(text), -1) {
			if found != "http://www.w3.org/2000/svg" {
				t.Errorf("%s has %s", name, found)
			}
		}
	}
}

// BenchmarkPages reads each page with a full queue of calls that have many arguments.
func BenchmarkPages(b *testing.B) {
	c := fixture(b)
	call := store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"}
	call.Args = slices.Repeat([]core.Traced{{Arg: core.Arg{Path: "body", Value: strings.Repeat("連絡", 50)}}}, 20)
	state, err := c.Store.State()
	for n := 0; n < 5000 && err == nil; n++ {
		err = c.Store.Append(state, []store.Entry{{Record: call, Request: &store.Request{Digest: strconv.Itoa(n), Whole: "to: 2"}}})
	}
	for _, route := range reads {
		b.Run(strings.TrimPrefix(route, "GET /api/"), func(b *testing.B) {
			for b.Loop() {
				if w := ask(c, route, "", nil); err != nil || w.Code != http.StatusOK {
					b.Fatal(err, w.Code)
				}
			}
		})
	}
}
