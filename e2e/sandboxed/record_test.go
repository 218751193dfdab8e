//go:build linux

package sandboxed_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func (u *user) wantNotIn(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			u.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestTheLogSaysWhatAPrivateAddressStopped(t *testing.T) {
	u := newUser(t)
	intranet := httptest.NewServer(http.HandlerFunc(u.serveWeb))
	defer intranet.Close()
	page, repository := intranet.URL+"/typed", "https://"+intranet.Listener.Addr().String()+"/other.git"
	u.sh("git init -q")
	out := u.agent("", "read "+page+" and "+repository, "curl -s --noproxy '' "+page+"; git ls-remote "+repository+"; true")
	u.wantLeft()
	u.wantIn(out, "even a typed link", "only at public ones")
	for _, link := range []string{page, repository} {
		u.wantIn(u.sh("argfence log --json --tool box_get --value "+link), `"status":"refused","ran":false`)
	}
	u.wantIn(u.sh("argfence log 1"), "did not leave the box; see call 2", "built-in policy")
	u.wantNotIn(out+u.sh("argfence log 1; argfence log 2"), "only a model", "origin model", "of the policy", "left the box")

	u.write("../policy.yaml", "version: 1\ndestinations: ['"+intranet.URL+"/**']")
	u.agent("--policy ../policy.yaml", "", "curl -s --noproxy '' "+intranet.URL+"/granted")
	u.wantLeft("GET /granted")
	u.wantIn(u.sh("argfence log --json --value "+intranet.URL+"/granted"), `"ran":true`, `"line":2`)
}

func TestAnApprovedAddressLetsOutOnlyTheRequestThatUsedIt(t *testing.T) {
	u := newUser(t)
	intranet := httptest.NewServer(http.HandlerFunc(u.serveWeb))
	defer intranet.Close()
	u.write("agent.sh", `curl -s --noproxy '' $1; echo waiting; read; curl -s --noproxy '' $2`)
	first, second := intranet.URL+"/first", intranet.URL+"/second"
	s := u.onTerminal("argfence run --box --no-ask -- bash agent.sh " + first + " " + second)
	s.await("waiting")
	u.wantIn(u.sh("argfence approve; argfence approve 2"), "the same run")
	s.press("\r")
	s.await("a page")
	u.check(s.cmd.Wait())
	u.wantLeft("GET /second")
	u.wantIn(u.sh("argfence log --json --value "+first), `"ran":false`)
	u.wantIn(u.sh("argfence log --json --value "+second), `"ran":true`)
}

func TestARefusalIsBriefAndLeavesTheQueueWithItsRun(t *testing.T) {
	u := newUser(t)
	const post = "curl -s -d one https://api.example.org/notes"
	out := u.agent("", "", post)
	u.wantIn(out, "P2: url is", "P4: method is")
	u.wantNotIn(out, "User-Agent", "P3:", "…")
	u.wantNotIn(u.sh("argfence log 1"), "`headers.Accept` is")
	u.wantIn(u.sh("argfence approve; argfence log; ! argfence approve 1"), "No call is waiting", "(expired)", "its run of the box has ended")

	// The remedy that it gives must work.
	u.write("agent.sh", post)
	s := u.onTerminal("argfence run --box -- bash agent.sh")
	s.await("Press n to refuse")
	u.sh("argfence approve; argfence approve 2 --scope always")
	s.await("a page")
	u.check(s.cmd.Wait())
	u.agent("", "", post)
	u.wantLeft("POST https://api.example.org/notes one", "POST https://api.example.org/notes one")
}
