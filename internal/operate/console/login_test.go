package console_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/store"
)

// A company has a provider and a store. Each request goes to a new replica of its console.
type company struct {
	*testing.T
	provider *mockoidc.MockOIDC
	store    *store.Store
	secret   string
	token    string
}

func newCompany(t *testing.T) *company {
	provider, err := mockoidc.Run()
	c := &company{T: t, provider: provider}
	c.check(err)
	t.Cleanup(func() { provider.Server.Close() })
	c.secret = provider.ClientSecret
	c.store, err = store.Open(store.Memory)
	c.check(err)
	t.Cleanup(func() { c.store.Close() })
	return c
}

func (c *company) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

type object = map[string]any

// send returns the status and the answer. Headers come in pairs of name and value.
func (c *company) send(route, token string, body object, headers ...string) (int, object) {
	c.Helper()
	text, err := json.Marshal(body)
	c.check(err)
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(string(text))), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	console.New(console.Config{Store: c.store, Token: c.token, OIDC: &console.OIDC{
		Issuer: c.provider.Issuer(), ClientID: c.provider.ClientID, ClientSecret: c.secret, URL: "http://localhost/",
		GroupsClaim: "groups", Viewers: []string{"audit"}, Approvers: []string{"security"}, Lifetime: time.Hour,
	}}).ServeHTTP(w, r)
	if cookie := w.Header().Get("Set-Cookie"); cookie != "" {
		c.Errorf("%s set the cookie %s", route, cookie)
	}
	var answer object
	_ = json.Unmarshal(w.Body.Bytes(), &answer) // some answers are lists
	return w.Code, answer
}

// An account is an approver with a verified address, but for the claims that it changes.
type account struct {
	*mockoidc.MockUser
	changes object
}

func (a account) Claims(scopes []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	usual, _ := a.MockUser.Claims(scopes, base) // it never fails
	text, _ := json.Marshal(usual)
	claims := jwt.MapClaims{}
	err := json.Unmarshal(text, &claims)
	maps.Copy(claims, a.changes)
	return claims, err
}

// visit follows a login to the provider, and returns what a page would finish it with.
func (c *company) visit(begun, changes object) object {
	c.Helper()
	c.provider.QueueUser(account{&mockoidc.MockUser{Subject: "u-1", Email: "dana@acme.example", EmailVerified: true, Groups: []string{"security"}}, changes})
	request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, begun["page"].(string), nil)
	c.check(err)
	if request.URL.Query().Get("code_challenge_method") != "S256" {
		c.Errorf("no PKCE in %s", request.URL)
	}
	response, err := new(http.Transport).RoundTrip(request)
	c.check(err)
	response.Body.Close()
	back, err := response.Location()
	c.check(err)
	return object{"attempt": begun["attempt"], "state": back.Query().Get("state"), "code": back.Query().Get("code")}
}

func (c *company) begin() object {
	c.Helper()
	return c.want(200, "POST /api/login/begin", "", nil)
}

func (c *company) want(status int, route, token string, body object) object {
	c.Helper()
	got, answer := c.send(route, token, body)
	if got != status {
		c.Fatalf("%s: status %d, want %d: %v", route, got, status, answer)
	}
	return answer
}

func (c *company) logIn(changes object) string {
	c.Helper()
	return c.want(200, "POST /api/login/finish", "", c.visit(c.begin(), changes))["token"].(string)
}

func (c *company) wantRefusal(back object, reason string) {
	c.Helper()
	answer := c.want(403, "POST /api/login/finish", "", back)
	if text := answer["error"].(string); !strings.Contains(text, reason) || strings.Contains(text, c.secret) || answer["token"] != nil {
		c.Errorf("got %v, want a refusal that says %q", answer, reason)
	}
}

func TestLoginNamesThePersonInTheLog(t *testing.T) {
	for want, changes := range map[string]object{
		"oidc:dana@acme.example":         nil,
		"oidc:subject:u-1":               {"email_verified": false},
		"oidc:subject:dana@acme.example": {"email_verified": nil, "sub": "dana@acme.example"},
		"oidc:lee@acme.example":          {"email_verified": "true", "email": "lee@acme.example", "groups": "security"},
		"oidc:subject:u-2":               {"email": "d\u0430na@acme.example", "sub": "u-2"},
		"console:oidc:dana@acme.example": nil,
	} {
		c := newCompany(t)
		c.token = "a-token-that-was-set"
		token := c.token
		if strings.HasPrefix(want, "oidc:") {
			token = c.logIn(changes)
		}
		c.want(200, "POST /api/pause", token, object{"name": "oidc:dana@acme.example"})
		records, err := c.store.Records(t.Context(), store.Filter{Limit: 10})
		if len(records) != 1 || records[0].By != want {
			t.Errorf("got %+v, %v; want one record by %s", records, err, want)
		}
	}
}

func TestLoginRefusesBadIDTokens(t *testing.T) {
	c := newCompany(t)
	for reason, changes := range map[string]object{
		"audience":           {"aud": "another-client"},
		"another client":     {"aud": []string{c.provider.ClientID, "another-client"}, "azp": "another-client"},
		"expired":            {"exp": time.Now().Add(-time.Minute).Unix()},
		"different provider": {"iss": "https://other.example"},
		"nonce":              {"nonce": nil},
		"no usable subject":  {"sub": "", "email_verified": false},
		"no group":           {"groups": []string{"Security", "sales"}},
	} {
		c.wantRefusal(c.visit(c.begin(), changes), reason)
	}
}

func TestLoginRefusalKeepsTheClientSecret(t *testing.T) {
	c := newCompany(t)
	c.secret = "the-secret-of-last-year"
	c.wantRefusal(c.visit(c.begin(), nil), "invalid_client")
}

func TestLoginBelongsToItsTabAndWorksOnce(t *testing.T) {
	c := newCompany(t)
	begun := c.begin()
	mine, theirs := c.visit(begun, nil), c.visit(c.begin(), nil)
	c.wantRefusal(object{"attempt": mine["attempt"], "state": theirs["state"], "code": theirs["code"]}, "not begun in this tab")
	c.wantRefusal(object{"state": theirs["state"], "code": theirs["code"]}, "not begun in this tab")
	c.wantRefusal(object{"attempt": mine["attempt"], "state": mine["state"], "code": theirs["code"]}, "invalid_grant")
	token := c.want(200, "POST /api/login/finish", "", mine)["token"].(string)
	c.wantRefusal(mine, "invalid_grant")
	c.want(200, "POST /api/login/end", token, nil)
	c.wantRefusal(c.visit(begun, nil), "used already") // the same state, with a new code
	if page, _ := url.QueryUnescape(begun["page"].(string)); strings.Contains(page, begun["attempt"].(string)) {
		t.Error("the attempt's secret went to the provider")
	}
}

func TestLoginEnds(t *testing.T) {
	c := newCompany(t)
	now := time.Now()
	c.store.Now = func() time.Time { return now }
	first, second := c.logIn(nil), c.logIn(nil)
	c.want(200, "POST /api/login/end", first, nil)
	c.want(401, "GET /api/state", first, nil)
	now = now.Add(time.Hour - time.Second)
	c.want(200, "GET /api/state", second, nil)

	clientID := c.provider.ClientID
	c.provider.ClientID = "another-console"
	c.want(401, "GET /api/state", second, nil)
	c.provider.ClientID = clientID

	now = now.Add(time.Second)
	for _, token := range []string{second, "", "null"} {
		c.want(401, "GET /api/state", token, nil)
	}
}

func TestLoginTakesNoRequestFromOtherPages(t *testing.T) {
	c := newCompany(t)
	token := c.logIn(nil)
	for _, route := range []string{"POST /api/login/begin", "POST /api/login/finish", "POST /api/login/end", "POST /api/pause", "GET /api/me"} {
		for _, header := range [][]string{{"Origin", "http://localhost:3000"}, {"Sec-Fetch-Site", "cross-site"}} {
			if status, answer := c.send(route, token, nil, header...); status != 403 || !strings.Contains(answer["error"].(string), "other pages") {
				t.Errorf("%s with %v: %d %v", route, header, status, answer)
			}
		}
	}
}

func TestLoginOfAViewerChangesNothing(t *testing.T) {
	c := newCompany(t)
	state, err := c.store.State()
	c.check(err)
	c.check(c.store.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block"}, Request: &store.Request{Whole: "to: x"}}}))
	before, err := c.store.Head(t.Context())
	c.check(err)
	viewer := c.logIn(object{"groups": []string{"audit"}})
	if queue := c.want(200, "GET /api/state", viewer, nil)["queue"].([]any); len(queue) != 1 {
		t.Errorf("the viewer sees %v", queue)
	}
	order := object{"id": before.Seq, "hash": before.Hash, "scope": "once", "name": "Dana"}
	for _, route := range []string{"approve", "deny", "pause", "resume"} {
		c.want(403, "POST /api/"+route, viewer, order)
	}
	c.send("POST /api/attend", viewer, order)
	after, err := c.store.Head(t.Context())
	c.check(err)
	if attended, _ := c.store.Attended(t.Context(), ""); attended || after != before {
		t.Errorf("attended %t, head %v", attended, after)
	}
	c.want(200, "POST /api/approve", c.logIn(nil), order)
}

func TestLoginOutlastsItsProvider(t *testing.T) {
	c := newCompany(t)
	token := c.logIn(nil)
	c.check(c.provider.Server.Close())
	c.want(503, "POST /api/login/begin", "", nil)
	c.want(200, "GET /api/state", token, nil)
}

func TestLoginForOneApplication(t *testing.T) {
	c := newCompany(t)
	c.check(c.store.PublishApps([]store.App{{Name: "billing", Approvers: []string{"finance"}}, {Name: "hiring", Viewers: []string{"people"}}}))
	state, err := c.store.State()
	c.check(err)
	for _, app := range []string{"billing", "hiring"} {
		call := store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block", Detail: store.Detail{App: app}}
		c.check(c.store.Append(state, []store.Entry{{Record: call, Request: &store.Request{Whole: "to: " + app}}}))
	}
	for group, want := range map[string]struct {
		app      string
		approval int
	}{"finance": {"billing", 200}, "people": {"hiring", 403}} {
		token := c.logIn(object{"groups": group})
		records := c.want(200, "GET /api/records", token, nil)["records"].([]any)
		if len(records) != 1 || records[0].(object)["app"] != want.app {
			t.Fatalf("%s sees %v", group, records)
		}
		call := records[0].(object)
		c.want(want.approval, "POST /api/approve", token, object{"id": call["seq"], "hash": call["hash"], "scope": "once"})
		c.want(403, "POST /api/pause", token, nil)
	}

	token := c.logIn(object{"groups": "finance"})
	c.check(c.store.PublishApps(nil, "billing"))
	c.want(403, "GET /api/records", token, nil)
	c.want(200, "POST /api/login/end", token, nil)
}

func TestRequesterIsKnownByEachOfTheirNames(t *testing.T) {
	c := newCompany(t)
	token := c.logIn(object{"email_verified": nil, "preferred_username": "dana", "upn": "d@corp.example"})
	state, err := c.store.State()
	c.check(err)
	for requester, status := range map[string]int{"Dana@acme.example": 403, "u-1": 403, "dana": 403, "d@corp.example": 403, "lee": 200, "": 200} {
		entries := []store.Entry{{
			Record:  store.Record{Kind: store.KindCall, Verdict: "block"},
			Request: &store.Request{Digest: requester, Requester: requester, Whole: "amount: 5"},
		}}
		c.check(c.store.Append(state, entries))
		c.want(status, "POST /api/approve", token, object{"id": entries[0].Seq, "hash": entries[0].Hash, "scope": "once"})
	}
}
