//go:build linux

package repo

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"os/user"
	"strings"
	"sync"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// A host is a rig with remotes, which git http-backend serves from $ROOT/srv.
type host struct {
	*rig
	url string

	mu sync.Mutex
	// seen holds what reached the host, and judged what reached the judge.
	seen    strings.Builder
	judged  []Transfer
	verdict func(Transfer) string
}

func newHost(t *testing.T) *host {
	h := &host{rig: newRig(t, firstCommit+`; git tag -am v1 v1; git clone -q --bare . ../srv/own.git; git clone -q --bare . ../srv/public.git`)}
	backend := &cgi.Handler{Path: testenv.Program(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + h.root + "/srv", "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		_, password, _ := r.BasicAuth()
		h.mu.Lock()
		fmt.Fprintln(&h.seen, r.URL, password, string(body))
		h.mu.Unlock()
		switch {
		case strings.HasPrefix(r.URL.Path, "/moved"):
			http.Redirect(w, r, "/public.git/info/refs?service=git-upload-pack", http.StatusFound)
		case !strings.HasPrefix(r.URL.Path, "/public") && password != "hunter2":
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	h.url = server.URL
	h.must(writeFile(h.root+"/ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	h.outside(`git config --global http.sslCAInfo "$ROOT/ca"; git config --global credential.helper '!f() { echo username=me; echo password=hunter2; }; f'
		git remote add origin ` + h.url + `/own.git; git update-ref refs/remotes/origin/main HEAD; git branch -qu origin/main
		printf '#!/bin/sh\ntouch "$ROOT/fired"\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)
	h.config.Proxy = proxy.URL
	return h
}

func (h *host) serve() *host {
	server := httptest.NewServer(h.open().repo.Handler(func(_ context.Context, transfer Transfer) string {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.judged = append(h.judged, transfer)
		if h.verdict == nil {
			return ""
		}
		return h.verdict(transfer)
	}))
	h.Cleanup(server.Close)
	h.address = server.Listener.Addr().String()
	return h
}

func (h *host) lastUpdate() string { return fmt.Sprintf("%+v", h.judged[len(h.judged)-1].Updates) }

const onRemote = `git() { command git -C "$ROOT/srv/own.git" "$@"; };`

// everydayWork pushes, pulls and forces, whatever the scheme.
func (h *host) everydayWork() {
	h.inside(`git checkout -qb fix;` + commit("b") + `git push -qu origin fix`)
	h.same(h.lastUpdate(), "[{Ref:refs/heads/fix ID:"+h.inside(`git rev-parse HEAD`)+" IsDefault:false IsTag:false IsForce:false IsDelete:false RuleFiles:[] Secrets:[] Commits:[b]}]")
	h.same(strings.Join(h.wrote, ""), "b=b\n")
	h.outside(onRemote + `git branch -f fix $(git commit-tree -p fix -m theirs fix^{tree}); git tag -am v2 v2 fix`)
	h.has(h.inside(`git commit -q --amend -m b2; ! git push --force-with-lease`), "stale info")
	h.same(h.inside(`git reset -q --hard origin/fix; git pull -q; git tag;`+subjects), "v1\nv2\ntheirs\nb\nfirst")
	h.inside(`git commit -q --amend --allow-empty -m mine; if git push -q; then false; fi; git push -q --force-with-lease`)
	h.has(h.lastUpdate(), "IsForce:true")
	h.same(h.outside(`test ! -e ../fired;`+onRemote+subjects+" fix"), "mine\nb\nfirst")
}

func TestOverHTTPS(t *testing.T) {
	h := newHost(t).serve()
	h.everydayWork()
	h.has(h.inside(`git remote -v`), "origin\t"+h.url+"/own.git (push)")
	h.has(h.inside(`git ls-remote origin`), "refs/tags/v1^{}")
	h.outside(onRemote + `git update-ref refs/pull/1/head $(git commit-tree -p main -m pull main^{tree})`)
	h.same(h.inside(`git fetch -q origin pull/1/head;`+subjects+` -1 FETCH_HEAD`), "pull")
	h.same(h.inside(`git clone -q --depth 1 -b fix `+h.url+`/own.git /tmp/c; cd /tmp/c;`+subjects+";"+commit("c")+`git push -q`), "mine")
	h.same(h.outside(onRemote+subjects+" -1 fix; ! grep -r hunter2 ../state ../copy"), "c")
}

func TestOverSSH(t *testing.T) {
	sshd := testenv.Program(t, "/usr/sbin/sshd")
	h := newHost(t)
	me, err := user.Current()
	h.must(err)
	if me.Username == "nobody" {
		testenv.Missing(t, "sshd needs an account that may log in")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.must(err)
	defer listener.Close()
	h.outside(`ssh-keygen -qt ed25519 -N '' -f ../key
		git config core.sshCommand "ssh -F none -i $ROOT/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=$ROOT/known -o KexAlgorithms=curve25519-sha256"
		git remote set-url origin "ssh://` + me.Username + "@" + listener.Addr().String() + `$ROOT/srv/own.git"`)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			socket, _ := conn.(*net.TCPConn).File()
			// Run by root, sshd needs a folder that only its service makes.
			cmd := exec.Command("bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run", "--dir", "/run/sshd", sshd, "-i", "-f", "/dev/null", "-h", h.root+"/key", "-o", "AuthorizedKeysFile="+h.root+"/key.pub",
				"-o", "StrictModes=no", "-o", "PermitUserRC=no", "-o", "SetEnv=HOME="+h.root+"/home")
			cmd.Stdin, cmd.Stdout = socket, socket
			_ = cmd.Run()
			socket.Close()
			conn.Close()
		}
	}()
	h.serve().everydayWork()
}

func TestTheJudgeSeesWhatAPushHolds(t *testing.T) {
	h := newHost(t)
	h.verdict = func(transfer Transfer) string { return map[bool]string{true: "nobody asked"}[transfer.IsPush] }
	h.serve()
	before := h.outside(onRemote + `git for-each-ref`)
	token := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	for _, c := range [][2]string{
		{commit("b") + `git push`, "IsDefault:true"},
		{`git push origin :v1`, "IsTag:true IsForce:false IsDelete:true"},
		{`git tag -am ` + token + ` v2; git push origin v2`, "Secrets:[message]"},
		{`echo ` + token + ` >k; git add k; git commit -qm k; git revert --no-edit HEAD;` + commit("AGENTS.md") + `git push origin HEAD:x`, "RuleFiles:[AGENTS.md] Secrets:[k]"},
	} {
		h.has(h.inside(c[0]+" || true"), "argfence: nobody asked")
		h.has(h.lastUpdate(), c[1])
	}
	h.has(h.inside(`! git push origin HEAD:refs/for/main`), "only branches and tags")
	h.same(h.outside(onRemote+`git for-each-ref`), before)
}

func TestAPushSendsOnlyWhatWasJudged(t *testing.T) {
	h := newHost(t)
	h.verdict = func(transfer Transfer) string {
		if transfer.IsPush {
			h.inside(commit("late"))
			h.outside(onRemote + `git branch -f raced $(git commit-tree -p main -m theirs main^{tree})`)
		}
		return ""
	}
	h.serve().inside(commit("b") + `! git push -f origin main main:raced`)
	h.same(h.outside(onRemote+subjects+" -1 main;"+subjects+" -1 raced"), "b\ntheirs")
}

func TestAFetchCarriesNothingOfTheBoxes(t *testing.T) {
	h := newHost(t).serve()
	id := h.inside(commit("b") + `git rev-parse HEAD`)
	h.sync()
	h.outside(onRemote + `git branch -f main $(git commit-tree -p main -m theirs main^{tree})`)
	h.inside(`git fetch -q origin chosen || git fetch -q origin ` + strings.Repeat("c0de", 10) + ` || git -c http.extraHeader=chosen fetch -q`)
	h.same(h.inside(subjects+" -1 origin/main"), "theirs")
	h.has(h.seen.String(), "have ")
	for _, chosen := range []string{id, "chosen", "c0dec0de"} {
		if strings.Contains(h.seen.String(), chosen) {
			t.Errorf("%s reached the remote", chosen)
		}
	}
}

func TestOtherRemotes(t *testing.T) {
	h := newHost(t)
	h.verdict = func(transfer Transfer) string {
		return map[bool]string{true: "refused"}[transfer.IsOwn || strings.Contains(transfer.URL, "unasked")]
	}
	h.serve()
	h.same(h.inside(`git clone -q `+h.url+`/public.git /tmp/c; cd /tmp/c;`+subjects), "first")
	for _, address := range []string{h.url + "/unasked.git", h.url + "/private.git", h.url + "/moved.git", h.url + "/public.git?unasked",
		"argfence::" + h.root + "/srv/own.git", "argfence::ext::touch " + h.root + "/fired", "argfence::http" + h.url[5:] + "/public.git"} {
		h.has(h.inside(`! git ls-remote '`+address+`'`), "argfence: ")
	}
	if strings.Contains(h.seen.String(), "hunter2") || strings.Contains(h.seen.String(), "unasked") || exists(h.root+"/fired") {
		t.Error(h.seen.String())
	}
}

func TestAPushMovesTheUsersTrackingRef(t *testing.T) {
	h := newHost(t).serve()
	const tracking = `git for-each-ref --format='%(refname:short) %(subject)' refs/remotes`
	h.inside(`git checkout -qb fix;` + commit("b") + `git push -qu origin fix; git checkout -qb rules;` + commit("AGENTS.md") + `git push -q origin rules`)
	h.sync()
	h.same(h.outside(tracking), "origin/fix b\norigin/main first")
	h.inside(`git push -q origin :fix`)
	h.must(h.repo.Release(h.finish().Waiting))
	h.same(h.outside(tracking), "origin/main first\norigin/rules AGENTS.md")
}

func TestAnUpperCaseProxyServesAnHTTPRemote(t *testing.T) {
	h := newHost(t)
	direct := httptest.NewServer(http.NotFoundHandler())
	defer direct.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer proxy.Close()
	h.outside(`git remote set-url origin ` + direct.URL + `/own.git`)
	h.config.Environ = append(h.config.Environ, "HTTP_PROXY="+proxy.URL)
	h.has(h.serve().inside(`! git ls-remote origin`), "error: 418")
}

func TestATextIsToldOnceItHasBeenAccepted(t *testing.T) {
	h := newHost(t)
	note, isFull := h.config.Wrote, true
	h.config.Wrote = func(path string, before, after []byte) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if isFull {
			isFull = false
			return io.ErrShortWrite
		}
		return note(path, before, after)
	}
	h.serve().inside(commit("b") + `if git push -q; then false; fi; git push -q`)
	h.sync()
	h.same(strings.Join(h.wrote, ""), "b=b\n")
	h.inside(`cp b c; git add c;` + commit("b") + `git push -q`)
	h.same(strings.Join(h.wrote, ""), "b=b\nb=b\nb\nc=b\n")
}

func TestASmallEditIsPushedAsADeltaAndStillSearched(t *testing.T) {
	h := newHost(t).serve()
	h.inside(`seq 20000 >long; git add long; git commit -qm long; git push -q`)
	before := h.seen.Len()
	h.inside(`echo ghp_` + strings.Repeat("a1B2c3D4e", 4) + ` >>long; git commit -qam edit; git push -q`)
	h.has(h.lastUpdate(), "Secrets:[long]")
	if sent := h.seen.Len() - before; sent > 5000 {
		t.Errorf("one more line took %d bytes", sent)
	}
	h.same(h.outside(onRemote+`git fsck --strict --no-dangling;`+subjects+" -1 main"), "edit")
}
