//go:build linux

package terminal

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Config says where argfence's own input and output are.
type Config struct {
	// Stdin, Stdout and Stderr may each be a terminal, a pipe or a file. Nil means the null device.
	Stdin, Stdout, Stderr *os.File

	// Typed gets each message that the user submits, before the box gets its
	// Enter. A message that cannot be rebuilt is empty. Typed must not call Ask.
	Typed func(line string)
}

// A Terminal carries the box's input and output.
type Terminal struct {
	typed func(string)

	box    [3]*os.File // The box's standard files.
	slave  *os.File
	master *os.File
	screen *os.File // Like slave, master and keyboard, it is nil if we have no terminal.
	owned  []*os.File

	stderr   *os.File
	keyboard *keyboard

	// Closing stopWriter ends a wait for keys at once.
	stopReader, stopWriter *os.File

	// drawing is held to write to the screen, and throughout a question.
	drawing sync.Mutex
	filter  filter
	drew    bool

	turn    chan struct{} // Holds a token during a question.
	closed  chan struct{}
	ended   atomic.Bool
	painter sync.WaitGroup // Copies to the screen.
	pipes   sync.WaitGroup // Copy all other output.
	workers sync.WaitGroup
	closing sync.Once
}

// Open makes the box's standard files, and starts to carry bytes between them and ours.
func Open(config Config) (*Terminal, error) {
	t := &Terminal{typed: config.Typed, turn: make(chan struct{}, 1), closed: make(chan struct{})}
	if err := t.connect(config); err != nil {
		t.Close()
		return nil, fmt.Errorf("cannot make the box's input and output: %w", err)
	}
	return t, nil
}

func (t *Terminal) connect(config Config) error {
	var ours [3]*os.File
	for i, file := range []*os.File{config.Stdin, config.Stdout, config.Stderr} {
		var err error
		if file == nil {
			ours[i], err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
		} else {
			ours[i], err = duplicate(file)
		}
		if err != nil {
			return err
		}
		t.owned = append(t.owned, ours[i])
	}
	t.stderr = ours[2]
	if err := t.openTerminal(ours[0], ours[1], ours[2]); err != nil {
		return err
	}
	for i, file := range ours {
		switch {
		case isTerminal(file):
			t.box[i] = t.slave
		case i == 2 && sameFile(ours[1], file):
			t.box[2] = t.box[1] // One pipe keeps the two in order.
		default:
			if err := t.openPipe(i, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Terminal) openTerminal(stdin, stdout, stderr *os.File) error {
	candidates := []*os.File{stdout, stderr, stdin}
	i := slices.IndexFunc(candidates, isTerminal)
	if i < 0 {
		return nil
	}
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	t.slave = slave
	t.owned = append(t.owned, master)
	// A box that never reads must not block a write for ever.
	if err := control(master, func(fd int) error { return unix.SetNonblock(fd, true) }); err != nil {
		return err
	}
	t.stopReader, t.stopWriter, err = os.Pipe()
	if err != nil {
		return err
	}
	t.owned = append(t.owned, t.stopReader)
	t.master = master
	t.screen = candidates[i]
	t.keyboard = &keyboard{file: t.screen, wake: make(chan struct{}, 1)}
	if isTerminal(stdin) {
		t.keyboard.file = stdin
		t.keyboard.use = everyKey
		if isPipe(stdout) || isPipe(stderr) {
			t.keyboard.use = wholeLines
		}
	}
	if err := t.keyboard.prepare(slave); err != nil {
		return err
	}
	size := sizeOf(t.screen)
	resize(master, size)
	t.keyboard.adjust()
	t.painter.Go(func() { t.copyOutput(master, t.draw) })
	t.workers.Go(t.readKeys)
	t.workers.Go(t.sendKeys)
	t.workers.Go(func() { t.followSize(size) })
	return nil
}

// Files returns the box's standard files. None is a descriptor of our own,
// which the box could reopen through /proc. One that is a terminal must become
// the box's controlling terminal, or Ctrl-C and resizing will not reach it.
func (t *Terminal) Files() (stdin, stdout, stderr *os.File) {
	return t.box[0], t.box[1], t.box[2]
}

// Started closes our copies of the box's files.
func (t *Terminal) Started() {
	for _, file := range append(t.box[:], t.slave) {
		_ = file.Close() // It may be nil, or closed already.
	}
}

// Drain passes on the rest of the output of a box that has ended, and undoes
// the modes that it left on. It waits for an open question. Ask works afterwards.
func (t *Terminal) Drain() {
	t.restoreScreen()
	t.pipes.Wait()
}

func (t *Terminal) restoreScreen() {
	t.Started()
	t.ended.Store(true)
	t.painter.Wait()
	if t.screen == nil {
		return
	}
	t.drawing.Lock()
	defer t.drawing.Unlock()
	if t.drew {
		_, _ = t.screen.WriteString(t.filter.modes.undo())
	}
	t.drew = false
	t.filter = filter{}
	t.keyboard.release()
}

// Close ends any question, restores the terminal, and stops reading from it.
// Unlike Drain, it does not wait for whoever reads our pipes.
func (t *Terminal) Close() {
	t.closing.Do(func() {
		close(t.closed)
		_ = t.stopWriter.Close()
		t.restoreScreen()
		t.workers.Wait()
		for _, file := range t.owned {
			_ = file.Close()
		}
	})
}

func (t *Terminal) isClosed() bool {
	select {
	case <-t.closed:
		return true
	default:
		return false
	}
}
