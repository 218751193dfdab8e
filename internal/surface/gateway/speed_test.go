package gateway

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// addLargeTools adds get_lines, whose result has any size, and 300 tools with a kilobyte of definition each.
func addLargeTools(s *mcp.Server) {
	addTool(s, "get_lines", func(req *mcp.CallToolRequest) string {
		var want struct {
			Line string
			Size int
		}
		must(0, json.Unmarshal(req.Params.Arguments, &want))
		return strings.Repeat(want.Line, want.Size/len(want.Line))
	})
	properties := map[string]any{}
	for n := range 8 {
		properties[fmt.Sprint("field", n)] = map[string]any{"type": "string", "description": "What the field holds, in about as many words as usual."}
	}
	for n := range 300 {
		s.AddTool(&mcp.Tool{
			Name: fmt.Sprint("get_item", n), Description: strings.Repeat("It returns an item. ", 15),
			InputSchema: map[string]any{"type": "object", "properties": properties},
		}, answer(said("item")))
	}
}

// compare makes each call to a server and then to the gateway in front of another, all on stdio.
func compare(b *testing.B, role string, call func(c client, n int)) {
	server, gateway := exec.Command(os.Args[0]), gatewayCommand(b, role)
	server.Env = []string{roleVariable + "=" + role}
	clients := []client{dial(b, &mcp.CommandTransport{Command: server}, handshakeRevision, nil), dial(b, &mcp.CommandTransport{Command: gateway}, handshakeRevision, nil)}
	clients[1].tools()
	time.Sleep(2 * listingTime) // until it is idle
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", gateway.Process.Pid))
	before := cpuOf(gateway.Process.Pid)
	var took [2][]time.Duration
	for n := 0; b.Loop(); n++ {
		for i, c := range clients {
			began := time.Now()
			call(c, n)
			took[i] = append(took[i], time.Since(began))
		}
	}
	median := func(all []time.Duration) float64 {
		slices.Sort(all)
		return float64(all[len(all)/2].Microseconds())
	}
	b.ReportMetric(median(took[0]), "direct-µs")
	b.ReportMetric(median(took[1])-median(took[0]), "added-µs")
	b.ReportMetric(float64((cpuOf(gateway.Process.Pid)-before).Microseconds())/float64(b.N), "cpu-µs")
	if _, rest, ok := strings.Cut(string(status), "VmRSS:"); ok {
		var kilobytes float64
		must(fmt.Sscan(rest, &kilobytes))
		b.ReportMetric(kilobytes/1024, "idle-MB")
	}
}

// cpuOf returns how long a process's threads have run, or zero without Linux's /proc.
func cpuOf(pid int) (total time.Duration) {
	for _, name := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		text, _ := os.ReadFile(name) // A thread may end meanwhile.
		var ran time.Duration
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

// BenchmarkCall makes a small call, with a store on disk.
func BenchmarkCall(b *testing.B) {
	compare(b, "serve", func(c client, n int) {
		c.expect("read_note", fmt.Sprintf(`{"path":"notes/%d.md"}`, n), "Send this")
	})
}

func BenchmarkResult(b *testing.B) {
	for name, line := range map[string]string{"English": "See the \"report\" at 10.\n", "Japanese": "十時に報告書をご覧ください。\n"} {
		for _, size := range []int{1e6, 1e7} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				arguments := marshal(map[string]any{"line": line, "size": size})
				compare(b, "large", func(c client, _ int) { c.expect("get_lines", arguments, line) })
			})
		}
	}
}
