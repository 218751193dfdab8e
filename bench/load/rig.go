package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A rig is a mock model, and the servers that are started in front of it.
type rig struct {
	argfence, store string
	secure          bool

	ctx     context.Context
	out     io.Writer
	dir     string
	model   *server
	started []*exec.Cmd
}

// A server is a process that requests can be sent to.
type server struct {
	url     string
	pid     int
	headers http.Header // that it needs
	fenced  bool
}

func (r *rig) open(ctx context.Context, out io.Writer) (err error) {
	r.ctx, r.out = ctx, out
	r.dir, err = os.MkdirTemp("", "argfence-load")
	if err != nil {
		return err
	}
	if r.argfence == "" {
		r.argfence = filepath.Join(r.dir, "argfence")
		if said, err := exec.CommandContext(ctx, "go", "build", "-tags=grpcnotrace", "-o", r.argfence, "github.com/argfence/argfence/cmd/argfence").CombinedOutput(); err != nil {
			return fmt.Errorf("building argfence: %w\n%s", err, said)
		}
	}
	if !r.secure {
		r.model, err = r.start(os.Args[0], "model", "127.0.0.1:{port}")
		return err
	}
	r.model, err = r.start(os.Args[0], "model", "127.0.0.1:{port}", r.certificate())
	if err != nil {
		return err
	}
	r.model.url = strings.Replace(r.model.url, "http", "https", 1)
	return os.Setenv("SSL_CERT_FILE", r.certificate())
}

func (r *rig) certificate() string { return filepath.Join(r.dir, "model.pem") }

func (r *rig) close() {
	for _, cmd := range r.started {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
	}
	os.RemoveAll(r.dir)
}

// fenceUnder starts argfence with a policy. A SQLite store is its own, so that it does no work for the other's records.
func (r *rig) fenceUnder(policy string) (*server, error) {
	path := filepath.Join(r.dir, "argfence.yaml")
	if err := os.WriteFile(path, []byte(policy), 0o600); err != nil {
		return nil, err
	}
	return r.fence("--policy", path, "--store", cmp.Or(r.store, filepath.Join(r.dir, "apart.db")))
}

// fence starts argfence, with no policy unless a flag names one.
func (r *rig) fence(flags ...string) (*server, error) {
	store := cmp.Or(r.store, filepath.Join(r.dir, "argfence.db"))
	s, err := r.start(append([]string{r.argfence, "serve", "--listen", "127.0.0.1:{port}", "--upstream", r.model.url, "--store", store}, flags...)...)
	if err == nil {
		s.fenced = true
	}
	return s, err
}

// start runs a command with a free port in the place of "{port}", and waits until it listens.
func (r *rig) start(command ...string) (*server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], "{port}", strconv.Itoa(address.Port))
	}
	cmd := exec.CommandContext(r.ctx, command[0], command[1:]...)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	r.started = append(r.started, cmd)
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline) && r.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			return &server{url: "http://" + address.String(), pid: cmd.Process.Pid}, conn.Close()
		}
	}
	return nil, errors.New("it does not listen; run it to see why: " + cmd.String())
}

// freeAddress returns a port below those that the system hands out, so that no other program is given it meanwhile.
func freeAddress() (address *net.TCPAddr, err error) {
	for range 100 {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 10000 + rand.IntN(10000)}
		var probe net.Listener
		probe, err = net.ListenTCP("tcp", address)
		if err == nil {
			return address, probe.Close()
		}
	}
	return nil, err
}

// cpu returns the time that the server's threads have run.
func (s *server) cpu() (total time.Duration) {
	for _, name := range s.files("task/*/schedstat") {
		text, _ := os.ReadFile(name) // a thread may end meanwhile
		var ran time.Duration
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

// The kinds of memory, as /proc names them.
const (
	resident = "VmRSS:"
	peak     = "VmHWM:"
	own      = "RssAnon:" // The rest is the program's file, which processes share and the system can drop.
)

func (s *server) megabytes(kind string) (mb float64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), kind)
	_, err = fmt.Sscan(line, &mb)
	return mb * 1024 / 1e6, err
}

func (s *server) files(glob string) []string {
	names, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", s.pid, glob)) // the pattern is well formed
	return names
}
