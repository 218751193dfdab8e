package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/store"
)

// startReplica runs argfence with a console, and returns the address on which that listens.
func startReplica(r *consoleRig, secret string, args ...string) *url.URL {
	command := exec.CommandContext(r.Context(), testenv.Build(r, "argfence"), args...)
	command.Env = append(os.Environ(), "ARGFENCE_CONSOLE_TOKEN=", "ARGFENCE_OIDC_CLIENT_SECRET="+secret)
	log, err := command.StderrPipe()
	r.check(err)
	r.check(command.Start())
	r.Cleanup(func() { _ = command.Wait() }) // it is killed when the test's context ends
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := regexp.MustCompile(`served on (\S+);`).FindStringSubmatch(lines.Text()); found != nil {
			return &url.URL{Scheme: "http", Host: found[1]}
		}
		r.Log(lines.Text())
	}
	r.Fatal("the console did not start")
	return nil
}

// openTab starts a browser that, unlike the one of the other tests, may leave the console for the provider.
func openTab(r *consoleRig) {
	tab, cancel := chromedp.NewContext(r.chromium(testenv.Program(r, "chromium")))
	r.tab = tab
	r.Cleanup(cancel)
	r.do(chromedp.EmulateViewport(1200, 800))
}

func TestLoginInABrowser(t *testing.T) {
	r := &consoleRig{T: t}
	openTab(r)
	provider, err := mockoidc.NewServer(nil)
	r.check(err)
	// The provider starts after the replicas, which must not need it.
	providerSite, front := httptest.NewUnstartedServer(nil), httptest.NewUnstartedServer(nil)
	defer providerSite.Close()
	defer front.Close()
	home := strings.Replace("http://"+front.Listener.Addr().String(), "127.0.0.1", "localhost", 1) + "/" // another site than the provider
	location := filepath.Join(t.TempDir(), "argfence.db")
	r.store, err = store.Open(location)
	r.check(err)
	defer r.store.Close()
	flags := []string{
		"--store", location, "--oidc-issuer", "http://" + providerSite.Listener.Addr().String() + mockoidc.IssuerBase,
		"--oidc-client-id", provider.ClientID, "--console-url", home, "--viewer-group", "audit", "--approver-group", "security",
	}
	replicas := []*url.URL{
		startReplica(r, provider.ClientSecret, append([]string{"console", "--listen", "127.0.0.1:0"}, flags...)...),
		startReplica(r, provider.ClientSecret, append([]string{"serve", "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}, flags...)...),
	}
	r.check(provider.Start(providerSite.Listener, nil))
	defer provider.Server.Close()
	var requests atomic.Int32
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		replica := replicas[requests.Add(1)%2]
		switch request.URL.Path { // one replica begins each login, and the other finishes it
		case "/api/login/begin":
			replica = replicas[0]
		case "/api/login/finish":
			replica = replicas[1]
		}
		httputil.NewSingleHostReverseProxy(replica).ServeHTTP(w, request)
	})
	front.Start()
	logIn := func(address, group string) {
		provider.QueueUser(&mockoidc.MockUser{Subject: address, Email: address, EmailVerified: true, Groups: []string{group}})
		r.sees("#login-provider", "Log in")
		r.until(`!document.getElementById("token").checkVisibility()`)
		r.click("#login-provider")
	}

	state, err := r.store.State()
	r.check(err)
	r.check(r.store.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "send_money", Verdict: "block"}, Request: &store.Request{Whole: "amount: 5"}}}))
	link := home + "#/record/1"
	r.do(chromedp.Navigate(link))
	logIn("sam@acme.example", "sales")
	r.sees("#login-error", "no group")

	logIn("lee@acme.example", "audit")
	r.sees("#status", "Live")
	r.sees("main", "send_money")
	r.until(fmt.Sprintf(`location.href == %q && document.cookie == ""`, link))
	if attended, err := r.store.Attended(t.Context(), ""); attended || err != nil {
		t.Errorf("a viewer's page makes calls wait: %v", err)
	}
	token, err := chromedp.Run(r.tab, chromedp.Evaluate[string](`sessionStorage.getItem("token")`))
	r.check(err)
	r.click("#logout")
	r.sees("#login-provider", "Log in")
	r.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`void fetch("api/state", {headers: {Authorization: "Bearer %s"}}).then(r => window.afterwards = r.status)`, token)))
	r.until(`window.afterwards == 401`)

	logIn("dana@acme.example", "security")
	r.sees("#status", "Live")
	r.click("#pause")
	r.sees("#paused", "Paused")
	records, err := r.store.Records(t.Context(), store.Filter{Limit: 10})
	if len(records) != 2 || records[1].By != "oidc:dana@acme.example" {
		t.Errorf("the log has %+v, %v", records, err)
	}

	// A link that carries someone's session must not log a new tab in as that person.
	r.do(chromedp.Evaluate[chromedp.Void](`location.hash = sessionStorage.getItem("token"); sessionStorage.clear(); location.reload()`))
	r.until(`document.activeElement.id == "login-provider" && !sessionStorage.getItem("token")`)
}

func TestLoginStartsWithOnlyAnApplicationsGroups(t *testing.T) {
	r, dir := &consoleRig{T: t}, t.TempDir()
	provider := httptest.NewServer(nil)
	provider.Close() // it is down
	write(t, filepath.Join(dir, "apps.yaml"), "version: 1\napps:\n  billing: {approvers: {groups: [finance]}}\n")
	replica := startReplica(r, "a-secret", "serve", "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", "--store", store.Memory,
		"--apps", filepath.Join(dir, "apps.yaml"), "--oidc-issuer", provider.URL, "--oidc-client-id", "fence", "--console-url", "http://localhost")
	response, err := http.Get(replica.String() + "/api/login/ways")
	r.check(err)
	defer response.Body.Close()
	if ways, _ := io.ReadAll(response.Body); !strings.Contains(string(ways), `"token":false`) {
		t.Errorf("the ways in are %s", ways)
	}
}
