//go:build linux

package terminal

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// maxLeftover is more than a pipe holds. Whatever writes more after the box
// has ended has outlived it, and must not keep argfence running.
const maxLeftover = 2 << 20

// openPipe gives the box a pipe as descriptor fd, joined to a file of ours.
// The bytes pass unchanged, because they may be an archive or an image.
func (t *Terminal) openPipe(fd int, ours *os.File) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	t.owned = append(t.owned, reader, writer)
	if fd == 0 {
		t.box[fd] = reader
		go t.copyInput(writer, ours)
		return nil
	}
	t.box[fd] = writer
	t.pipes.Go(func() {
		defer reader.Close() // So the box learns when our reader has gone.
		t.copyOutput(reader, func(piece []byte) error {
			t.awaitAnswer()
			_, err := ours.Write(piece)
			return err
		})
	})
	return nil
}

// awaitAnswer waits out any question, since a pipe may end at the same screen.
func (t *Terminal) awaitAnswer() {
	t.turn <- struct{}{}
	<-t.turn
}

func (t *Terminal) copyInput(box io.WriteCloser, ours *os.File) {
	defer box.Close()
	buffer := make([]byte, 64<<10)
	for !t.ended.Load() {
		if !readable(ours, nil) || t.ended.Load() {
			continue
		}
		n, readErr := ours.Read(buffer)
		_, writeErr := box.Write(buffer[:n])
		if readErr != nil || writeErr != nil {
			return
		}
	}
}

// copyOutput hands the box's output to write. While write waits, the kernel's
// buffer fills and the box waits too, so holding output back takes no memory.
func (t *Terminal) copyOutput(box *os.File, write func([]byte) error) {
	buffer := make([]byte, 64<<10)
	for leftover := 0; leftover < maxLeftover; {
		ended := t.ended.Load()
		if !readable(box, nil) {
			if ended {
				return
			}
			continue
		}
		n, err := get(box, func(fd int) (int, error) { return unix.Read(fd, buffer) })
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 || write(buffer[:n]) != nil {
			return
		}
		if ended {
			leftover += n
		}
	}
}

// draw puts a piece of the box's output on the screen.
func (t *Terminal) draw(piece []byte) error {
	t.drawing.Lock()
	defer t.drawing.Unlock()
	t.drew = true
	t.filter.mute = !t.keyboard.passesReplies()
	_, err := t.screen.Write(t.filter.append(make([]byte, 0, len(piece)), piece))
	return err
}

// Say writes argfence's own lines to its standard error while the box runs.
// A plain write would lack a raw terminal's carriage returns, and could land in
// a question. Control characters are spelt out.
func (t *Terminal) Say(text string) {
	t.drawing.Lock()
	defer t.drawing.Unlock()
	end := "\n"
	if isTerminal(t.stderr) {
		end = "\r\n"
	}
	for line := range strings.Lines(text) {
		_, _ = t.stderr.WriteString(inert.Visible(strings.TrimSuffix(line, "\n")) + end)
	}
}

// followSize keeps the box's terminal as large as ours. A background job gets
// no signal, so it also looks now and then.
func (t *Terminal) followSize(size unix.Winsize) {
	changed := make(chan os.Signal, 1)
	signal.Notify(changed, unix.SIGWINCH)
	defer signal.Stop(changed)
	for {
		select {
		case <-t.closed:
			return
		case <-changed:
		case <-time.After(4 * tick):
		}
		now := sizeOf(t.screen)
		if now != size {
			size = now
			resize(t.master, size)
		}
	}
}

// redraw makes a full-screen client paint everything again. Many ignore the
// signal unless the size has really changed, so it changes for a moment.
func (t *Terminal) redraw() {
	size := sizeOf(t.screen)
	size.Col = max(size.Col, 2) - 1
	resize(t.master, size)
	time.AfterFunc(3*tick, func() { resize(t.master, sizeOf(t.screen)) })
}

// resumeSoon continues a client that suspends itself on Ctrl-Z. No shell
// watches the box's terminal, so nobody else would.
func (t *Terminal) resumeSoon() {
	for _, delay := range []time.Duration{4 * tick, 30 * tick} {
		time.AfterFunc(delay, func() {
			group := foregroundGroup(t.master)
			if group > 1 {
				_ = unix.Kill(-group, unix.SIGCONT)
			}
		})
	}
}
