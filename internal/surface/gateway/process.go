package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// Limits on a server's process.
const (
	maxUnasked   = 5000     // lines a second that answer no request
	maxUnaskedIn = 32 << 20 // and their bytes
	maxLogLines  = 20       // lines a second of junk, and of standard error, that are logged
	writeTimeout = 30 * time.Second
	exitGrace    = time.Second
)

// byteOrderMark is what .NET servers start with.
const byteOrderMark = "\ufeff"

// inherited are the variables that a process needs to start.
var inherited = strings.Fields(mcpconfig.Ancestry + ` PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR
	APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH USERNAME USERPROFILE SYSTEMDRIVE SYSTEMROOT COMSPEC PATHEXT PROGRAMFILES PROCESSOR_ARCHITECTURE TEMP TMP`)

func environment(own map[string]string, inheritAll bool) []string {
	env := []string{} // nil would inherit everything
	if inheritAll {
		env = os.Environ()
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

// A process is a server on stdio: an [mcp.Transport], and its one connection.
// Unlike the SDK's, it reads past junk and ends a flood.
type process struct {
	log      *slog.Logger
	lines    *bufio.Scanner
	splitter lineSplitter
	unasked  meter
	junk     meter
	bypasses bypasses
	owed     atomic.Int64 // how many requests the server has yet to answer
	writing  sync.Mutex
	stdin    io.WriteCloser
	kill     func() // ends the whole process group
	exited   chan struct{}
	status   error // how the process ended; set once it has exited
	close    func()
}

// program looks for a bare command on the entry's own PATH first, as the clients do.
func program(entry mcpconfig.Server) string {
	for _, dir := range filepath.SplitList(entry.Env["PATH"]) {
		if filepath.IsAbs(dir) && filepath.Base(entry.Command) == entry.Command {
			if path, err := exec.LookPath(filepath.Join(dir, entry.Command)); err == nil {
				return path
			}
		}
	}
	return entry.Command
}

func startProcess(entry mcpconfig.Server, inheritAll bool, log *slog.Logger) (mcp.Transport, error) {
	cmd := exec.Command(program(entry), entry.Args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = entry.Dir, environment(entry.Env, inheritAll), exitGrace
	cmd.Stderr = &stderrLog{log: log}
	stdout, theirs, err := os.Pipe() // Wait would close StdoutPipe before the last answer is read
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Stdout = theirs
	p := &process{log: log, lines: bufio.NewScanner(stdout), exited: make(chan struct{})}
	p.lines.Buffer(nil, maxMessage)
	p.lines.Split(p.splitter.split)
	p.stdin, err = cmd.StdinPipe()
	if err == nil {
		p.kill, err = startGroup(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	go func() {
		p.status = cmd.Wait()
		p.kill()
		close(p.exited)
	}()
	p.close = sync.OnceFunc(func() {
		p.stdin.Close()
		defer time.AfterFunc(exitGrace, p.kill).Stop()
		<-p.exited
		stdout.Close()
	})
	return p, nil
}

func (p *process) Connect(context.Context) (mcp.Connection, error) { return p, nil }
func (p *process) SessionID() string                               { return "" }

func (p *process) Close() error {
	p.close()
	return nil
}

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		line := p.lines.Bytes()
		if p.splitter.outlined {
			return p.refuse(line, errTooLong)
		}
		message, err := jsonrpc.DecodeMessage([]byte(p.bypasses.lighten(strings.TrimPrefix(string(line), byteOrderMark))))
		if _, answers := message.(*jsonrpc.Response); answers && p.owed.Load() > 0 {
			p.owed.Add(-1)
			return message, nil
		}
		// Skipping this line as junk would leave its call waiting.
		if errors.Is(limitIn(err), errTooDeep) {
			var o outline
			o.add(line)
			return p.refuse(o.text, errTooDeep)
		}
		p.unasked.add(1, len(line))
		if p.unasked.lines > maxUnasked || p.unasked.bytes > maxUnaskedIn {
			p.kill()
			return nil, errFlood
		}
		if err == nil {
			return message, nil
		}
		p.junk.add(1, 0)
		if p.junk.lines <= maxLogLines && len(bytes.TrimSpace(line)) > 0 {
			p.log.Warn("ignored output that is not MCP", "line", inert.Line(string(line), 200))
		}
	}
	p.close()
	if errors.Is(p.lines.Err(), errTooLong) {
		return nil, errTooLong
	}
	return nil, fmt.Errorf("it exited: %w", cmp.Or(p.status, errors.New("exit status 0")))
}

// refuse fails the request that a message past a limit answers, given the message's outline. If it
// answers none, the server is ended, since nothing else bounds how many such messages it sends.
func (p *process) refuse(outlined []byte, limit limitError) (jsonrpc.Message, error) {
	message, _ := jsonrpc.DecodeMessage(bytes.TrimPrefix(outlined, []byte(byteOrderMark))) // What is no message is no answer.
	if response, answers := message.(*jsonrpc.Response); answers && p.owed.Load() > 0 {
		p.owed.Add(-1)
		return &jsonrpc.Response{ID: response.ID, Error: limit}, nil
	}
	p.kill()
	return nil, limit
}

func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		p.owed.Add(1)
		p.bypasses.expect(ctx, request.Method, rawjson.Marshal(request.ID.Raw()))
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	// A write that takes this long means that the server has stopped reading.
	defer time.AfterFunc(writeTimeout, p.kill).Stop()
	_, err = p.stdin.Write(append(line, '\n'))
	return err
}

// A meter counts lines within the current second.
type meter struct {
	since        time.Time
	lines, bytes int
}

func (m *meter) add(lines, bytes int) {
	if time.Since(m.since) > time.Second {
		*m = meter{since: time.Now()}
	}
	m.lines, m.bytes = m.lines+lines, m.bytes+bytes
}

// stderrLog logs a server's standard error, inert, and slows a server that floods it.
type stderrLog struct {
	log *slog.Logger
	meter
}

func (s *stderrLog) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		s.add(1, 0)
		if s.lines > maxLogLines {
			time.Sleep(time.Millisecond)
			break
		}
		s.log.Info("the server says", "line", inert.Line(strings.TrimSpace(line), 400))
	}
	return len(text), nil
}
