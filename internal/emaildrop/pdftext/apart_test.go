//go:build unix

package pdftext

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// A terminal and a service manager signal the reader together with its parent.
func TestReaderOutlivesARequestToStop(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		var answer strings.Builder
		cmd := exec.CommandContext(t.Context(), self)
		cmd.Args, cmd.Stdout = []string{workerName}, &answer
		in, err := cmd.StdinPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		// No pipe holds this much, so the reader has started by the time that it is written.
		_, err = in.Write(append(page(words), bytes.Repeat([]byte(" "), 2<<20)...))
		err = errors.Join(err, cmd.Process.Signal(stop), in.Close(), cmd.Wait())
		if err != nil || !strings.Contains(answer.String(), "Fair") {
			t.Errorf("%v: got %q, %v", stop, &answer, err)
		}
	}
}
