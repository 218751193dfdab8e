package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

const (
	kb = 1 << 10
	mb = 1 << 20
)

type row struct {
	name string
	shape
	charted bool // the row appears in the chart, and is measured on the peer too
}

var rows = []row{
	{"4 KB", shape{size: 4 * kb}, true},
	{"64 KB", shape{size: 64 * kb}, true},
	{"1 MB", shape{size: mb}, true},
	{"10 MB", shape{size: 10 * mb}, false},
	{"4 KB, known", shape{size: 4 * kb, known: true}, false},
	{"4 KB, known, repeated reply", shape{size: 4 * kb, known: true, reply: repeated}, false},
	{"4 KB, streamed", shape{size: 4 * kb, stream: true}, false},
	{"64 KB, streamed", shape{size: 64 * kb, stream: true}, false},
	{"64 KB, Messages", shape{size: 64 * kb, api: messages}, false},
	{"64 KB, Messages, streamed", shape{size: 64 * kb, api: messages, stream: true}, false},
	{"64 KB, Responses", shape{size: 64 * kb, api: responses}, false},
	{"64 KB, Responses, streamed", shape{size: 64 * kb, api: responses, stream: true}, false},
	{"64 KB, Gemini", shape{size: 64 * kb, api: gemini}, false},
	{"64 KB, Ollama", shape{size: 64 * kb, api: ollama}, false},
	{"64 KB, Bedrock", shape{size: 64 * kb, api: bedrock}, false},
	{"64 KB, a call of 16 KB", shape{size: 64 * kb, reply: long}, false},
	{"64 KB, Japanese", shape{size: 64 * kb, text: japanese}, false},
	{"1 MB, 9,000 short messages", shape{size: mb, text: terse}, false},
	{"64 KB, refused three times", shape{size: 64 * kb, reply: refused}, false},
	{"1 MB, refused three times", shape{size: mb, reply: refused}, false},
}

// overhead compares argfence with a bare proxy and, if one is given, a peer.
type overhead struct {
	*rig
	rounds      int
	only, chart string
	peer        struct {
		name, command string
		headers       []string
	}
}

// A cost is what a proxy adds to the median request, and its CPU time for each.
type cost struct{ latency, cpu time.Duration }

func (o *overhead) run(d time.Duration) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	proxies, err := o.startProxies()
	if err != nil {
		return err
	}
	fmt.Fprintln(o.out, "| Request | Added latency, bare / argfence | Ratio | CPU, bare / argfence | Ratio |\n|---|--:|--:|--:|--:|")
	var panels []panel
	for _, row := range rows {
		if !only.MatchString(row.name) {
			continue
		}
		contenders := proxies[:2]
		if row.charted {
			contenders = proxies
		}
		costs, err := o.measure(newAgent(row.shape), contenders, d)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		fmt.Fprintf(o.out, "| %s | %s | %s |\n", row.name, compare(costs[0].latency, costs[1].latency), compare(costs[0].cpu, costs[1].cpu))
		if row.charted {
			panels = append(panels, panel{row.name, costs})
		}
	}
	if o.chart == "" {
		return nil
	}
	return os.WriteFile(o.chart, []byte(chart([]string{"bare proxy", "argfence", o.peer.name}, panels)), 0o644)
}

func compare(theirs, ours time.Duration) string {
	return fmt.Sprintf("%d / %d µs | %.2f×", theirs.Microseconds(), ours.Microseconds(), float64(ours)/float64(theirs))
}

func (o *overhead) startProxies() ([]*server, error) {
	bare, err := o.start(os.Args[0], "bare", "127.0.0.1:{port}", o.model.url)
	if err != nil {
		return nil, err
	}
	fence, err := o.fence()
	if err != nil || o.peer.name == "" {
		return []*server{bare, fence}, err
	}
	peer, err := o.start("sh", "-c", "exec "+o.peer.command)
	if err != nil {
		return nil, err
	}
	peer.headers = http.Header{}
	for _, header := range o.peer.headers {
		name, value, _ := strings.Cut(strings.ReplaceAll(header, "{model}", o.model.url), ":")
		peer.headers.Add(name, strings.TrimSpace(value))
	}
	return []*server{bare, fence, peer}, nil
}

// measure takes the proxies in turn, so that a busy machine slows all alike. The first round warms up.
func (o *overhead) measure(a *agent, proxies []*server, d time.Duration) ([]cost, error) {
	latencies, cpus := make([][]time.Duration, len(proxies)), make([][]time.Duration, len(proxies))
	for range 1 + max(o.rounds, 1) {
		direct, err := a.repeat(o.ctx, o.model, d/2, 3)
		if err != nil {
			return nil, err
		}
		for i, proxy := range proxies {
			before := proxy.cpu()
			times, err := a.repeat(o.ctx, proxy, d, 3)
			if err != nil {
				return nil, err
			}
			latencies[i] = append(latencies[i], median(times)-median(direct))
			cpus[i] = append(cpus[i], (proxy.cpu()-before)/time.Duration(len(times)))
		}
	}
	costs := make([]cost, len(proxies))
	for i := range costs {
		costs[i] = cost{median(latencies[i][1:]), median(cpus[i][1:])}
	}
	return costs, nil
}
