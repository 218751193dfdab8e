package e2e_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
)

// balance starts two consoles, and puts a load balancer before them that takes them in turn.
func (r *consoleRig) balance(location string) {
	const token = "the-token-that-both-replicas-share"
	var replicas []*url.URL
	for range 2 {
		r.startConsole(location, "127.0.0.1:0", token)
		link, err := url.Parse(r.link)
		r.check(err)
		replicas = append(replicas, link)
	}
	var turn atomic.Uint32
	var balancer http.Handler = &httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "http", replicas[turn.Add(1)%2].Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	r.link = strings.TrimSuffix(listen(r.T, balancer), "/v1") + "/#" + token
}

func TestConsoleOverTwoReplicasOnPostgres(t *testing.T) {
	t.Parallel()
	browser, dir, location := testenv.Program(t, "chromium"), t.TempDir(), testenv.StartPostgres(t).Database()
	write(t, filepath.Join(dir, "policy.yaml"), consolePolicy)
	write(t, filepath.Join(dir, "apps.yaml"), "version: 1\napps:\n  billing: {policy: policy.yaml}\n  trial: {policy: policy.yaml, observe: true}\n")
	var replicas []string
	for range 2 {
		base, err := url.Parse(testenv.Serve(t, listen(t, mock.Model(errandModel)), "--store", location, "--apps", filepath.Join(dir, "apps.yaml")))
		noError(t, err)
		replicas = append(replicas, "http://"+base.Host)
	}
	st, err := store.Open(location)
	noError(t, err)
	t.Cleanup(func() { st.Close() })
	r := &consoleRig{T: t, store: st}
	r.balance(location)
	r.startBrowser(browser)
	send := func(replica int, app string, e errand) <-chan bool {
		r.proxy = replicas[replica] + "/apps/" + app + "/v1"
		return r.send(e)
	}

	// An agent waits at one replica, and a call is refused at the other.
	r.enter("Dana")
	paid := send(0, "billing", invoice)
	r.sees("article.held", "application billing")
	<-send(1, "billing", runbook)
	r.sees("#queue-summary", "2 to decide, 1 agent waiting")

	// Pausing the application that only observes stops it on both replicas, and touches no other.
	if !<-send(1, "trial", runbook) {
		t.Fatal("an observed call did not run")
	}
	r.click("#pause")
	r.look("pausing")
	r.press("#pausing button", "Pause trial")
	r.sees("#paused", "Paused: trial")
	if <-send(0, "trial", runbook) || <-send(1, "trial", runbook) {
		t.Error("a call ran while its application was paused")
	}
	r.look("apps")
	r.press("article.held.armed .primary", "Approve once")
	if !<-paid {
		t.Fatal("the agent did not get the approved call")
	}

	r.click("#paused button")
	r.counts("#paused", 0)
	if !<-send(0, "trial", runbook) {
		t.Error("a call did not run after resuming")
	}
	r.click("#pause")
	r.press("#pausing button", "Pause everything")
	r.sees(".hindrance", "Paused")
	if <-send(1, "trial", runbook) {
		t.Error("an observed call ran while everything was paused")
	}

	r.click("[data-view=feed]")
	r.sees(feedRows, "trial")
	r.choose("feed-app", "billing")
	r.until(`!document.querySelector("#feed-list").textContent.includes("trial")`)
	r.sees(feedRows, "Approved by console:Dana, and released")
	r.click("#verify")
	r.sees("#verified", "is whole")
}
