// Package apps reads the file that gives each application behind one server its own policy,
// upstream, token and approvers. docs/apps.md describes it.
package apps

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/operate/webhook"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// Most is how many applications a file may have.
const Most = 1000

// An App is one entry of the file. What it leaves at zero comes from the server's flags.
type App struct {
	Name      string
	Policy    string // the file's path
	Upstream  *url.URL
	Upstreams map[proxy.Provider]*url.URL
	Token     string
	Observe   *bool
	Viewers   []string // groups
	Approvers Approvers
}

// Approvers are those who decide an application's held calls.
type Approvers struct {
	Groups  []string
	Webhook string
	Slack   Slack
}

// Slack is where in Slack held calls are shown, and who may answer there.
type Slack struct {
	Channel string
	Users   []string
}

// Surroundings are what a file is read against.
type Surroundings struct {
	Dir         string              // where its paths start
	Getenv      func(string) string // gives the value of a ${VARIABLE}
	SharedToken string              // the server's own, which no application may have
}

// A name stands in URLs, labels and the log as it is.
var soundName = lazy.Regexp(`^[A-Za-z0-9][\w.-]{0,63}$`)

// IsName reports whether text could name an application.
func IsName(text string) bool { return soundName().MatchString(text) }

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// Parse returns a file's applications, in their order.
func Parse(text string, around Surroundings) ([]App, error) {
	r := reader{Surroundings: around, names: map[string]bool{}, owners: map[string]string{}}
	if err := yamlfile.Read([]byte(text), r.readFile); err != nil {
		return nil, err
	}
	return r.apps, nil
}

type reader struct {
	Surroundings
	apps   []App
	names  map[string]bool   // in lower case
	owners map[string]string // the application that has each token
}

func (r *reader) readFile(root node) {
	hasVersion := false
	root.Fields(fields{
		"version": func(n node) {
			hasVersion = true
			if n.Text() != "1" {
				n.Fail("this argfence reads applications of version 1, not %q", n.Text())
			}
		},
		"apps": func(n node) { n.Each(r.readApp) },
	})
	if !hasVersion {
		root.Fail(`the file must start with "version: 1"`)
	}
	if len(r.apps) == 0 {
		root.Fail(`name at least one application, as in "apps: {billing: {policy: billing.yaml}}"`)
	}
}

func (r *reader) readApp(name, body node) {
	app := App{Name: name.Text()}
	switch {
	case !IsName(app.Name):
		name.Fail("%.80q cannot name an application; start with a letter or a digit, and use up to 64 of those or any of -_.", app.Name)
	case r.names[strings.ToLower(app.Name)]:
		name.Fail("another application is called %q too, or differs only in case", app.Name)
	case len(r.apps) == Most:
		name.Fail("a file may have at most %d applications", Most)
	}
	r.names[strings.ToLower(app.Name)] = true
	body.Fields(fields{
		"policy":    func(n node) { app.Policy = r.readPath(n) },
		"upstream":  func(n node) { app.Upstream = readUpstream(n) },
		"upstreams": func(n node) { app.Upstreams = readUpstreams(n) },
		"token":     func(n node) { app.Token = r.readToken(n, app.Name) },
		"observe":   func(n node) { app.Observe = new(n.Bool()) },
		"approvers": func(n node) { app.Approvers = readApprovers(n) },
		"viewers":   func(n node) { n.Fields(fields{"groups": func(n node) { app.Viewers = n.Texts() }}) },
	})
	r.apps = append(r.apps, app)
}

func (r *reader) readPath(n node) string {
	path := filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(n.Text()), `\`, "/"))
	if path == "" {
		n.Fail("give the path of a policy file")
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

func readUpstream(n node) *url.URL {
	u, err := proxy.ParseUpstream(n.Text())
	if err != nil {
		n.Fail("an upstream %v", err)
	}
	return u
}

func readUpstreams(n node) map[proxy.Provider]*url.URL {
	upstreams, providers := map[proxy.Provider]*url.URL{}, fields{}
	for _, provider := range proxy.Providers {
		providers[string(provider)] = func(n node) { upstreams[provider] = readUpstream(n) }
	}
	n.Fields(providers)
	return upstreams
}

func readApprovers(n node) (a Approvers) {
	if n.Is("operators") {
		n.Fail(`"approvers: operators" belongs in the application's policy; here, approvers has groups, webhook and slack`)
	}
	n.Fields(fields{
		"groups": func(n node) { a.Groups = n.Texts() },
		"webhook": func(n node) {
			a.Webhook = n.Text()
			if !webhook.IsSound(a.Webhook) {
				n.Fail("a webhook must be an https URL, or an http URL on loopback")
			}
		},
		"slack": func(n node) {
			n.Fields(fields{
				"channel": func(n node) { a.Slack.Channel = n.Text() },
				"users":   func(n node) { a.Slack.Users = n.Texts() },
			})
			if a.Slack.Channel == "" || len(a.Slack.Users) == 0 {
				n.Fail("slack needs a channel and users")
			}
		},
	})
	return a
}
