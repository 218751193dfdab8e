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

// The model chooses tool names, so only this many get a label of their own.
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

	open     atomic.Int64
	mu       sync.Mutex
	tools    map[string]string
	calls    map[call]int64
	rules    map[core.Rule]int64
	requests map[request]int64
	times    map[string]*histogram // by route
}

type call struct {
	tool     string
	verdict  core.Verdict
	released bool
}

type request struct {
	route  string
	status int
}

type histogram struct {
	within [len(buckets)]int64
	count  int64
	sum    float64
}

// New returns metrics at zero.
func New() *Metrics {
	return &Metrics{tools: map[string]string{}, calls: map[call]int64{}, rules: map[core.Rule]int64{},
		requests: map[request]int64{}, times: map[string]*histogram{}}
}

// Judged counts a ruling. It is a [gate.Config.Judged].
func (m *Metrics) Judged(r gate.Ruling) {
	rules, name := r.Rules(), r.Call.Tool
	m.mu.Lock()
	defer m.mu.Unlock()
	// The model may have invented this tool's name, so it must not use up one of the limited labels.
	if m.tools[name] == "" && len(m.tools) < mostTools && r.Approvable() && !slices.Contains(rules, core.P1) && !r.IsPaused() && inert.Name(name) == name {
		name = strings.Clone(name) // it may be part of a request's body
		m.tools[name] = name
	}
	m.calls[call{cmp.Or(m.tools[name], otherTool), r.Verdict, r.Released}]++
	for _, rule := range rules {
		m.rules[rule]++
	}
}

// Count returns next, with its requests counted under route.
func (m *Metrics) Count(route string, next http.Handler) http.Handler {
	times := new(histogram)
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

// Write answers a scrape.
func (m *Metrics) Write(w http.ResponseWriter, g *gate.Gate) {
	var p page
	state, err := g.Store.CurrentState(context.Background())
	p.flag("store_up", "Whether the store can be read.", err == nil)
	if err == nil {
		p.flag("paused", "Whether the stop switch is thrown.", state.Paused)
	}
	p.flag("observing", "Whether calls run whatever their verdict.", g.Observe)
	p.flag("policy_stale", "Whether the last reload of the policy failed.", m.PolicyStale.Load())
	p.family("policy_info", "gauge", "The policy in force.", fmt.Sprintf("{hash=%q} 1", g.CurrentPolicy().Hash()))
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
		return fmt.Sprintf(`tool=%q,verdict=%q,released="%t"`, c.tool, c.verdict, c.released)
	})...)
	p.family("rule_hits_total", "counter", "Calls that a rule objected to.", samples(m.rules, func(r core.Rule) string {
		return fmt.Sprintf("rule=%q", r)
	})...)
	p.family("requests_total", "counter", "Answered requests.", samples(m.requests, func(r request) string {
		return fmt.Sprintf(`route=%q,status="%d"`, r.route, r.status)
	})...)
	var times []string
	for _, route := range slices.Sorted(maps.Keys(m.times)) {
		h := m.times[route]
		for i, limit := range buckets {
			times = append(times, fmt.Sprintf(`_bucket{route=%q,le="%g"} %d`, route, limit, h.within[i]))
		}
		times = append(times, fmt.Sprintf(`_bucket{route=%q,le="+Inf"} %d`, route, h.count),
			fmt.Sprintf("_sum{route=%q} %g", route, h.sum), fmt.Sprintf("_count{route=%q} %d", route, h.count))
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
	p.family(name, "gauge", help, map[bool]string{false: " 0", true: " 1"}[set])
}
