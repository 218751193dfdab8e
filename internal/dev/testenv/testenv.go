// Package testenv finds, builds and starts the programs that tests run.
package testenv

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Missing skips a test that lacks an outside program, or fails it when CI=true.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of an outside program. If it is not installed, Program calls [Missing].
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs "+name)
	}
	return path
}

var root = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOMOD").Output() })

// Path returns the full path of a file in the repository.
func Path(t testing.TB, name string) string {
	t.Helper()
	mod, err := root()
	if err != nil {
		t.Fatalf("cannot find the module: %v", err)
	}
	return filepath.Join(filepath.Dir(strings.TrimSpace(string(mod))), name)
}

// Python returns an interpreter that has the given modules: $ARGFENCE_PYTHON,
// else that of the repository's .venv, else python3.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	venv, _ := exec.LookPath(Path(t, ".venv/bin/python"))
	python := cmp.Or(os.Getenv("ARGFENCE_PYTHON"), venv, "python3")
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if err := exec.Command(python, append([]string{"-c", probe}, modules...)...).Run(); err != nil {
		Missing(t, fmt.Sprintf("needs %s; install .ci/requirements.txt into .venv", strings.Join(append([]string{python}, modules...), " with ")))
	}
	return python
}

var (
	binDir string
	builds sync.Map // of func() ([]byte, error), by program
)

// Main runs a package's tests and removes what they built. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	binDir, err = os.MkdirTemp("", "argfence-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	restoreSignalsInChildren()
	m.Run()
}

// restoreSignalsInChildren lets tests signal their programs under nohup or in a background job.
// A child inherits a signal that is ignored, but not one that is caught and thrown away.
func restoreSignalsInChildren() {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
}

// Build returns the path of a program, named by its path from cmd/, which it builds on first use.
func Build(t testing.TB, name string) string {
	t.Helper()
	if binDir == "" {
		t.Fatal("TestMain must call testenv.Main")
	}
	// Without a debugger's tables, linking takes half the time.
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binDir, Path(t, "cmd/"+name))
	build, _ := builds.LoadOrStore(name, sync.OnceValues(command.CombinedOutput))
	if out, err := build.(func() ([]byte, error))(); err != nil {
		t.Fatalf("cannot build %s: %v\n%s", name, err, out)
	}
	return filepath.Join(binDir, filepath.Base(name))
}

var baseURL = regexp.MustCompile(`base_url=(\S+)`)

// Serve runs argfence serve on a free loopback port until the test ends, and returns its base URL.
func Serve(t testing.TB, upstream string, flags ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), Build(t, "argfence"),
		append([]string{"serve", "--listen", "127.0.0.1:0", "--upstream", upstream}, flags...)...)
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir(), "ARGFENCE_STORE=")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // it is killed when the test's context ends
	for lines := bufio.NewScanner(log); lines.Scan(); t.Log(lines.Text()) {
		if match := baseURL.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return match[1]
		}
	}
	t.Fatal("argfence serve did not start")
	return ""
}

// FreeAddress returns a loopback address on which nothing listens, for a program that cannot pick its own port.
// It lies below the ports that the system hands out, so no other socket takes it by chance. The UDP
// port of the same number stays bound until the test ends, so no other test, in any process, is given it.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		listener, err := net.Listen("tcp", address)
		if err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

// FreePort returns the port of a [FreeAddress].
func FreePort(t testing.TB) string {
	t.Helper()
	return strings.TrimPrefix(FreeAddress(t), "127.0.0.1:")
}
