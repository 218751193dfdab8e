//go:build linux

package box

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

type outsideCall struct {
	Command []string `json:"command"`
	Folder  string   `json:"folder"`
	Changed []string `json:"changed_by_the_box,omitempty"`
	Number  string   `json:"request_id"`
}

// startingTime is how long a command has to read its files. It may run for hours, and edits must go on arriving.
const startingTime = 5 * time.Second

// serveOutside runs one command on the host, if a person approves it.
func (r *run) serveOutside(w http.ResponseWriter, request *http.Request) {
	var asked outsideRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, 256<<10)).Decode(&asked); err != nil || len(asked.Command) == 0 {
		exit.Refuse(w, "argfence cannot read this command.")
		return
	}
	// Nothing crosses the airlock while the person decides, so the box cannot swap a script that they have checked.
	changed, resume, err := r.files.Pause()
	if err != nil {
		exit.Refuse(w, "argfence cannot bring the user's folder up to date, so the command did not run.")
		return
	}
	defer resume()
	folder := hostpath.Resolve(filepath.Join("/", asked.Folder))
	if !hostpath.IsIn(folder, r.workspace) {
		exit.Refuse(w, "Run argfence outside from a folder in the workspace.")
		return
	}
	result := r.judge.Rule(request.Context(), exit.Case{
		Tool: outsideTool, Args: outsideCall{asked.Command, folder, changed, rand.Text()[:8]}, NeedsGrant: true,
		WouldPass: "Only a person who is there can let a command run on the host. Tell the user what to run.",
	})
	if !result.Approved {
		exit.Refuse(w, result.Refusal)
		return
	}
	time.AfterFunc(startingTime, resume)
	r.runOnHost(request.Context(), asked.Command, folder, &eventStream{w: w})
}

// runOnHost runs a command with no input and no terminal, since the user's keys belong to the box.
func (r *run) runOnHost(ctx context.Context, args []string, folder string, events *eventStream) {
	const cannotRun, signalled = 127, 128
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir = folder
	command.Env = r.ownEnviron
	command.Stdout = writerFunc(func(p []byte) error { return events.send(outsideEvent{Stdout: p}) })
	command.Stderr = writerFunc(func(p []byte) error { return events.send(outsideEvent{Stderr: p}) })
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	err := command.Run()
	status := cannotRun
	if command.ProcessState == nil {
		_ = events.send(outsideEvent{Stderr: []byte(err.Error() + "\n")}) // The box may be gone.
	} else if ended := command.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
		status = signalled + int(ended.Signal())
	} else {
		status = ended.ExitStatus()
	}
	_ = events.send(outsideEvent{Status: &status}) // The box may be gone.
}

type eventStream struct {
	mu sync.Mutex
	w  http.ResponseWriter
}

func (s *eventStream) send(event outsideEvent) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := json.NewEncoder(s.w).Encode(event); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }
