//go:build linux

package sandbox

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// background starts a script, and returns once it has printed a line.
func background(t *testing.T, spec Spec, script string) (*Box, *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	spec.Command = []string{"sh", "-c", script}
	spec.Stdout = writer
	box, err := Start(spec)
	must(t, err)
	writer.Close()
	t.Cleanup(func() {
		box.Kill()
		box.Wait()
		reader.Close()
	})
	_, err = bufio.NewReader(reader).ReadString('\n')
	must(t, err)
	return box, reader
}

func TestStatusAndNoSurvivors(t *testing.T) {
	for script, c := range map[string]struct {
		end  func(*Box)
		want int
	}{
		"exit 7":                      {func(*Box) {}, 7},
		"kill 1; kill -9 1; exit 3":   {func(*Box) {}, 3},
		"exec sleep 60":               {func(b *Box) { b.Signal(syscall.SIGTERM) }, 143},
		"trap '' TERM; exec sleep 60": {(*Box).Kill, 137},
	} {
		spec := newSpec(t)
		if c.want > 128 {
			spec.Mounts = append(spec.Mounts, Mount{t.TempDir(), "/share", false}) // A share adds the outer namespace.
		}
		box, output := background(t, spec, "setsid sleep 60 & echo; "+script)
		c.end(box)
		if got := box.Wait(); got != c.want {
			t.Errorf("%s: status %d, want %d", script, got, c.want)
		}
		polled := []unix.PollFd{{Fd: int32(output.Fd())}}
		_, _ = unix.Poll(polled, 0)
		if polled[0].Revents&unix.POLLHUP == 0 {
			t.Errorf("%s: a process still holds the output", script)
		}
	}
}

func TestTheBoxDiesWithItsParent(t *testing.T) {
	parent := exec.Command(os.Args[0], "probe", "parent", newSpec(t).Home)
	_, err := parent.StdinPipe()
	must(t, err)
	reader, writer, err := os.Pipe()
	must(t, err)
	parent.Stdout = writer
	must(t, parent.Start())
	writer.Close()
	line, _ := bufio.NewReader(reader).ReadString('\n')
	expect(t, line, "up\n")
	must(t, parent.Process.Kill())
	_ = parent.Wait()
	must(t, reader.SetReadDeadline(time.Now().Add(20*time.Second)))
	_, err = io.ReadAll(reader)
	must(t, err)
}

func TestPorts(t *testing.T) {
	host, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer host.Close()
	spec := newSpec(t)
	expect(t, run(t, spec, "argfence probe dial tcp "+host.Addr().String()), "false")

	spec.Listen = []int{47100}
	box, _ := background(t, spec, "argfence probe dial tcp 127.0.0.1:47100 >/dev/null; argfence probe serve 127.0.0.1:3000")
	conn, err := box.Listener(47100).Accept()
	must(t, err)
	data, _ := io.ReadAll(conn)
	expect(t, string(data), "hello")
	if _, err := box.Dial(t.Context(), 3001); err == nil {
		t.Error("a closed port answered")
	}
	conn, err = box.Dial(t.Context(), 3000)
	must(t, err)
	data, _ = io.ReadAll(conn)
	expect(t, string(data), "served")
}

func TestTheCommandGetsNothingExtra(t *testing.T) {
	spec := newSpec(t)
	spec.Environ = append(spec.Environ, "TOKEN=secret", "ASKED=yes", "LANG=C", "TERM=old", "GOPATH=/host")
	spec.Pass = []string{"ASKED"}
	spec.Env = []string{"TERM=new"}
	expect(t, run(t, spec, `echo $TOKEN$GOPATH $ASKED $LANG $TERM; ls /proc/$$/fd; grep -c '^Cap.*0000000000000000' /proc/self/status
		for path in /etc/shadow /proc/1/environ /proc/1/fd/3; do (: <$path) 2>/dev/null && echo $path; done
		test -w /proc/sys/kernel/core_pattern && echo settings; argfence probe calls`),
		"yes C new\n0\n1\n2\n5\nfunction not implemented / address family not supported by protocol")
}

func TestTheTerminalWorksButTakesNoTypedKeys(t *testing.T) {
	master, slave, err := pty.Open()
	must(t, err)
	defer master.Close()
	must(t, pty.Setsize(master, &pty.Winsize{Rows: 11, Cols: 22}))
	spec := newSpec(t)
	spec.Command = []string{"sh", "-c", "argfence probe type; stty size </dev/tty; exec sleep 60"}
	spec.Stdin, spec.Stdout, spec.Stderr = slave, slave, slave
	box, err := Start(spec)
	must(t, err)
	slave.Close()
	line, _ := bufio.NewReader(master).ReadString('\n')
	expect(t, line, "11 22\r\n") // A pushed key would have been echoed first.
	_, err = master.WriteString("\x03")
	must(t, err)
	if got := box.Wait(); got != 130 {
		t.Errorf("Ctrl-C gave status %d", got)
	}
}

func TestNestedSandbox(t *testing.T) {
	expect(t, run(t, newSpec(t), "bwrap --unshare-all --ro-bind / / --dev /dev echo nested"), "nested")
}

func TestHostProgramsGiveTheHint(t *testing.T) {
	if got := run(t, newSpec(t), "docker ps"); !strings.HasSuffix(got, "argfence outside -- docker ps") {
		t.Error(got)
	}
}

func TestErrorsGiveTheRemedy(t *testing.T) {
	spec := newSpec(t)
	spec.Command = []string{"no-such-program"}
	if _, err := Start(spec); err == nil || !strings.Contains(err.Error(), "--share") {
		t.Error(err)
	}
	for setting, want := range map[string]string{
		"apparmor_restrict_unprivileged_userns=1": "apparmor_parser",
		"unprivileged_userns_clone=0":             "unprivileged_userns_clone=1",
		"max_user_namespaces=0":                   "max_user_namespaces=15000",
		"other=0":                                 "in a container",
	} {
		name, value, _ := strings.Cut(setting, "=")
		got := remedy("bwrap: setting up uid map: Permission denied", func(path string) string {
			if strings.HasSuffix(path, name) {
				return value
			}
			return ""
		})
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s", setting, got)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for name, path := range map[string]string{"system": "/usr/bin", "toolchains": os.Getenv("PATH")} {
		b.Run(name, func(b *testing.B) {
			spec := newSpec(b)
			spec.Command = []string{"true"}
			spec.Environ = []string{"PATH=" + path}
			for b.Loop() {
				box, err := Start(spec)
				must(b, err)
				box.Wait()
			}
		})
	}
}
