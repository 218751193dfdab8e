//go:build linux

package codehost

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/repo"
)

const (
	publicHost = "github.com"
	// standIn is the token that gh holds inside the box.
	standIn = "argfence-stand-in"
)

// Config configures the way to GitHub.
type Config struct {
	Exit    *exit.Exit
	Remotes []repo.Remote
	Home    string   // the user's own
	Environ []string // likewise
	// BoxWrites reports whether a box can change a path, so that no program there may run outside.
	BoxWrites func(path string) bool
}

// GitHub serves the API of github.com, and of each GitHub Enterprise host that the user's gh knows and a remote names.
type GitHub struct{ hosts []*host }

// A host is one GitHub.
type host struct {
	*exit.Exit
	name          string // as in a remote
	api           string // the API's own host
	rest, graphQL string // the paths there
	token         func() string
	own           ownership
}

// New returns the way to GitHub. It runs nothing and sends nothing yet.
func New(c Config) *GitHub {
	logins := c.logins()
	g := &GitHub{hosts: []*host{c.newHost(publicHost, logins)}}
	for _, remote := range c.Remotes {
		name := strings.Replace(remote.Host, "ssh."+publicHost, publicHost, 1)
		at := slices.IndexFunc(g.hosts, func(h *host) bool { return h.name == name })
		_, isKnown := logins[name]
		if at < 0 && name != "" && (isKnown || strings.EqualFold(name, envlist.Get(c.Environ, "GH_HOST"))) {
			at = len(g.hosts)
			g.hosts = append(g.hosts, c.newHost(name, logins))
		}
		if at >= 0 {
			g.hosts[at].own.remotes = append(g.hosts[at].own.remotes, strings.ToLower(remote.Owner+"/"+remote.Repository))
		}
	}
	return g
}

func (c Config) newHost(name string, logins map[string]login) *host {
	h := &host{Exit: c.Exit, name: name, api: "api." + name, graphQL: "/graphql"}
	token := cmp.Or(envlist.Get(c.Environ, "GH_TOKEN"), envlist.Get(c.Environ, "GITHUB_TOKEN"))
	if name != publicHost && !strings.HasSuffix(name, ".ghe.com") {
		h.api, h.rest, h.graphQL = name, "/api/v3", "/api/graphql"
		token = cmp.Or(envlist.Get(c.Environ, "GH_ENTERPRISE_TOKEN"), envlist.Get(c.Environ, "GITHUB_ENTERPRISE_TOKEN"))
	}
	token = cmp.Or(token, logins[name].Token)
	h.token = sync.OnceValue(func() string {
		if token != "" {
			return token
		}
		return c.askGh(name)
	})
	return h
}

// Env returns the variables that gh needs inside the box.
func (g *GitHub) Env() []string {
	env := []string{"GH_TOKEN=" + standIn, "GH_NO_UPDATE_NOTIFIER=1", "GH_NO_EXTENSION_UPDATE_NOTIFIER=1"}
	if len(g.hosts) > 1 {
		env = append(env, "GH_ENTERPRISE_TOKEN="+standIn)
	}
	if len(g.hosts) > 1 && g.hosts[0].own.remotes == nil {
		env = append(env, "GH_HOST="+g.hosts[1].name)
	}
	return env
}

// A login is an entry of gh's hosts.yml. It has no token if that is in the system's keyring.
type login struct {
	Token string `yaml:"oauth_token"`
}

// logins reads hosts.yml. If it cannot, gh is asked later.
func (c Config) logins() (logins map[string]login) {
	settings := cmp.Or(envlist.Get(c.Environ, "XDG_CONFIG_HOME"), filepath.Join(c.Home, ".config"))
	path := filepath.Join(cmp.Or(envlist.Get(c.Environ, "GH_CONFIG_DIR"), filepath.Join(settings, "gh")), "hosts.yml")
	text, err := os.ReadFile(path)
	if err != nil || yaml.Unmarshal(text, &logins) != nil {
		return nil
	}
	return logins
}

// askGh returns the token that the user's own gh has for a host, or nothing.
func (c Config) askGh(name string) string {
	isUnsafe := func(path string) bool { return !filepath.IsAbs(path) || c.BoxWrites(path) }
	folders := slices.DeleteFunc(filepath.SplitList(envlist.Get(c.Environ, "PATH")), isUnsafe)
	for _, folder := range folders {
		program, err := exec.LookPath(filepath.Join(folder, "gh"))
		if err == nil && !isUnsafe(program) {
			return c.runGh(program, name, folders)
		}
	}
	return ""
}

func (c Config) runGh(program, name string, folders []string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // The user may have to unlock a keyring.
	defer cancel()
	command := exec.CommandContext(ctx, program, "auth", "token", "--hostname", name)
	command.Dir = "/"
	command.Env = append(slices.Clone(c.Environ), "PATH="+strings.Join(folders, ":"), "GH_NO_UPDATE_NOTIFIER=1")
	command.WaitDelay = time.Second
	token, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(token))
}
