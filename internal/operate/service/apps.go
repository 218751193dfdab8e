package service

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// An app is a running application. It never changes: a reload makes another, and
// the requests that are open finish with the one that they started with.
type app struct {
	apps.App
	gate    *gate.Gate
	handler http.Handler
}

// An appSet is the applications of one file. One goroutine loads it, and any may read running.
type appSet struct {
	service *Service
	file    string
	token   string       // the shared one
	proxy   *proxy.Proxy // has the flags' settings, and the connections that all applications share
	running atomic.Pointer[map[string]*app]

	publishing sync.Mutex // keeps an older set from being published after a newer one

	specs    []apps.App              // those in force
	policies map[string]*core.Policy // the last sound one at each path
	paths    []string                // of the policies that the file last named, sound or not
}

// LoadApps reads the file of --apps for [Service.Serve], and reloads it from then on.
// What an application omits comes from the listener, the proxy and the service's options.
func (s *Service) LoadApps(listener *Listener, base *proxy.Proxy) error {
	set := &appSet{service: s, file: s.options.Apps, token: listener.token, proxy: base}
	set.running.Store(&map[string]*app{})
	if err := set.load(); err != nil {
		return err
	}
	s.apps = set
	s.watch(set.file, set.snapshot, func(bool) { set.reload() })
	s.jobs.Go(set.keepPublished)
	if !s.options.NoSample && !s.Gate.Samples { // Any application may start to observe.
		s.jobs.Go(func() { s.Gate.KeepSamples(s.stopping) })
	}
	return s.startConsole()
}

// load reads the file, and puts all of it in force or none of it.
func (set *appSet) load() error {
	around := apps.Surroundings{Dir: filepath.Dir(set.file), Getenv: os.Getenv, SharedToken: set.token}
	specs, err := cli.LoadYAML(set.file, func(text string) ([]apps.App, error) { return apps.Parse(text, around) })
	if err != nil {
		return err
	}
	set.paths = nil
	for i := range specs {
		specs[i].Policy = cmp.Or(specs[i].Policy, set.service.options.Policy)
		set.paths = append(set.paths, specs[i].Policy)
	}
	return set.apply(specs)
}

// reload follows the files. If the file of applications is bad, the old ones stay, and their policies still reload.
func (set *appSet) reload() {
	s := set.service
	err := set.load()
	if err == nil {
		return
	}
	err = errors.Join(err, set.apply(set.specs))
	s.Metrics.AppsStale.Store(true)
	s.Gate.Log.Error("cannot reload the applications; the old ones stay", "error", err)
}

// apply starts the applications that are new or have changed, and drops those that are gone.
func (set *appSet) apply(specs []apps.App) error {
	policies, err := set.loadPolicies(specs)
	if err != nil {
		return err
	}
	old, next := *set.running.Load(), map[string]*app{}
	for _, spec := range specs {
		policy, was := policies[spec.Policy], old[spec.Name]
		if was != nil && reflect.DeepEqual(was.App, spec) && was.gate.CurrentPolicy().Hash() == policy.Hash() {
			next[spec.Name] = was
			continue
		}
		next[spec.Name], err = set.start(spec, policy)
		if err != nil {
			return fmt.Errorf("%s: application %s: %w", set.file, spec.Name, err)
		}
	}
	set.specs, set.policies = specs, policies
	set.service.setChannels(specs)
	set.running.Store(&next)
	set.announce(old, next)
	return nil
}

// loadPolicies reads each policy once. One that has gone bad stays as it was, so it holds up no other application.
func (set *appSet) loadPolicies(specs []apps.App) (map[string]*core.Policy, error) {
	policies, stale := map[string]*core.Policy{"": nil}, false
	for _, spec := range specs {
		if _, done := policies[spec.Policy]; done {
			continue
		}
		policy, err := cli.LoadPolicy(spec.Policy)
		old := set.policies[spec.Policy]
		switch {
		case err != nil && old == nil:
			return nil, fmt.Errorf("the policy of application %s: %w", spec.Name, err)
		case err != nil:
			policy, stale = old, true
			set.service.Gate.Log.Error("cannot reload the policy; the old one stays", "app", spec.Name, "error", err, "hash", old.Hash())
		case policy.Hash() == old.Hash():
			policy = old // The running gates hold the old copy, and one is enough.
		}
		policies[spec.Policy] = policy
	}
	set.service.Metrics.AppsStale.Store(stale)
	return policies, nil
}

func (set *appSet) start(spec apps.App, policy *core.Policy) (*app, error) {
	s := set.service
	config := s.Gate.Config
	config.App, config.Policy, config.Log = spec.Name, policy, config.Log.With("app", spec.Name)
	if spec.Observe != nil {
		config.Observe = *spec.Observe
	}
	config.Samples = config.Observe && !s.options.NoSample
	var err error
	config.Ask, err = s.askerFor(spec.Approvers, config.Log)
	if err != nil {
		return nil, err
	}
	g := s.Gate.Sibling(config)
	token := cmp.Or(spec.Token, set.token)
	p := set.proxy.Sibling(set.proxyConfig(spec, g, token != ""))
	routes := s.routes(spec.Name, p, judgeapi.Handler{Gate: g, Limits: p.Limits})
	return &app{spec, g, admit(token, true, routes, &s.Metrics.TurnedAway)}, nil
}

// proxyConfig gives an application's own upstreams precedence over all of the flags'.
func (set *appSet) proxyConfig(spec apps.App, g *gate.Gate, hasToken bool) proxy.Config {
	config := set.proxy.Config
	config.Gate, config.HasToken = g, hasToken
	upstreams := map[proxy.Provider]*url.URL{}
	if spec.Upstream == nil {
		maps.Copy(upstreams, config.Upstreams)
	} else {
		config.Upstream = spec.Upstream
	}
	maps.Copy(upstreams, spec.Upstreams)
	config.Upstreams = upstreams
	return config
}

// announce tells the log and the consoles what has changed.
func (set *appSet) announce(old, next map[string]*app) {
	var removed []string
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if next[name] == nil {
			removed = append(removed, name)
			old[name].gate.Log.Info("removed the application")
		}
	}
	for _, spec := range set.specs {
		a, was := next[spec.Name], old[spec.Name]
		if a == was {
			continue
		}
		message := "reloaded the application"
		if was == nil {
			message = "serving the application"
		}
		a.gate.Log.Info(message, "path", appsPath+a.Name+"/v1", "policy", a.Policy, "hash", a.gate.CurrentPolicy().Hash(), "observe", a.gate.Observe)
		if was != nil && was.Token != "" && a.Token == "" {
			a.gate.Log.Warn("the application no longer has a token of its own")
		}
		if was != nil && was.Policy != "" && a.Policy == "" {
			a.gate.Log.Warn("the application no longer has a policy")
		}
		if a.gate.Samples && (was == nil || !was.gate.Samples) {
			a.gate.Log.Warn(sampleNotice)
		}
	}
	set.publish(removed...)
}

func (set *appSet) publish(removed ...string) {
	set.publishing.Lock()
	defer set.publishing.Unlock()
	var published []store.App
	for _, a := range *set.running.Load() {
		published = append(published, store.App{Name: a.Name, Observing: a.gate.Observe, Viewers: a.Viewers, Approvers: a.Approvers.Groups})
	}
	g := set.service.Gate
	if err := g.Store.PublishApps(published, removed...); err != nil {
		g.Log.Warn("cannot tell consoles of the applications; trying again in a minute", "error", err)
	}
}

func (set *appSet) keepPublished() {
	for set.service.sleep(time.Minute) {
		set.publish()
	}
}

// snapshot returns a text that changes whenever one of the files does.
func (set *appSet) snapshot() string {
	paths := slices.Concat([]string{set.file}, set.paths, slices.Collect(maps.Keys(set.policies)))
	slices.Sort(paths)
	sum := sha256.New()
	for _, path := range slices.Compact(paths) {
		fmt.Fprintf(sum, "%s\x00%s\x00", path, contentOf(path))
	}
	return string(sum.Sum(nil))
}

// gates returns the gates of the running applications, by name.
func (set *appSet) gates() (gates []*gate.Gate) {
	running := *set.running.Load()
	for _, name := range slices.Sorted(maps.Keys(running)) {
		gates = append(gates, running[name].gate)
	}
	return gates
}
