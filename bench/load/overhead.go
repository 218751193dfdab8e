package main

import (
	"fmt"
	"os"
	"regexp"
	"time"
)

const (
	kb = 1 << 10
	mb = 1 << 20
)

type row struct {
	name   string
	shape  shape
	target float64 // the most times a bare proxy's latency that it should add
}

// charted is how many of the first rows appear in the chart, and are measured on the peers too.
const charted = 3

var rows = []row{
	{"4 KB", shape{size: 4 * kb}, 2.5},
	{"64 KB", shape{size: 64 * kb}, 2.5},
	{"1 MB", shape{size: mb}, 2.5},
	{"10 MB", shape{size: 10 * mb}, 2.5},
	{"4 KB, one more turn", shape{size: 4 * kb, known: true}, 2.5},
	{"1 MB, one more turn", shape{size: mb, known: true}, 2.5},
	{"4 KB, streamed", shape{size: 4 * kb, stream: true}, 2.5},
	{"64 KB, streamed", shape{size: 64 * kb, stream: true}, 2.5},
	{"64 KB, Messages", shape{size: 64 * kb, api: messages}, 2.5},
	{"64 KB, Messages, streamed", shape{size: 64 * kb, api: messages, stream: true}, 2.5},
	{"64 KB, Responses", shape{size: 64 * kb, api: responses}, 2.5},
	{"64 KB, Responses, streamed", shape{size: 64 * kb, api: responses, stream: true}, 2.5},
	{"64 KB, Gemini", shape{size: 64 * kb, api: gemini}, 2.5},
	{"64 KB, Ollama", shape{size: 64 * kb, api: ollama}, 2.5},
	{"64 KB, Bedrock", shape{size: 64 * kb, api: bedrock}, 2.5},
	{"64 KB, Japanese", shape{size: 64 * kb, text: japanese}, 2.5},
	{"64 KB, a call of 16 KB", shape{size: 64 * kb, reply: long}, 2.5},
	{"512 KB, a coding agent's next turn", shape{size: 512 * kb, api: messages, history: coding, known: true, stream: true}, 2.5},
	{"256 KB, the next turn of a talk", shape{size: 256 * kb, history: talk, known: true}, 2.5},
	{"1 MB, after an earlier refusal", shape{size: mb, history: resumed}, 2.5},
	{"1 MB, one more turn, with trusted fields", shape{size: mb, history: orders, known: true}, 2.5},
	{"4 MB, a picture", shape{size: 4 * mb, history: picture}, 2.5},
	{"1 MB, 9,000 short messages", shape{size: mb, history: terse}, 3},
	{"1 MB, one more turn after 9,000 short messages", shape{size: mb, history: terse, known: true}, 3},
	{"64 KB, refused three times", shape{size: 64 * kb, reply: refused}, 9},
	{"1 MB, refused three times", shape{size: mb, reply: refused}, 9},
}

// overhead compares argfence with a bare proxy, and with any peers.
type overhead struct {
	*rig
	rounds      int
	only, chart string
	peers       peers
}

// A cost is what a proxy adds to the median request, and its CPU time for each.
type cost struct{ latency, cpu time.Duration }

func (o *overhead) run(d time.Duration) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	if err := o.proxyTable(only, d); err != nil {
		return err
	}
	return o.megabyteTable(only, d*time.Duration(o.rounds))
}

func (o *overhead) proxyTable(only *regexp.Regexp, d time.Duration) error {
	proxies, err := o.startProxies()
	if err != nil {
		return err
	}
	withPolicy, err := o.fenceUnder(ordersPolicy)
	if err != nil {
		return err
	}
	fmt.Fprintln(o.out, "| Request | Added latency, bare / argfence | Ratio | Target | CPU, bare / argfence | Ratio |\n|---|--:|--:|--:|--:|--:|")
	var panels []panel
	for i, row := range rows {
		if !only.MatchString(row.name) {
			continue
		}
		contenders := proxies[:2]
		if i < charted {
			contenders = proxies
		}
		if row.shape.history == orders {
			contenders = []*server{proxies[0], withPolicy}
		}
		costs, err := o.measure(newAgent(row.shape), contenders, d)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		fmt.Fprintf(o.out, "| %s | %s | %g× | %s |\n", row.name, compare(costs[0].latency, costs[1].latency), row.target, compare(costs[0].cpu, costs[1].cpu))
		if i < charted {
			panels = append(panels, panel{row.name, costs})
		}
	}
	if o.chart == "" {
		return nil
	}
	return os.WriteFile(o.chart, []byte(chart(append([]string{"bare proxy", "argfence"}, o.peers.names...), panels)), 0o644)
}

// megabyteTable measures the work that has no bare proxy to stand beside it.
func (o *overhead) megabyteTable(only *regexp.Regexp, d time.Duration) error {
	const gateway = "A result through the MCP gateway"
	fmt.Fprintln(o.out, "\n| One megabyte of | Time | Target |\n|---|--:|--:|")
	for _, j := range judgments {
		if !only.MatchString(j.name) {
			continue
		}
		took, err := j.measure(d)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		fmt.Fprintf(o.out, "| %s | %.1f ms | %s |\n", j.name, took.Seconds()*1e3, j.target)
	}
	if !only.MatchString(gateway) {
		return nil
	}
	_, added, err := o.gatewayCost(mb, d)
	if err != nil {
		return fmt.Errorf("%s: %w", gateway, err)
	}
	fmt.Fprintf(o.out, "| %s | %.1f ms | 5 ms |\n", gateway, added.Seconds()*1e3)
	return nil
}

func compare(theirs, ours time.Duration) string {
	return fmt.Sprintf("%d / %d µs | %.1f×", theirs.Microseconds(), ours.Microseconds(), float64(ours)/float64(theirs))
}

func (o *overhead) startProxies() ([]*server, error) {
	bare, err := o.start(os.Args[0], "bare", "127.0.0.1:{port}", o.model.url)
	if err != nil {
		return nil, err
	}
	fence, err := o.fence()
	if err != nil {
		return nil, err
	}
	others, err := o.peers.start(o.rig)
	return append([]*server{bare, fence}, others...), err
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
