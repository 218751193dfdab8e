//go:build linux

package box

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/sandbox"
)

// bundlePath is where the box finds the run's certificate authority.
const bundlePath = "/etc/argfence/ca.pem"

// bundleVariables are those by which programs that ignore the system's bundle are told of one.
var bundleVariables = []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"}

// spec describes what the box sees.
func (r *run) spec(handlers map[int]http.Handler) (sandbox.Spec, error) {
	toolEnv, err := r.registries.Configure(r.boxHome(), proxyPort, bundlePath, r.authority.PEM())
	if err != nil {
		return sandbox.Spec{}, err
	}
	spec := sandbox.Spec{
		Command: r.client.Command, Dir: r.workspace, Home: r.home, Environ: r.ownEnviron, Pass: r.opens.Env,
		Env:    slices.Concat(networkEnv(), toolEnv, r.git.Env(), r.github.Env(), r.client.Env),
		Mounts: []sandbox.Mount{{Host: r.boxHome(), Path: r.home, Writable: true}, {Host: r.files.Dir(), Path: r.workspace, Writable: true}},
		Hide:   append([]string{r.State}, r.Private...),
		Listen: union(slices.Collect(maps.Keys(handlers)), r.opens.Reach),
		Files:  map[string][]byte{bundlePath: r.authority.PEM()},
	}
	if parent := filepath.Dir(r.workspace); r.keepsParent(parent) {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Host: r.beside(), Path: parent, Writable: true})
	}
	for _, m := range r.git.Mounts() {
		spec.Mounts = append(spec.Mounts, sandbox.Mount(m))
	}
	spec.Mounts = append(spec.Mounts, r.shares...)
	// Every TLS connection from the box ends at argfence, so the box needs no other authority.
	for _, path := range sandbox.BundlePaths() {
		spec.Files[path] = r.authority.PEM()
	}
	spec.Stdin, spec.Stdout, spec.Stderr = r.terminal.Files()
	return spec, nil
}

// keepsParent reports whether the workspace's parent needs a private folder of its own, so that a
// worktree beside the workspace outlasts the run. In the home it has one, and the system's folders stay as they are.
func (r *run) keepsParent(parent string) bool {
	isIn := func(folder string) bool { return hostpath.IsIn(parent, folder) }
	isShared := slices.ContainsFunc(r.shares, func(share sandbox.Mount) bool { return isIn(share.Path) })
	isSystems := slices.Contains([]string{"/", "/tmp", "/var", "/opt"}, parent) || slices.ContainsFunc([]string{"/usr", "/etc", "/run", "/dev"}, isIn)
	return !isIn(r.home) && !isShared && !isSystems
}

func networkEnv() []string {
	proxy := fmt.Sprintf("http://127.0.0.1:%d", proxyPort)
	const own = "localhost,127.0.0.1,::1,0.0.0.0"
	env := []string{
		InsideVariable + "=1", "NODE_USE_ENV_PROXY=1", "NO_PROXY=" + own, "no_proxy=" + own,
		"HTTP_PROXY=" + proxy, "http_proxy=" + proxy, "HTTPS_PROXY=" + proxy, "https_proxy=" + proxy,
	}
	for _, name := range bundleVariables {
		env = append(env, name+"="+bundlePath)
	}
	return env
}

// limits says what the box lacks, and the remedy for each.
func (r *run) limits() string {
	lines := []string{
		"Files outside the workspace are hidden, but for the system and its toolchains. --share PATH[:rw] shows one.",
		"What is written outside the workspace stays in the box, and so do Git's own hooks, settings, tags and stashes.",
		"Environment variables are cleared. --env NAME keeps one.",
		"Loopback is the box's own. --publish PORT shows a server in it, and --reach PORT a service on the host.",
		"Package registries and links that the user types are open. Other requests need the user's approval.",
		"Docker, SSH and other host programs need the user's approval each time: argfence outside -- COMMAND",
		"Changes to the project's hook, rule and settings files reach the user's folder only if they approve them at the end.",
	}
	if hidden := r.files.Hidden(); len(hidden) > 0 {
		lines = append(lines, "These files hold secrets, and are absent: "+listed(hidden)+". --share PATH shows one.")
	}
	return "  - " + strings.Join(lines, "\n  - ")
}

// briefing tells the model what the user is told.
func (r *run) briefing() string {
	text := "You run in an argfence box. Edit, build and test freely. The flags below are the user's to give, when they restart argfence.\n\n" + r.limits() + "\n"
	if len(r.opens.Share) > 0 {
		text += "  - These paths are shared: " + listed(r.opens.Share) + ".\n"
	}
	return text
}

// listed names the first few of some texts that the box may have chosen.
func listed(texts []string) string {
	const most = 5
	var names []string
	for _, text := range texts[:min(most, len(texts))] {
		names = append(names, inert.Line(text, 80))
	}
	if len(texts) > most {
		names = append(names, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return strings.Join(names, ", ")
}
