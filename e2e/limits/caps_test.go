//go:build linux

package limits_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// caps are the CPU time and the resident memory that one program may take.
type caps struct{ seconds, mib int }

// usage is what a program took, with the processes that it waited for.
type usage struct {
	Seconds float64
	MiB     int
}

// launcherName is the name under which this test program starts another one under caps.
//
// Linux counts the peak memory of a Go parent as its child's too. The tests hold large
// inputs, so a fresh, small process has to stand between them and the program.
const launcherName = "capped"

// launch takes the caps, a file for the usage, and a command. It exits as the command does.
func launch() {
	seconds, _ := strconv.ParseUint(os.Args[1], 10, 64)
	resident, _ := strconv.ParseUint(os.Args[2], 10, 64)
	// The kernel can cap only what is mapped. That includes what Go has given back,
	// its threads' stacks, and the 120 MiB of ballast that a server never touches.
	mapped := (2*resident + 256) * mib
	for resource, most := range map[int]uint64{syscall.RLIMIT_CPU: seconds, syscall.RLIMIT_DATA: mapped} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}); err != nil {
			panic(err)
		}
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	cmd := exec.Command(os.Args[4], os.Args[5:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	go func() { _ = cmd.Process.Signal(<-stop) }()
	_ = cmd.Wait() // The exit status is passed on below.
	state := cmd.ProcessState
	report, _ := json.Marshal(usage{(state.UserTime() + state.SystemTime()).Seconds(), int(state.SysUsage().(*syscall.Rusage).Maxrss / kib)})
	if err := os.WriteFile(os.Args[3], report, 0o600); err != nil {
		panic(err)
	}
	os.Exit(state.ExitCode())
}

// A process is a program under the rig's caps.
type process struct {
	*exec.Cmd
	report string
}

func (r *rig) prepare(path string, args ...string) process {
	report := filepath.Join(r.TempDir(), "usage")
	cmd := exec.Command("/proc/self/exe", append([]string{fmt.Sprint(r.caps.seconds), fmt.Sprint(r.caps.mib), report, path}, args...)...)
	cmd.Args[0] = launcherName
	cmd.Dir = r.home
	cmd.Env = r.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return process{cmd, report}
}

// account checks that a process, which has ended, stayed under the caps.
func (r *rig) account(p process, output string) {
	r.Helper()
	report, err := os.ReadFile(p.report)
	r.must(err)
	var used usage
	r.must(json.Unmarshal(report, &used))
	r.used = usage{r.used.Seconds + used.Seconds, max(r.used.MiB, used.MiB)}
	const killed = 255
	crashed := p.ProcessState.ExitCode() == killed || strings.Contains(output, "fatal error:") || strings.Contains(output, "panic:")
	if crashed || used.Seconds > float64(r.caps.seconds) || used.MiB > r.caps.mib {
		r.Errorf("it took %+v under the caps %+v, and ended with %v:\n%.700s", used, r.caps, p.ProcessState, output)
	}
}

// finish runs a process, and returns its exit status and all that it printed.
func (r *rig) finish(p process) string {
	r.Helper()
	out, _ := p.CombinedOutput() // The caller checks the status.
	r.account(p, string(out))
	return fmt.Sprintf("exit %d\n%s", p.ProcessState.ExitCode(), out)
}

// run runs one of the project's programs to its end.
func (r *rig) run(program string, args ...string) string {
	r.Helper()
	return r.finish(r.prepare(testenv.Build(r, program), args...))
}

func (r *rig) write(name, text string) {
	r.Helper()
	path := filepath.Join(r.home, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(text), 0o600))
}

func TestTheCapsHold(t *testing.T) {
	r := newRig(t, caps{seconds: 1, mib: 50})
	r.want(r.finish(r.prepare("/bin/sh", "-c", "ulimit -t; dd if=/dev/zero of=/dev/null bs=400M count=1")), "^exit 1\n1\n", "memory exhausted")
	r.caps.mib = 100
	r.want(r.finish(r.prepare("/bin/sh", "-c", "dd if=/dev/zero of=/dev/null bs=50M count=1")), "^exit 0")
	if r.used.MiB < 50 {
		t.Errorf("50 MiB were measured as %d", r.used.MiB)
	}
}
