//go:build linux

package limits_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func TestGateway(t *testing.T) {
	const pong = `^status 200\n.*\n.*"result"`
	check(t, []limit{{
		name: "characters of a tool's name that are shown", most: 64, try: callByShownName,
		sizes:  []int{64, 65, 128},
		within: []string{"^shown as get_x{60}\n", "its own name"}, past: []string{`^shown as _\w{63}\n`, "its own name"},
	}, {
		name: "characters of a tool's name", most: 128, try: callByShownName,
		sizes: []int{129, 3 * mib}, past: []string{"^shown as \n", "limit of 128 characters", "!x{200}"},
	}, {
		name: "levels of a remote server's answer", most: 1000,
		try: func(r *rig, n int) string {
			return r.gateway("get_all", `"structuredContent":{"a":`+nested(n-3)+"},").ask("tools/call", "get_all", "")
		},
		sizes: []int{1000, 1001}, slowSizes: []int{8_000_000},
		within: []string{"its own name"}, past: []string{"1,000 levels", "!its own name"},
	}, {
		name: "bytes of a remote server's answer", most: 16*mib - kib,
		try: func(r *rig, n int) string {
			return r.gateway("get_all", `"structuredContent":{"a":"`+filler(n)+`"},`).ask("tools/call", "get_all", "")
		},
		sizes: []int{16 * mib}, slowSizes: []int{16*mib - kib, 200 * mib}, caps: caps{3, 200},
		within: []string{"its own name"}, past: []string{"limit of 16 MiB", "!its own name"},
	}, {
		name: "levels of a local server's answer", most: 1000,
		try:   func(r *rig, n int) string { return callLocal(r, fmt.Sprintf("fill %d '['; fill %[1]d ']'", n-3)) },
		sizes: []int{1000, 1001}, slowSizes: []int{8_000_000},
		within: []string{"^1 starts", "its own name"}, past: []string{"^1 starts", "1,000 levels", "!its own name"},
	}, {
		name: "bytes of a local server's answer", most: 16*mib - kib, try: longLine,
		sizes: []int{16 * mib}, slowSizes: []int{16*mib - kib, 256*mib - kib},
		within: []string{"^1 starts", "its own name"}, past: []string{"^1 starts", "limit of 16 MiB", "!its own name"},
	}, {
		name: "bytes of a local server's line", most: 256 * mib, try: longLine,
		slowSizes: []int{256*mib + 1, 25_600 * mib}, past: []string{"^2 starts", "limit of 16 MiB", "!its own name"},
	}, {
		name: "levels of a client's message over HTTP", most: 1000,
		try:    func(r *rig, n int) string { return r.gateway("get_all", "").ask("tools/list", "", nested(n-3)) },
		sizes:  []int{1000, 1001, 2_000_000},
		within: []string{pong}, past: []string{"^status 400", "nesting depth of 1000"},
	}, {
		name: "bytes of a client's message over HTTP", most: 4*mib - kib,
		try:   func(r *rig, n int) string { return r.gateway("get_all", "").ask("tools/list", "", quote(filler(n))) },
		sizes: []int{4 * mib}, slowSizes: []int{4*mib - kib, 400 * mib},
		within: []string{pong}, past: []string{"^status 413", "4194304 bytes"},
	}, {
		name: "levels of a client's message on stdio", most: 1000,
		try:    func(r *rig, n int) string { return notifyOnStdio(r, nested(n-2)) },
		sizes:  []int{1000, 1001, 2_000_000},
		within: []string{"^exit 0"}, past: []string{"^exit 2", "1,000 levels"},
	}, {
		name: "bytes of a client's message on stdio", most: 16*mib - kib,
		try:       func(r *rig, n int) string { return notifyOnStdio(r, quote(filler(n))) },
		slowSizes: []int{16*mib - kib, 16 * mib, 400 * mib},
		within:    []string{"^exit 0"}, past: []string{"^exit 2", "16 MiB"},
	}})
}

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

// withServer lists a remote MCP server in servers.json. It has get_weather and one more tool, whose
// results begin with the given members.
func (r *rig) withServer(tool, members string) {
	url := r.mock(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		message := rawjson.Value(body)
		var result string
		switch message.Get("method").Text() {
		case "initialize":
			result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`
		case "notifications/initialized", "notifications/cancelled":
			w.WriteHeader(http.StatusAccepted)
			return
		case "tools/list":
			result = `{"tools":[{"name":"get_weather","inputSchema":{"type":"object"}},{"name":"` + tool + `","inputSchema":{"type":"object"}}]}`
		case "tools/call":
			result = `{"content":[{"type":"text","text":"Sunny."}]}`
			if message.Get("params").Get("name").Text() == tool {
				result = `{` + members + `"content":[{"type":"text","text":"It was called by its own name."}]}`
			}
		default:
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, message.Get("id"), result)
	}))
	r.write("servers.json", `{"mcpServers":{"office":{"url":"`+url+`"}}}`)
}

// gateway starts argfence mcp over HTTP, in front of [rig.withServer].
func (r *rig) gateway(tool, members string) *server {
	r.withServer(tool, members)
	return r.startGateway()
}

func (r *rig) startGateway() *server {
	harmless := func(s *server) { r.want(s.ask("tools/call", "get_weather", ""), "Sunny") }
	return r.listen(harmless, "mcp", "--config", "servers.json", "--patience", "1m")
}

// ask sends the gateway a request that needs no handshake. A padding, if there is one, is JSON that lies three levels deep.
func (s *server) ask(method, tool, padding string) string {
	const revision = "2026-07-28"
	meta := `"io.modelcontextprotocol/protocolVersion":"` + revision + `","io.modelcontextprotocol/clientCapabilities":{}`
	if padding != "" {
		meta += `,"padding":` + padding
	}
	body := `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"name":"` + tool + `","_meta":{` + meta + `}}}`
	request := s.request(http.MethodPost, "/mcp", strings.NewReader(body))
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Mcp-Protocol-Version", revision)
	request.Header.Set("Mcp-Method", method)
	request.Header.Set("Mcp-Name", tool)
	return s.send(request)
}

var longName = regexp.MustCompile(`\w*get_x\w+`)

// callByShownName lists a tool whose name has n characters, and calls it. It also returns the gateway's log.
func callByShownName(r *rig, n int) string {
	s := r.gateway("get_"+strings.Repeat("x", n-4), "")
	shown := longName.FindString(s.ask("tools/list", "", ""))
	answer := s.ask("tools/call", shown, "")
	s.stop()
	return fmt.Sprintf("shown as %s\n%s\n%s", shown, answer, s.log)
}

// notifyOnStdio sends the gateway one message, with JSON that lies two levels deep, and leaves.
func notifyOnStdio(r *rig, padding string) string {
	r.withServer("get_all", "")
	p := r.prepare(testenv.Build(r, "argfence"), "mcp", "--config", "servers.json")
	p.Stdin = strings.NewReader(`{"jsonrpc":"2.0","method":"notifications/initialized","params":{"padding":` + padding + "}}\n")
	return r.finish(p)
}

// localServer is a script for an MCP server. Its first argument is a command that prints a value for get_all's result.
const localServer = `
fill() { head -c "$1" /dev/zero | tr '\0' "$2"; }
echo >>"$HOME/starts"
while read -r line; do
	case $line in *'"id":'*) ;; *) continue ;; esac
	id=${line#*'"id":'}
	printf '{"jsonrpc":"2.0","id":%s,' "${id%%,*}"
	case $line in
	*'"initialize"'*) echo '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}' ;;
	*tools/list*) echo '"result":{"tools":[{"name":"get_weather","inputSchema":{"type":"object"}},{"name":"get_all","inputSchema":{"type":"object"}}]}}' ;;
	*get_weather*) echo '"result":{"content":[{"type":"text","text":"Sunny."}]}}' ;;
	*get_all*)
		printf '"result":{"structuredContent":{"a":'
		eval "$1"
		echo '},"content":[{"type":"text","text":"It was called by its own name."}]}}' ;;
	*) echo '"error":{"code":-32601,"message":"unknown method"}}' ;;
	esac
done`

// callLocal calls get_all of [localServer]. It also says how often the server was started until it answered again.
func callLocal(r *rig, printValue string) string {
	r.write("servers.json", `{"mcpServers":{"office":{"command":"/bin/sh","args":["-c",`+quote(localServer)+`,"sh",`+quote(printValue)+`]}}}`)
	s := r.startGateway()
	answer := s.ask("tools/call", "get_all", "")
	r.await("the server", func() bool { return strings.Contains(s.ask("tools/call", "get_weather", ""), "Sunny") })
	starts, err := os.ReadFile(filepath.Join(r.home, "starts"))
	r.must(err)
	return fmt.Sprintf("%d starts\n%s", len(starts), answer)
}

func longLine(r *rig, n int) string {
	return callLocal(r, fmt.Sprintf(`printf '"'; fill %d a; printf '"'`, n))
}
