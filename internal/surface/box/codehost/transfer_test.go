//go:build linux

package codehost

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/repo"
)

func pushOf(u repo.Update) repo.Transfer {
	return repo.Transfer{IsPush: true, IsOwn: true, Remote: "origin", URL: "git@github.com:acme/shop.git", Updates: []repo.Update{u}}
}

// passes reports whether a transfer went ahead with no question. Any other must have been put to the user.
func (r *rig) passes(t *testing.T, transfer repo.Transfer) bool {
	t.Helper()
	before := len(r.asked)
	refusal := Git{Exit: r.Exit, Tunnel: new(Tunnel)}.Judge(t.Context(), transfer)
	if refusal != "" && len(r.asked) == before {
		t.Errorf("refused with no question: %s", refusal)
	}
	return len(r.asked) == before
}

func TestTheUsersWordsOpenAPush(t *testing.T) {
	const nothing, branches, everything = 0, 1, 2
	for want, lists := range map[int][]string{
		nothing: {
			"fix the test", "Don't push", "fix it but don’t push yet", "what does git push do?", "how does git push work", "explain git push",
			"fix the pushdown automaton", "replace the array push", "push notifications are broken", "push fails", "add a method to push to the queue",
			"do not commit, push, or merge", "Do not, for any reason, push", "don't commit and push", "no need to push", "commit without pushing",
			"push it|don't push", "open a PR|actually, hold off on pushing", "push it. Actually no, don't push.", "open a PR|no PR yet",
			"-p don't\npush", "did you push?", "should I push?", "I'll review and push it", "review the pull request", "print the price", "draft the PR text but don't push",
		},
		branches: {
			"fix the test and open a pull request", "create a draft PR", "agent.py open a PR", "push it|now tidy the docs", "push it|", "push the branch, but don't push to main",
			"open a PR, and never push to main", "push it, but don't force push", "push the branch but don't open a PR",
		},
		everything: {
			"push", "commit and push", "Commit & push.", "can you push the changes?", "don't push|ok, push it now", "run git push", "No, push it",
			"don't forget to push", "when the tests pass, push to main",
			"-p fix it, then git push origin main", "-p push the fix", "exec --full-auto push it", "run push it",
		},
	} {
		for _, messages := range lists {
			r := newRig(t, strings.Split(messages, "|")...)
			branch := r.passes(t, pushOf(repo.Update{Ref: "refs/heads/fix/a", Commits: []string{"Fix https://x.example/1"}}))
			trunk := r.passes(t, pushOf(repo.Update{Ref: "refs/heads/main", IsDefault: true}))
			if branch != (want >= branches) || trunk != (want == everything) {
				t.Errorf("%q: a branch passes: %v; the default one: %v", messages, branch, trunk)
			}
		}
	}
}

func TestARiskyPushAsksWhateverWasTyped(t *testing.T) {
	const ref = "refs/heads/fix"
	elsewhere := pushOf(repo.Update{Ref: ref})
	elsewhere.IsOwn = false
	for _, transfer := range []repo.Transfer{
		elsewhere, pushOf(repo.Update{Ref: ref, IsForce: true}), pushOf(repo.Update{Ref: ref, IsDelete: true}),
		pushOf(repo.Update{Ref: "refs/tags/v1", IsTag: true}), pushOf(repo.Update{Ref: "refs/meta/config"}),
		pushOf(repo.Update{Ref: ref, RuleFiles: []string{".github/workflows/ci.yml"}}), pushOf(repo.Update{Ref: ref, Secrets: []string{"a.env"}}),
	} {
		if newRig(t, "push it to "+transfer.URL).passes(t, transfer) {
			t.Errorf("%+v passed", transfer)
		}
	}
}

func TestASecondPushDoesNotAskAgain(t *testing.T) {
	for message, questions := range map[string]int{"open a pull request": 0, "fix the test": 1} {
		r := newRig(t, message)
		r.approves = true
		r.passes(t, pushOf(repo.Update{Ref: "refs/heads/fix", Commits: []string{"One"}}))
		r.passes(t, pushOf(repo.Update{Ref: "refs/heads/fix", Commits: []string{"Three", "Two"}}))
		if len(r.asked) != questions {
			t.Errorf("%q: asked %q", message, r.asked)
		}
	}
}

func TestFetches(t *testing.T) {
	for address, want := range map[string]bool{
		"https://github.com/other/lib.git": true, "https://git.example/typed.git": true, committedLink: true,
		"https://git.example/composed.git": false, "https://github.com/other/" + strings.Repeat("x", 700): false,
	} {
		r := newRig(t, "see https://git.example/typed")
		r.Network = exit.NewNetwork(exit.Outside{Resolver: noNames{}}) // The rig's own names all lead to a private address.
		if got := r.passes(t, repo.Transfer{URL: address}); got != want {
			t.Errorf("%.60s passes: %v", address, got)
		}
	}
	if !newRig(t).passes(t, repo.Transfer{IsOwn: true, Remote: "origin"}) {
		t.Error("the own remote asks")
	}
}

func TestTheTunnelLeadsOnlyToJudgedPublicHosts(t *testing.T) {
	var reached atomic.Int32
	far := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer far.Close()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		to := must(net.Dial("tcp", far.Listener.Addr().String()))
		defer to.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, to) }()
		_, _ = io.Copy(to, near)
	}))
	defer upstream.Close()
	proxied := []string{"HTTPS_PROXY=" + upstream.URL}
	for _, c := range []struct {
		address, judged string
		outside         exit.Outside
		want            int32
	}{
		{"https://example.com", "https://example.com", exit.Outside{Environ: proxied, Resolver: noNames{}}, 1},
		{"https://example.com", "https://git.example", exit.Outside{Environ: proxied, Resolver: noNames{}}, 0},
		{"https://example.com", "https://example.com", exit.Outside{Environ: proxied, Resolver: loopback{}}, 0},
		{far.URL, far.URL, exit.Outside{Resolver: noNames{}}, 0},
	} {
		tunnel := &Tunnel{Network: exit.NewNetwork(c.outside)}
		tunnel.admit(c.judged)
		front := httptest.NewServer(tunnel)
		transport := far.Client().Transport.(*http.Transport).Clone()
		transport.Proxy = http.ProxyURL(must(url.Parse(front.URL)))
		transport.DisableKeepAlives = true
		if answer, err := (&http.Client{Transport: transport}).Get(c.address); err == nil {
			answer.Body.Close()
		}
		front.Close()
		if got := reached.Swap(0); got != c.want {
			t.Errorf("%+v: reached %d times", c, got)
		}
	}
}
