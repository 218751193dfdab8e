package console

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// twoApps returns a store with the applications "ours" and "theirs". Each has a pending
// call (1 and 2) and a remembered approval (5 and 6), and "theirs" is paused.
func twoApps(t *testing.T) *store.Store {
	st, err := store.Open(store.Memory)
	must(t, err)
	t.Cleanup(func() { st.Close() })
	must(t, st.PublishApps([]store.App{{Name: "ours"}, {Name: "theirs"}}))
	var entries []store.Entry
	for i, app := range []string{"ours", "theirs", "ours", "theirs"} {
		call := store.Record{Kind: store.KindCall, Tool: app + "_tool", Verdict: "block", Detail: store.Detail{
			App: app, Conversation: "shared", Args: []core.Traced{{Arg: core.Arg{Path: "to", Value: "a@b.example"}}},
		}}
		entries = append(entries, store.Entry{Record: call, Request: &store.Request{
			App: app, Digest: fmt.Sprint(i), Whole: app, Approval: &core.Approval{Tool: call.Tool},
		}})
	}
	state, err := st.State()
	must(t, err)
	must(t, st.Append(state, entries))
	for _, seq := range []int64{3, 4} {
		must(t, st.Approve(store.Ref{Seq: seq, Hash: hashOf(t, st, seq)}, store.Always, "test:Kim"))
	}
	must(t, st.SetPaused("theirs", true, "test:Kim"))
	return st
}

// askAs hands the API a request from a person whom the guard has admitted.
func askAs(p person, st *store.Store, route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	w := httptest.NewRecorder()
	api{st}.routes().ServeHTTP(w, withPerson(httptest.NewRequest(method, path, strings.NewReader(body)), p))
	return w
}

var (
	ourViewer   = person{Name: "Vic", views: []string{"ours"}}
	ourApprover = person{Name: "Ann", views: []string{"ours"}, approves: []string{"ours"}}
)

func TestReadsKeepToThePersonsApplications(t *testing.T) {
	st := twoApps(t)
	theirCall := store.Ref{Seq: 2, Hash: hashOf(t, st, 2)}
	for _, path := range []string{
		"state", "state?app=theirs", "state?app=ours&known=" + theirCall.String(), "records", "records?app=theirs", "records?value=a@b.example",
		"records?conversation=shared", "records?conversation=2", "records?observed=false", "records/2", "records/6", "records/7",
		"tallies", "tallies?app=theirs", "export?format=csv", "export?format=jsonl&app=theirs",
	} {
		shows := func(p person) bool {
			answer := askAs(p, st, "GET /api/"+path, "").Body.String()
			return strings.Contains(answer, "theirs") || strings.Contains(answer, theirCall.Hash)
		}
		if shows(ourViewer) || shows(person{}) || !shows(tokenHolder) {
			t.Errorf("%s shows the other application to its viewer: %t, to nobody: %t, to the token: %t", path, shows(ourViewer), shows(person{}), shows(tokenHolder))
		}
	}
	for _, path := range []string{"state", "records", "records/1", "tallies", "export?format=csv"} {
		if w := askAs(ourViewer, st, "GET /api/"+path, ""); !strings.Contains(w.Body.String(), "ours_tool") {
			t.Errorf("%s hides the person's own application: %s", path, w.Body)
		}
	}
	if w := askAs(ourViewer, st, "GET /api/state", ""); strings.Contains(w.Body.String(), `"approves":true`) {
		t.Errorf("a viewer is offered buttons: %s", w.Body)
	}
}

func TestOrdersKeepToThePersonsRole(t *testing.T) {
	for _, test := range []struct {
		route            string
		id               int64
		app              string
		viewer, approver int
	}{
		{"approve", 1, "", 403, 200}, {"approve", 2, "ours", 404, 404},
		{"deny", 1, "", 403, 200}, {"deny", 2, "ours", 404, 404},
		{"revoke", 5, "", 403, 200}, {"revoke", 6, "ours", 404, 404},
		{"pause", 0, "ours", 403, 200}, {"pause", 0, "theirs", 403, 403}, {"pause", 0, "", 403, 403},
		{"resume", 0, "ours", 403, 200}, {"resume", 0, "theirs", 403, 403}, {"resume", 0, "", 403, 403},
		{"verify", 0, "", 403, 403},
	} {
		st := twoApps(t)
		must(t, st.SetPaused("ours", test.route == "resume", "test:Kim"))
		body := fmt.Sprintf(`{"id":%d,"hash":%q,"scope":"once","app":%q}`, test.id, hashOf(t, st, test.id), test.app)
		viewer, approver := askAs(ourViewer, st, "POST /api/"+test.route, body), askAs(ourApprover, st, "POST /api/"+test.route, body)
		added, err := st.Records(t.Context(), store.Filter{After: 8, Limit: 5})
		must(t, err)
		recorded := len(added) == 1 && strings.HasSuffix(added[0].By, ":Ann")
		if viewer.Code != test.viewer || approver.Code != test.approver || test.approver == 200 && !recorded || test.approver != 200 && len(added) > 0 {
			t.Errorf("%+v: got %d and %d %s, and the records %v", test, viewer.Code, approver.Code, approver.Body, added)
		}
	}
}

func TestOnlyApproversAttend(t *testing.T) {
	st := twoApps(t)
	for _, test := range []struct {
		who  person
		want []string
	}{{ourViewer, nil}, {ourApprover, []string{"ours"}}, {tokenHolder, []string{"", "ours", "theirs"}}} {
		askAs(test.who, st, "POST /api/attend", "{}")
		for _, app := range []string{"", "ours", "theirs"} {
			if attended, err := st.Attended(t.Context(), app); err != nil || attended != slices.Contains(test.want, app) {
				t.Errorf("after %+v, %q is attended: %t, %v", test.who, app, attended, err)
			}
		}
	}
}

func TestPagesHoldEachRecordOnce(t *testing.T) {
	st, random := fixture(t).Store, rand.New(rand.NewPCG(3, 4))
	entries := make([]store.Entry, 1500)
	var observed []int64
	for i := range entries {
		entries[i].Record = store.Record{Kind: store.KindCall, Verdict: "block", Detail: store.Detail{Observed: random.IntN(12) == 0}}
		if entries[i].Observed {
			observed = append(observed, int64(i+3))
		}
	}
	state, err := st.State()
	must(t, err)
	must(t, st.Append(state, entries))
	for order, cursor := range map[string]string{"oldest": "after", "latest": "before"} {
		var seen []int64
		for last, more := int64(0), true; more; last = seen[len(seen)-1] {
			var page struct {
				Records      []store.Record
				Older, Newer bool
			}
			w := askAs(tokenHolder, st, fmt.Sprintf("GET /api/records?observed=true&order=%s&%s=%d", order, cursor, last), "")
			must(t, json.Unmarshal(w.Body.Bytes(), &page))
			for _, record := range page.Records {
				seen = append(seen, record.Seq)
			}
			more = order == "oldest" && page.Newer || order == "latest" && page.Older
		}
		if order == "latest" {
			slices.Reverse(seen)
		}
		if !slices.Equal(seen, observed) {
			t.Errorf("%s first: got %v, want %v", order, seen, observed)
		}
	}
}
