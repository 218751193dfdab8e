//go:build linux

package box_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// hubToken is the user's made-up token. It is in two pieces so that a script can hold them, and not it.
const hubToken = "made-up-" + "hub-token"

// A mockHub is GitHub behind a proxy: Git's own HTTP server, and enough of the API for gh.
type mockHub struct {
	root, proxy string
	authority   *exit.Authority

	mu      sync.Mutex
	changes []string // each request that would change something, with its input
}

func startMockHub(t *testing.T) *mockHub {
	authority, err := exit.NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	hub := &mockHub{root: t.TempDir(), authority: authority}
	server := httptest.NewServer(exit.Front(authority, hub))
	t.Cleanup(server.Close)
	hub.proxy = server.URL
	return hub
}

func (h *mockHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	isUser := password == hubToken || r.Header.Get("Authorization") == "token "+hubToken
	path := strings.TrimPrefix(r.URL.Path, "/api/v3")
	switch {
	case r.Host == "logs.example" && !isUser:
		fmt.Fprint(w, mockZip(map[string]string{"test/1_Run tests.txt": "the log of the run\n"}))
	case strings.HasPrefix(path, "/other/") && !isUser, strings.HasPrefix(path, "/acme/") && isUser:
		git, _ := exec.LookPath("git")
		backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + h.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user"}}
		backend.ServeHTTP(w, r)
	case !isUser:
		w.Header().Set("WWW-Authenticate", `Basic realm="hub"`)
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasSuffix(path, "/graphql"):
		h.graphQL(w, r)
	case r.Method != http.MethodGet:
		h.note(r.Method + " " + path)
	case strings.HasSuffix(path, "/logs"):
		http.Redirect(w, r, "https://logs.example/signed", http.StatusFound)
	case strings.Contains(r.Header.Get("Accept"), "diff"):
		fmt.Fprint(w, "the diff of the pull request\n")
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Oauth-Scopes", "repo, read:org, gist")
		fmt.Fprint(w, strings.ReplaceAll(hubAnswers[strings.TrimPrefix(path, "/repos/acme/shop")], "API", "https://"+r.Host+strings.TrimSuffix(r.URL.Path, path)))
	}
}

const (
	hubRun      = `{"id":5,"workflow_id":3,"name":"CI","display_title":"the title of the run","status":"completed","conclusion":"failure","jobs_url":"API/repos/acme/shop/actions/runs/5/jobs"}`
	hubWorkflow = `{"id":3,"name":"CI","state":"active"}`
)

var hubAnswers = map[string]string{
	"":                     `{"full_name":"acme/shop","temp_clone_token":"` + hubToken + `"}`,
	"/meta":                `{"installed_version":"3.17.0"}`,
	"/actions/runs":        `{"total_count":1,"workflow_runs":[` + hubRun + `]}`,
	"/actions/runs/5":      hubRun,
	"/actions/runs/5/jobs": `{"jobs":[{"id":6,"run_id":5,"name":"test","status":"completed","conclusion":"failure","steps":[{"name":"Run tests","number":1}]}]}`,
	"/actions/workflows":   `{"workflows":[` + hubWorkflow + `]}`,
	"/actions/workflows/3": hubWorkflow,
}

func (h *mockHub) note(change string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changes = append(h.changes, change)
}

func (h *mockHub) changed() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.changes, "\n")
}

// hubFacts is the repository, as a graph from which any query can select.
func hubFacts(host string) (facts map[string]any) {
	const checks = `{"nodes":[{"commit":{"statusCheckRollup":{"contexts":{"nodes":[{"__typename":"CheckRun","name":"the check","status":"COMPLETED","conclusion":"SUCCESS"}]}}}}]}`
	pull := `{"__typename":"PullRequest","id":"PR_7","number":7,"title":"the earlier change","state":"OPEN","headRefName":"earlier","baseRefName":"main",
		"mergeStateStatus":"CLEAN","url":"https://` + host + `/acme/shop/pull/7","commits":` + checks + `}`
	issue := `{"__typename":"Issue","id":"I_1","number":1,"title":"the test fails","state":"OPEN","url":"https://` + host + `/acme/shop/issues/1"}`
	text := `{"viewer":{"login":"user"},"node":` + pull + `,"search":{"issueCount":1,"nodes":[` + pull + `],"edges":[{"node":` + pull + `}]},
		"repository":{"id":"R_shop","name":"shop","nameWithOwner":"acme/shop","owner":{"login":"acme"},"viewerPermission":"WRITE","hasIssuesEnabled":true,
			"defaultBranchRef":{"name":"main"},"pullRequest":` + pull + `,"pullRequests":{"totalCount":1,"nodes":[` + pull + `]},
			"issue":` + issue + `,"issueOrPullRequest":` + issue + `,"issues":{"totalCount":1,"nodes":[` + issue + `]}},
		"createPullRequest":{"pullRequest":{"id":"PR_8","url":"https://` + host + `/acme/shop/pull/8"}},
		"createIssue":{"issue":{"id":"I_9","url":"https://` + host + `/acme/shop/issues/9"}},"addComment":{}}`
	if err := json.Unmarshal([]byte(text), &facts); err != nil {
		panic(err)
	}
	return facts
}

func (h *mockHub) graphQL(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	operation := document.Operations[0]
	if operation.Operation == ast.Mutation {
		h.note(operation.SelectionSet[0].(*ast.Field).Name + " " + string(request.Variables))
	}
	w.Header().Set("Content-Type", "application/json")
	facts := hubFacts(strings.TrimPrefix(r.Host, "api."))
	_ = json.NewEncoder(w).Encode(map[string]any{"data": hubSelect(document, operation.SelectionSet, facts, map[string]any{})})
}

// hubSelect adds to an answer what a query selects of some facts.
func hubSelect(document *ast.QueryDocument, selections ast.SelectionSet, facts any, answer map[string]any) any {
	if list, isList := facts.([]any); isList {
		return []any{hubSelect(document, selections, list[0], answer)}
	}
	known, isObject := facts.(map[string]any)
	if !isObject {
		return facts
	}
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			if fact, ok := known[s.Name]; ok {
				answer[s.Alias] = hubSelect(document, s.SelectionSet, fact, map[string]any{})
			}
		case *ast.InlineFragment:
			hubSelect(document, s.SelectionSet, facts, answer)
		case *ast.FragmentSpread:
			hubSelect(document, document.Fragments.ForName(s.Name).SelectionSet, facts, answer)
		}
	}
	return answer
}

// startSSH serves the hub's repositories with a real sshd, and returns the command with which the user's Git reaches it.
// The server runs as an ordinary user of its own namespace, and so needs no account on this machine.
func (h *mockHub) startSSH(t *testing.T, home string) string {
	const sshd = "/usr/sbin/sshd"
	testenv.Program(t, sshd)
	dir := t.TempDir()
	address := testenv.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	writeHubFiles(t, dir, map[string]string{
		"passwd": "git:x:1000:1000::" + h.root + ":/bin/sh\n",
		"sshd":   fmt.Sprintf("ListenAddress %s\nHostKey %s/host\nAuthorizedKeysFile %s/.ssh/key.pub\nStrictModes no\nPidFile none\n", address, dir, home),
	})
	writeHubFiles(t, home, map[string]string{
		".ssh/config": fmt.Sprintf("HostName 127.0.0.1\nPort %s\nIdentityFile %s/.ssh/key\nIdentitiesOnly yes\nUserKnownHostsFile %[2]s/.ssh/known\nStrictHostKeyChecking accept-new\n", port, home),
	})
	for _, key := range []string{dir + "/host", home + "/.ssh/key"} {
		if output, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	server := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent",
		"--ro-bind", dir+"/passwd", "/etc/passwd", "--ro-bind", "/dev/null", "/etc/shadow", sshd, "-D", "-e", "-o", "LogLevel=ERROR", "-f", dir+"/sshd")
	server.Stderr = os.Stderr
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for range 500 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return "ssh -F " + home + "/.ssh/config"
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatal("sshd did not start")
	return ""
}

func writeHubFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}
