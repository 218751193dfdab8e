//go:build linux

package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/envlist"
)

// farName is what argfence's Git calls the remote. Its address is a setting, so
// that a password in it shows in no list of processes.
const farName = "far"

// A farEnd is a remote, with the mirror in which argfence's Git acts for the
// box. The box can read the mirror, which holds only what the remote sent.
type farEnd struct {
	transfer Transfer
	// address is the remote's in full, and name the mirror's folder.
	address, name, format string
	settings              []setting
	// borrows says that the mirror uses the real objects.
	borrows bool
	// Only online can connect, and only it has credentials.
	offline, online git
	// hidden are the values that no message to the box may hold.
	hidden []string
}

// reach returns the remote that the box means by an address.
func (r *Repo) reach(ctx context.Context, text string, isPush bool) (far *farEnd, err error) {
	plain := func(address string) string { return strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git") }
	for _, remote := range r.real.remotes {
		public, full := remote.URL, remote.fetchFrom
		if isPush {
			public, full = remote.PushURL, remote.pushTo
		}
		if plain(public) == plain(text) {
			return r.ownEnd(ctx, Transfer{Remote: remote.Name, URL: public, IsOwn: true}, full)
		}
	}
	return r.otherEnd(ctx, text)
}

func (r *Repo) newEnd(ctx context.Context, transfer Transfer, address string, g git) *farEnd {
	far := &farEnd{transfer: transfer, address: address, format: cmp.Or(r.real.format, "sha1")}
	if !transfer.IsOwn {
		far.format = "sha1"
	}
	far.settings = (&Real{format: far.format}).formatSettings()
	far.name = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, transfer.IsOwn, transfer.Remote, transfer.URL)))
	if !transfer.IsOwn {
		far.name = "other-" + far.name
	}
	g.ctx = ctx
	g.timeout = time.Hour
	far.offline = g.in(r.path("shared/mirrors/" + far.name))
	far.online = far.offline.with(setting{"remote." + farName + ".url", address})
	return far
}

// ownEnd has the user's credentials, from their settings as they were at the start.
func (r *Repo) ownEnd(ctx context.Context, transfer Transfer, address string) (*farEnd, error) {
	// Git would run a local remote's own hooks.
	if !slices.Contains([]string{"https", "http", "ssh"}, parseAddress(address).scheme) {
		return nil, errors.New("the box reaches remotes only over HTTPS and SSH; run this command with `argfence outside --`")
	}
	far := r.newEnd(ctx, transfer, address, r.real.plain)
	far.online = far.online.withEnv("GIT_ALLOW_PROTOCOL=https:http:ssh")
	if envlist.Get(far.online.env, "http_proxy") == "" && envlist.Get(far.online.env, "HTTP_PROXY") != "" {
		// Like curl, Git reads this one variable only in lower case.
		far.online = far.online.withEnv("http_proxy=" + envlist.Get(far.online.env, "HTTP_PROXY"))
	}
	isPartial := false
	for _, s := range r.real.settings {
		if hasAnyPrefix(s.key, "credential.", "http.", "ssh.", "core.sshcommand", "core.askpass") {
			far.online = far.online.with(s)
		}
		if s.key == "remote."+transfer.Remote+".proxy" {
			far.online = far.online.with(setting{"remote." + farName + ".proxy", s.value})
		}
		if strings.HasSuffix(s.key, ".extraheader") {
			far.hidden = append(far.hidden, s.value[strings.LastIndexByte(s.value, ' ')+1:])
		}
		isPartial = isPartial || strings.HasSuffix(s.key, ".promisor") || s.key == "extensions.partialclone"
	}
	u, err := url.Parse(address)
	if err == nil && u.Scheme != "ssh" {
		password, _ := u.User.Password()
		far.hidden = append(far.hidden, cmp.Or(password, u.User.Username()), u.User.String(), u.RawQuery)
	}
	far.borrows = !isPartial && r.real.shallow() == ""
	if far.borrows {
		// A fetch tells the remote which commits it has. Those must be the remote's
		// own, and never the user's branches, whose ids the box can choose.
		objects := "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quotePath(r.real.objects())
		far.offline = far.offline.withEnv(objects)
		far.online = far.online.withEnv(objects).with(setting{"core.alternateRefsPrefixes", "refs/remotes/" + transfer.Remote + "/"})
	}
	return far, nil
}

// quotePath quotes one member of a list that colons divide.
func quotePath(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// otherEnd has none of the user's environment, home or settings, but for the
// authorities that they trust. It goes through the proxy, and follows no redirect.
func (r *Repo) otherEnd(ctx context.Context, text string) (*farEnd, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || len(text) > 2000 || u.User != nil ||
		strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`\?#%@`, c) }) ||
		strings.Contains(u.Path+"/", "/../") || strings.Contains(u.Path+"/", "/./") {
		return nil, errors.New("a remote that the workspace did not have at the start needs a plain https address, with no user or query")
	}
	if r.config.Proxy == "" || r.real.plain.program == "" {
		return nil, errors.New("this box reaches only the workspace's own remotes")
	}
	g := git{program: r.real.plain.program, env: []string{"HOME=/dev/null", "LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}}
	for _, entry := range r.real.plain.env {
		if hasAnyPrefix(entry, "PATH=", "GIT_EXEC_PATH=", "SSL_CERT_", "GIT_SSL_CAINFO=", "GIT_SSL_CAPATH=") {
			g = g.withEnv(entry)
		}
	}
	for _, s := range r.real.settings {
		if s.key == "http.sslcainfo" || s.key == "http.sslcapath" {
			g = g.with(s)
		}
	}
	far := r.newEnd(ctx, Transfer{URL: u.String()}, u.String(), g)
	far.online = far.online.withEnv("GIT_ALLOW_PROTOCOL=https").with(setting{"http.proxy", r.config.Proxy}, setting{"http.followRedirects", "false"})
	far.hidden = []string{r.config.Proxy}
	return far, nil
}

// dropMirrors removes what only one run needs: the mirrors of other remotes, and
// the objects of a push that a kill cut short.
func (r *Repo) dropMirrors() {
	for dir, prefix := range map[string]string{r.path("shared/mirrors"): "other-", r.dir: "push-"} {
		found, _ := os.ReadDir(dir)
		for _, entry := range found {
			if strings.HasPrefix(entry.Name(), prefix) {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // The next run tries again.
			}
		}
	}
}

func (f *farEnd) prepare() error { return makeBare(f.offline.dir, f.settings) }

// has reports whether the mirror has the whole history of some ids. It is the test that Git makes before a fetch.
func (f *farEnd) has(ids []string) bool {
	_, err := f.offline.given(strings.Join(ids, "\n")).run("rev-list", "--objects", "--stdin", "--not", "--all", "--alternate-refs", "--quiet")
	return err == nil
}

// update fetches the remote's branches and tags into the mirror, or every ref.
func (f *farEnd) update(all bool) error {
	specs := []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if all {
		specs = []string{"+refs/*:refs/*"}
	}
	// The real repository may have dropped objects that the mirror borrowed.
	if _, err := f.offline.run("for-each-ref", "--format=%(objecttype)"); err != nil {
		if err := errors.Join(os.RemoveAll(f.offline.dir), f.prepare()); err != nil {
			return err
		}
	}
	_, err := f.online.run(append([]string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules",
		"--no-write-fetch-head", "--update-head-ok", farName}, specs...)...)
	return err
}

// scrub removes credentials from a message of Git's, before the box sees it.
func (f *farEnd) scrub(text string) string {
	for _, value := range f.hidden {
		if value != "" {
			text = strings.ReplaceAll(text, value, secrets.Redacted)
		}
	}
	return secrets.Redact(text, secrets.Find(text, nil))
}
