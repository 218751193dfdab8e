package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// The MCP client and server here handle JSON as plain text. With the SDK, their own
// work would take several times as long as the gateway's, and hide it.

const mcpRevision = `"protocolVersion":"2025-11-25"`

// reportText returns English with quotes and line breaks, as a JSON string of about size bytes.
func reportText(size int) string {
	const line = `The \"quarterly\" report is ready, and the team will read it at 10.\n`
	return `"` + strings.Repeat(line, max(size/len(line), 1)) + `"`
}

// mcpServerCommand serves one tool on stdio, whose result is a text of SIZE bytes.
func mcpServerCommand() *cobra.Command {
	return &cobra.Command{Use: "mcp-server SIZE", Hidden: true, Args: cobra.ExactArgs(1), RunE: func(_ *cobra.Command, args []string) error {
		size, err := strconv.Atoi(args[0])
		if err != nil {
			return err
		}
		outcomes := map[string]string{
			"initialize": `"result":{` + mcpRevision + `,"capabilities":{"tools":{}},"serverInfo":{"name":"reports","version":"1"}}`,
			"tools/list": `"result":{"tools":[{"name":"read_report","inputSchema":{"type":"object"}}]}`,
			"tools/call": `"result":{"content":[{"type":"text","text":` + reportText(size) + `}]}`,
		}
		requests, answers := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
		for requests.Scan() {
			request := rawjson.Value(requests.Text())
			if request.Get("id") == "" {
				continue
			}
			outcome := cmp.Or(outcomes[request.Get("method").Text()], `"error":{"code":-32601,"message":"unknown method"}`)
			for _, part := range []string{`{"jsonrpc":"2.0","id":`, string(request.Get("id")), ",", outcome, "}\n"} {
				_, _ = answers.WriteString(part) // Flush reports the error.
			}
			if err := answers.Flush(); err != nil {
				return err
			}
		}
		return requests.Err()
	}}
}

// gatewayCost returns the median time of a call whose result has size bytes, made directly to
// a server, and what the gateway adds to that. It calls the two in turns for about d.
func (r *rig) gatewayCost(size int, d time.Duration) (direct, added time.Duration, err error) {
	dir, err := os.MkdirTemp(r.dir, "gateway")
	if err != nil {
		return 0, 0, err
	}
	config, serverArgs := filepath.Join(dir, "servers.json"), []string{"mcp-server", strconv.Itoa(size)}
	servers := fmt.Sprintf(`{"mcpServers":{"reports":{"command":%s,"args":%s}}}`, rawjson.Marshal(os.Args[0]), rawjson.Marshal(serverArgs))
	if err := os.WriteFile(config, []byte(servers), 0o600); err != nil {
		return 0, 0, err
	}
	commands := [2]*exec.Cmd{
		exec.CommandContext(r.ctx, os.Args[0], serverArgs...),
		exec.CommandContext(r.ctx, r.argfence, "mcp", "--patience", "1m", "--config", config, "--store", cmp.Or(r.store, filepath.Join(dir, "argfence.db"))),
	}
	var clients [2]*mcpClient
	for i, cmd := range commands {
		clients[i], err = startMCP(cmd, size)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", cmd, err)
		}
		defer clients[i].close()
	}
	const warmUp, fewest = 3, 5
	var times [2][]time.Duration
	want := []byte(reportText(size))
	for n, end := 0, time.Now().Add(d); n < warmUp+fewest || time.Now().Before(end); n++ {
		for i, c := range clients {
			began := time.Now()
			answer, err := c.request("tools/call", `{"name":"read_report","arguments":{"name":"`+newWord()+`"}}`)
			times[i] = append(times[i], time.Since(began))
			if err != nil {
				return 0, 0, fmt.Errorf("%s: %w", c.cmd, err)
			}
			if !bytes.Contains(answer, want) {
				return 0, 0, fmt.Errorf("%s: the answer lacks the report: %.300s", c.cmd, answer)
			}
		}
	}
	direct = median(times[0][warmUp:])
	return direct, median(times[1][warmUp:]) - direct, nil
}

// An mcpClient makes one request at a time to a process on stdio.
type mcpClient struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	lastID   int
}

// startMCP starts a server whose results have up to size bytes, and opens a session.
func startMCP(cmd *exec.Cmd, size int) (*mcpClient, error) {
	requests, errIn := cmd.StdinPipe()
	answers, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	c := &mcpClient{cmd: cmd, requests: requests, answers: bufio.NewReaderSize(answers, size+64*kb)}
	_, err := c.request("initialize", `{`+mcpRevision+`,"capabilities":{},"clientInfo":{"name":"load","version":"1"}}`)
	if err == nil {
		_, err = fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// request returns the answer's line, which is valid until the next request.
func (c *mcpClient) request(method, params string) ([]byte, error) {
	c.lastID++
	if _, err := fmt.Fprintf(c.requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.lastID, method, params); err != nil {
		return nil, err
	}
	for {
		line, err := c.answers.ReadSlice('\n')
		if err != nil || !bytes.HasPrefix(line, []byte(`{"jsonrpc":"2.0","method":"notifications/`)) {
			return line, err
		}
	}
}

func (c *mcpClient) close() {
	c.requests.Close()
	_ = c.cmd.Wait() // A fault that matters has already failed a request.
}
