// Package metrics counts calls and requests, and writes them in Prometheus's text format.
package metrics

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// The model chooses tool names, so only this many of each application get a label of their own.
const (
	mostTools = 200
	otherTool = "(other)"
)

// buckets are in seconds, from a verdict alone to a long reply.
var buckets = [...]float64{.001, .005, .025, .1, .5, 2.5, 10, 30, 120}

// Metrics is safe for concurrent use.
type Metrics struct {
	TurnedAway  atomic.Int64 // requests without the token, or from a web page
	PolicyStale atomic.Bool  // the policy's file could not be reloaded
	AppsStale   atomic.Bool  // the same for the file of applications, or one of their policies

	open     atomic.Int64
	mu       sync.Mutex
	tools    map[string]map[string]string // by application
	calls    map[call]int64
	rules    map[hit]int64
	requests map[request]int64
	times    map[route]*histogram
}

type call struct {
	app      string
	tool     string
	verdict  core.Verdict
	released bool
}

type hit struct {
	app  string
	rule core.Rule
}

type route struct{ app, name string }

func (r route) labels() string { return fmt.Sprintf("%sroute=%q", appLabel(r.app), r.name) }

// appLabel starts a list of labels. A server with no applications has no such label.
func appLabel(app string) string {
	if app == "" {
		return ""
	}
	return fmt.Sprintf("app=%q,", app)
}

type request struct {
	route  route
	status int
}

type histogram struct {
	within [len(buckets)]int64
	count  int64
	sum    float64
}

// New returns metrics at zero.
func New() *Metrics {
	return &Metrics{tools: map[string]map[string]string{}, calls: map[call]int64{}, rules: map[hit]int64{},
		requests: map[request]int64{}, times: map[route]*histogram{}}
}

// Judged counts a ruling. It is a [gate.Config.Judged].
func (m *Metrics) Judged(r gate.Ruling) {
	rules, name := r.Rules(), r.Call.Tool
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tools[r.App] == nil {
		m.tools[r.App] = map[string]string{}
	}
	tools := m.tools[r.App]
	// The model may have invented this tool's name, so it must not use up one of the limited labels.
	if tools[name] == "" && len(tools) < mostTools && r.Approvable() && !slices.Contains(rules, core.P1) && !r.IsPaused() && inert.Name(name) == name {
		name = strings.Clone(name) // it may be part of a request's body
		tools[name] = name
	}
	m.calls[call{r.App, cmp.Or(tools[name], otherTool), r.Verdict, r.Released}]++
	for _, rule := range rules {
		m.rules[hit{r.App, rule}]++
	}
}

// Count returns next, with its requests counted under an application's route.
func (m *Metrics) Count(app, name string, next http.Handler) http.Handler {
	m.mu.Lock()
	defer m.mu.Unlock()
	route := route{app, name}
	times := cmp.Or(m.times[route], new(histogram)) // An application that was reloaded keeps its counts.
	m.times[route] = times
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, watched := time.Now(), &statusWriter{w, http.StatusOK}
		m.open.Add(1)
		defer func() {
			m.open.Add(-1)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.requests[request{route, watched.status}]++
			times.add(time.Since(start).Seconds())
		}()
		next.ServeHTTP(watched, r)
	})
}

func (h *histogram) add(seconds float64) {
	h.count, h.sum = h.count+1, h.sum+seconds
	for i, limit := range buckets {
		if seconds <= limit {
			h.within[i]++
		}
	}
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) WriteString(s string) (int, error) { return io.WriteString(w.ResponseWriter, s) }
func (w *statusWriter) Unwrap() http.ResponseWriter       { return w.ResponseWriter }

// Write answers a scrape. The first gate is the server's own, and any others are its applications'.
func (m *Metrics) Write(w http.ResponseWriter, gates ...*gate.Gate) {
	var p page
	state, err := gates[0].Store.CurrentState(context.Background())
	p.flag("store_up", "Whether the store can be read.", err == nil)
	if err == nil {
		p.flags("paused", "Whether the stop switch is thrown.", gates, func(g *gate.Gate) bool { return state.IsPaused(g.App) })
	}
	p.flags("observing", "Whether calls run whatever their verdict.", gates, func(g *gate.Gate) bool { return g.Observe })
	p.flag("policy_stale", "Whether the last reload of the policy failed.", m.PolicyStale.Load() || m.AppsStale.Load())
	var policies []string
	for _, g := range gates {
		policies = append(policies, fmt.Sprintf("{%shash=%q} 1", appLabel(g.App), g.CurrentPolicy().Hash()))
	}
	p.family("policy_info", "gauge", "The policy in force.", policies...)
	p.family("open_requests", "gauge", "Requests being answered.", fmt.Sprint(" ", m.open.Load()))
	p.family("turned_away_total", "counter", "Requests without the token, or from a web page.", fmt.Sprint(" ", m.TurnedAway.Load()))
	m.writeCounts(&p)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, p.String())
}

func (m *Metrics) writeCounts(p *page) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p.family("calls_total", "counter", "Judged calls.", samples(m.calls, func(c call) string {
		return appLabel(c.app) + fmt.Sprintf(`tool=%q,verdict=%q,released="%t"`, c.tool, c.verdict, c.released)
	})...)
	p.family("rule_hits_total", "counter", "Calls that a rule objected to.", samples(m.rules, func(h hit) string {
		return appLabel(h.app) + fmt.Sprintf("rule=%q", h.rule)
	})...)
	p.family("requests_total", "counter", "Answered requests.", samples(m.requests, func(r request) string {
		return fmt.Sprintf(`%s,status="%d"`, r.route.labels(), r.status)
	})...)
	var times []string
	byLabels := func(a, b route) int { return strings.Compare(a.labels(), b.labels()) }
	for _, route := range slices.SortedFunc(maps.Keys(m.times), byLabels) {
		h, labels := m.times[route], route.labels()
		for i, limit := range buckets {
			times = append(times, fmt.Sprintf(`_bucket{%s,le="%g"} %d`, labels, limit, h.within[i]))
		}
		times = append(times, fmt.Sprintf(`_bucket{%s,le="+Inf"} %d`, labels, h.count),
			fmt.Sprintf("_sum{%s} %g", labels, h.sum), fmt.Sprintf("_count{%s} %d", labels, h.count))
	}
	p.family("request_seconds", "histogram", "Time to answer, the model's and an approver's included.", times...)
}

func samples[K comparable](counts map[K]int64, labels func(K) string) (lines []string) {
	for key, count := range counts {
		lines = append(lines, fmt.Sprintf("{%s} %d", labels(key), count))
	}
	slices.Sort(lines)
	return lines
}

type page struct{ strings.Builder }

// family writes a metric. Each sample is what follows the name on its line.
func (p *page) family(name, kind, help string, samples ...string) {
	fmt.Fprintf(p, "# HELP argfence_%s %s\n# TYPE argfence_%[1]s %[3]s\n", name, help, kind)
	for _, sample := range samples {
		fmt.Fprintf(p, "argfence_%s%s\n", name, sample)
	}
}

func (p *page) flag(name, help string, set bool) {
	p.family(name, "gauge", help, flagValues[set])
}

var flagValues = map[bool]string{false: " 0", true: " 1"}

// flags writes a flag that each gate has.
func (p *page) flags(name, help string, gates []*gate.Gate, isSet func(*gate.Gate) bool) {
	var lines []string
	for _, g := range gates {
		labels := ""
		if g.App != "" {
			labels = fmt.Sprintf("{app=%q}", g.App)
		}
		lines = append(lines, labels+flagValues[isSet(g)])
	}
	p.family(name, "gauge", help, lines...)
}
