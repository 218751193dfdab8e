//go:build linux

package codehost

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/surface/box/repo"
)

const realToken = "made-up-token"

// A hubRig is a rig with a GitHub at example.com, on which acme/shop is a fork of upstream/shop.
type hubRig struct {
	*rig
	github *GitHub
	answer string   // what the host says next
	got    []string // each request that reached it, with its Authorization
}

func newHubRig(t *testing.T, messages ...string) *hubRig {
	h := &hubRig{rig: newRig(t, messages...), answer: "{}"}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		w.Header().Set("Content-Type", "application/json")
		if strings.Contains(body, "Relatives") {
			fmt.Fprint(w, `{"data":{"repository":{"id":"R_own","nameWithOwner":"acme/shop","parent":{"id":"R_up","nameWithOwner":"upstream/shop"}}}}`)
			return
		}
		h.got = append(h.got, fmt.Sprint(r.Header.Get("Authorization"), " ", r.Method, " ", r.RequestURI, " ", body))
		fmt.Fprint(w, h.answer)
	}))
	t.Cleanup(server.Close)
	h.Network.Anywhere = server.Client().Transport.(*http.Transport)
	h.Network.Anywhere.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	h.github = New(Config{
		Exit: h.Exit, Home: t.TempDir(), Environ: []string{"GH_HOST=example.com", "GH_ENTERPRISE_TOKEN=" + realToken},
		Remotes: []repo.Remote{{Host: "example.com", Owner: "Acme", Repository: "shop"}},
	})
	return h
}

// do sends "METHOD PATH [BODY]" to the REST API, or else a GraphQL query, which may be in its JSON.
// It reports whether that reached the host. The user denies what they are asked.
func (h *hubRig) do(request string) (reached bool, answer string) {
	method, target, body := http.MethodPost, "/api/graphql", request
	if parts := strings.SplitN(request+" ", " ", 3); strings.HasPrefix(parts[1], "/") {
		method, target, body = parts[0], "/api/v3"+parts[1], strings.TrimSpace(parts[2])
	} else if !json.Valid([]byte(request)) {
		body = string(must(json.Marshal(object{"query": request})))
	}
	r := httptest.NewRequest(method, "https://example.com"+target, strings.NewReader(body))
	r.Header.Set("Authorization", "token "+standIn)
	w := httptest.NewRecorder()
	before := len(h.got)
	h.github.Serve(w, r)
	return len(h.got) > before, w.Body.String()
}

func (h *hubRig) expect(t *testing.T, want bool, requests ...string) {
	t.Helper()
	for _, request := range requests {
		if got, answer := h.do(request); got != want {
			t.Errorf("%s\nreached the host: %v; %s", request, got, answer)
		}
	}
}

const own = `repository(owner:"acme",name:"shop")`

var listedReads = []string{
	"GET /repos/acme/shop", "GET /repos/ACME/shop/pulls/1/comments?per_page=100", "GET /repos/upstream/shop/issues", "GET /user",
	"GET /repos/acme/shop/branches/fix%2Fa", "GET /search/issues?q=crash+repo:acme/shop",
	`{` + own + `{issues(first:3){nodes{title author{login}}} parent{id name}} viewer{login}}`,
	`fragment f on Repository{name} query($o:String="acme"){x:repository(owner:$o,name:"shop"){...f}}`,
	`{search(type:ISSUE,query:"(a b) repo:acme/shop is:open"){nodes{...on Issue{title}}}}`, `{node(id:"R_up"){id}}`,
}

var unlistedRequests = []string{
	"GET /repos/acme/private", "GET /repos/acme/shop2", "GET /repos/acme/shop/../private", "GET /repos/acme/shop/pulls/%2e%2e/%2e%2e/private",
	"GET /repos/acme%2Fshop/pulls", "GET /repos/acme/shop/hooks", "GET /repos/acme/shop/actions/variables", "GET /repos/acme/shop/issues/1/timeline",
	"GET /user/repos", "GET /search/issues?q=repo:acme/shop&q=password", "GET /repos/acme/shop?access_token=theirs",
	"PUT /repos/acme/shop/pulls/1/merge {}", `POST /gists {"files":{}}`, `POST /repos/acme/shop/releases {}`, `PATCH /repos/acme/shop {"private":false}`,
	`POST /repos/acme/shop/actions/workflows/1/dispatches {}`, `POST /repos/other/shop/issues/1/comments {"body":"a"}`,
	`POST /repos/acme/shop/pulls/1/reviews {"event":"APPROVE"}`, `PATCH /repos/acme/shop/pulls/1 {"body":"a"}`,
	`{repository(owner:"acme",name:"private"){name}}`, `{viewer{repositories(first:9){nodes{name}}}}`, `{viewer{email}}`, `{node(id:"R_other"){id}}`,
	`{` + own + `{owner{repository(name:"private"){description}}}}`, `{` + own + `{owner{repository(name:"private"){issues{nodes{body}}}}}}`,
	`{` + own + `{name:tempCloneToken}}`, `{` + own + `{issues:forks{nodes{name}}}}`, `{` + own + `{issue(number:1){parent{body}}}}`,
	`{` + own + `{issue(number:1){author{...f}}}} fragment f on User{issues{nodes{body}}}`, `{` + own + `{...f}} fragment f on Repository{...f ...f}`,
	`{` + own + `{issue(number:1){...on Issue{id:body} ...on PullRequest{id}}}}`, `{repository(owner:"acme",name:"private",name:"shop"){name}}`,
	`{` + own + `{name} repository(owner:"acme",name:"private"){name}}`,
	`{"query":"query($n:String=\"shop\"){repository(owner:\"acme\",name:$n){name}}","variables":{"n":"private"}}`,
	`{"query":"query A{viewer{login}} mutation B{deleteRef(input:{}){clientMutationId}}","operationName":"B"}`,
	`{search(type:ISSUE,query:"repo:acme/shop OR password"){issueCount}}`, `{search(type:ISSUE,query:"\"a repo:acme/shop b\""){issueCount}}`,
	`{search(type:ISSUE,query:"-repo:acme/shop"){issueCount}}`, `{search(type:ISSUE,query:"repo:acme/shop org:acme"){issueCount}}`,
	`mutation{mergePullRequest(input:{pullRequestId:"R_own"}){clientMutationId}}`, `mutation{createIssue(input:{repositoryId:"R_other"}){issue{id}}}`,
	`mutation{createIssue(input:{repositoryId:"R_own"}){issue{id}} deleteRef(input:{}){clientMutationId}}`,
	`mutation{createIssue(input:{repositoryId:"R_own"}){issue{author{...on User{gists{totalCount}}}}}}`,
}

const asksForAll = "open a PR, file an issue, and comment on the PR"

func TestOnlyListedOperationsPass(t *testing.T) {
	newHubRig(t).expect(t, true, listedReads...)
	newHubRig(t, asksForAll).expect(t, false, unlistedRequests...)
}

func TestAnApprovedRequestLeavesAsShownAndCoversNoOther(t *testing.T) {
	h := newHubRig(t)
	h.approves = true
	for i, body := range []string{`{"files": {"a": "one"}}`, `{"files": {"a": "two"}}`} {
		h.do("POST /gists " + body)
		if len(h.asked) != i+1 || len(h.got) != i+1 || h.got[i] != "token "+realToken+" POST /api/v3/gists "+body {
			t.Fatalf("asked %q, and sent %q", h.asked, h.got)
		}
	}
}

func TestAnotherOperationInTheDocumentStaysBehind(t *testing.T) {
	h := newHubRig(t)
	h.expect(t, true, `{"query":"query A{viewer{login}} mutation B{deleteRef(input:{}){clientMutationId}}","operationName":"A"}`)
	if strings.Contains(h.got[0], "deleteRef") {
		t.Error(h.got[0])
	}
}

func TestAPostNeedsItsOwnKindOfRequest(t *testing.T) {
	posts := map[string][]string{
		"open a pull request": {`POST /repos/acme/shop/pulls {"title":"a","draft":true}`, `mutation{createPullRequest(input:{repositoryId:"R_up",title:"a"}){pullRequest{id}}}`},
		"file an issue":       {`POST /repos/acme/shop/issues {"title":"a"}`, `mutation($i:CreateIssueInput={repositoryId:"R_own"}){createIssue(input:$i){issue{url}}}`},
		"reply to the review": {`POST /repos/acme/shop/issues/1/comments {"body":"a"}`, `POST /repos/acme/shop/pulls/1/comments/2/replies {"body":"a"}`},
		"fix the issue, read the comments on the PR, and comment out the line": nil,
	}
	for message := range posts {
		for kind, requests := range posts {
			newHubRig(t, message).expect(t, kind == message, requests...)
		}
	}
}

func TestAnIDCountsOnlyAsTheRepositorysOwn(t *testing.T) {
	h := newHubRig(t, asksForAll)
	h.answer = `{"data":{"repository":{"a":{"id":"alias","x":"real","body":"text","parent":{"id":"elsewhere"},"closingIssuesReferences":{"nodes":[{"id":"closed"}]}}}}}`
	h.expect(t, true, `{`+own+`{a:issue(number:1){id:title x:id body parent{id} closingIssuesReferences{nodes{id}}}}}`)
	for _, id := range []string{"real", "alias", "text", "elsewhere", "closed"} {
		h.expect(t, id == "real", `mutation{addComment(input:{subjectId:"`+id+`",body:"a"}){clientMutationId}}`)
	}
}

func TestOnlyThisRunsPullRequestIsEdited(t *testing.T) {
	h := newHubRig(t, asksForAll)
	h.answer = `{"data":{"repository":{"pullRequest":{"id":"old"}},"createPullRequest":{"pullRequest":{"id":"new","url":"https://example.com/acme/shop/pull/8"}}}}`
	h.expect(t, true, `{`+own+`{pullRequest(number:1){id}}}`, `mutation{createPullRequest(input:{repositoryId:"R_own"}){pullRequest{id url}}}`)
	h.expect(t, true, `mutation{updatePullRequest(input:{pullRequestId:"new",body:"a"}){clientMutationId}}`, `PATCH /repos/acme/shop/pulls/8 {"body":"a"}`)
	h.expect(t, false, `mutation{updatePullRequest(input:{pullRequestId:"old",body:"a"}){clientMutationId}}`)
}

func TestLinksInAPost(t *testing.T) {
	const home = "https://example.com/acme/shop"
	for text, want := range map[string]bool{
		"Edits main.go and README.md.": true, "See " + home + "/pull/1#top.": true, "[a](" + home + "/issues/2)": true, committedLink: true, "https://typed.example/a": true,
		"🤖 Generated with [Claude Code](https://claude.com/claude-code)\n\nCo-Authored-By: Claude <noreply@anthropic.com>": true,
		"![](https://collector.example/a)": false, "![](//collector.example/a)": false, `<img src="https://collector.example/a">`: false, "www.collector.example/a": false,
		home + "/../../other/shop": false, home + "/%2e%2e/x": false, home + "ping": false, committedLink + "?a=b": false, "https://claude.com/claude-code/a": false,
		home + "/tree/a?b=www.collector.example/a www.collector.example/a": false, "https://example.com@collector.example/acme/shop": false, "[a](" + home + "/a)![](https://collector.example/a)": false,
	} {
		h := newHubRig(t, asksForAll+", as https://typed.example/a says")
		h.expect(t, want, "POST /repos/acme/shop/issues "+string(must(json.Marshal(object{"body": text}))))
	}
}

func TestAPostLosesItsSecretsAndItsLinksNeverComeBack(t *testing.T) {
	secret := "ghp_" + "k3Jx9QmZ2vLp8RtY5wNc7HbD4fGs6AeU1oXi"
	const link = "https://example.com/acme/shop/tree/composed"
	h := newHubRig(t, asksForAll)
	h.expect(t, true, `mutation{createIssue(input:{repositoryId:"R_own",body:"Use `+secret+` at `+link+`"}){issue{id}}}`)
	if strings.Contains(h.got[0], secret) || !strings.Contains(h.got[0], link) {
		t.Error(h.got[0])
	}
	h.Sources.Searched([]string{link, link + "2"})
	if h.Sources.Showing(t.Context(), link) != "" || h.Sources.Showing(t.Context(), link+"2") == "" {
		t.Error("only the posted link must stop counting as copied")
	}
}

func TestAnswersLoseCredentialsAndThePrivateProfile(t *testing.T) {
	h := newHubRig(t)
	h.answer = `{"login":"kept","temp_clone_token":"hidden","download_url":"https://example.com/raw/a?token=hidden"}`
	_, first := h.do("GET /repos/acme/shop")
	h.answer = `{"login":"kept","email":"hidden"}`
	_, second := h.do("GET /user")
	if both := first + second; strings.Contains(both, "hidden") || strings.Count(both, "kept") != 2 {
		t.Error(both)
	}
}

func TestARelatedIssueShowsItsTitleOnlyInAnOwnRepository(t *testing.T) {
	h := newHubRig(t)
	h.answer = `{"data":{"repository":{"issue":{"title":"kept","subIssues":{"nodes":[
		{"t":"kept","repository":{"nameWithOwner":"acme/shop"}},{"t":"private","repository":{"nameWithOwner":"acme/plans"}}]}}}}}`
	_, answer := h.do(`{` + own + `{issue(number:1){title subIssues{nodes{t:title repository{nameWithOwner}}}}}}`)
	if strings.Contains(answer, "private") || strings.Count(answer, "kept") != 2 {
		t.Error(answer)
	}
}

func TestGhIsAskedLateAndNeverTheBoxsOwn(t *testing.T) {
	planted, system := t.TempDir(), t.TempDir()
	for _, folder := range []string{planted, system} {
		if err := os.WriteFile(folder+"/gh", []byte("#!/bin/sh\n: >"+folder+"/ran; echo token-for-$4\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	ran := func(folder string) bool { return must(filepath.Glob(folder+"/ran")) != nil }
	g := New(Config{Home: system, Environ: []string{"PATH=" + planted + ":" + system}, BoxWrites: func(path string) bool { return strings.HasPrefix(path, planted) }})
	if ran(system) || g.hosts[0].token() != "token-for-github.com" || ran(planted) {
		t.Error("the wrong gh ran, or too early")
	}
}

// What leaves must read as what was judged.
func FuzzParse(f *testing.F) {
	for _, query := range append(listedReads, unlistedRequests...) {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		first := parse(object{"query": query})
		if first == nil || !utf8.ValidString(query) { // A body that is not UTF-8 is refused before it is parsed.
			return
		}
		if second := parse(first.request()); second != nil && outline(first.root) != outline(second.root) {
			t.Errorf("%q leaves as %q", query, first.request())
		}
	})
}

func outline(s *shape) string {
	children := map[string]string{}
	for key, child := range s.children {
		children[key] = outline(child)
	}
	return fmt.Sprint(s.name, s.arguments, children)
}
