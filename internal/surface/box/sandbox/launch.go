//go:build linux

package sandbox

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

func launch(bwrap string, spec Spec, overlays overlayMode) (*Box, error) {
	entries, err := plan(spec, overlays != noOverlays)
	if err != nil {
		return nil, err
	}
	filter, err := seccompFilter()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(orders{spec.Command, environment(spec), spec.Listen}); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	orNull := func(file *os.File) *os.File {
		if file == nil {
			return null
		}
		return file
	}
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	var v invocation
	defer v.close()
	v.pass(theirs)                    // controlFD
	v.pass(v.memory(encoded.Bytes())) // ordersFD
	v.pass(orNull(spec.Stderr))       // stderrFD
	info, log := v.memory(nil), v.memory(nil)
	uid, gid := identity()
	v.add("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--as-pid-1", "--die-with-parent")
	v.add("--uid", strconv.Itoa(uid), "--gid", strconv.Itoa(gid), "--hostname", hostname)
	v.add("--info-fd", v.pass(info), "--seccomp", v.pass(v.memory(filter)))
	if overlays == nativeOverlays {
		v.emptyLayer = emptyLayer(spec)
	}
	v.mount(entries)
	v.add("--chdir", spec.Dir, "--", selfPath, initArgument)
	if overlays == stagedOverlays {
		v.args = staged(entries, append([]string{bwrap}, v.args...))
	}
	command := &exec.Cmd{
		Path: bwrap, Args: append([]string{"bwrap"}, v.args...), Env: []string{}, Dir: "/",
		Stdin: orNull(spec.Stdin), Stdout: orNull(spec.Stdout), Stderr: log, ExtraFiles: v.files,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL},
	}
	box := &Box{control: control, listeners: map[int]net.Listener{}, done: make(chan struct{})}
	if v.err == nil {
		v.err = box.run(command)
	}
	if v.err != nil {
		control.Close()
		return nil, fmt.Errorf("cannot start bubblewrap: %w", v.err)
	}
	theirs.Close()
	if err := box.greet(info); err != nil {
		_ = command.Process.Kill()
		box.Wait()
		box.close()
		output, _ := io.ReadAll(io.NewSectionReader(log, 0, maxMessage))
		return nil, explain(err, string(output))
	}
	go func() {
		box.Wait()
		box.close()
	}()
	return box, nil
}

// run starts bubblewrap, and records its status when it ends.
func (b *Box) run(command *exec.Cmd) error {
	started := make(chan error)
	go func() {
		// The parent-death signal comes when the starting thread ends, so keep that thread for the box's life.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err != nil {
			return
		}
		b.status = 1
		_ = command.Wait()
		if command.ProcessState != nil {
			b.status = shellStatus(command.ProcessState.Sys().(syscall.WaitStatus))
		}
		close(b.done)
	}()
	return <-started
}

// greet takes the listeners from the first process, and then lets it start the command.
func (b *Box) greet(info *os.File) error {
	for {
		m, socket, err := receive(b.control)
		if err != nil {
			return err
		}
		if m.Error != "" {
			return errors.New(m.Error)
		}
		if socket == nil {
			break
		}
		listener, err := net.FileListener(socket)
		socket.Close()
		if err != nil {
			return err
		}
		b.listeners[m.Port] = listener
	}
	var report struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(io.NewSectionReader(info, 0, maxMessage)).Decode(&report); err != nil {
		return err
	}
	if report.PID <= 0 {
		return errors.New("bubblewrap did not name the box's first process")
	}
	first, err := os.FindProcess(report.PID)
	if err != nil {
		return err
	}
	b.first = first
	return send(b.control, message{}, nil)
}
