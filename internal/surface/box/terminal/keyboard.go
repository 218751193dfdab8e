//go:build linux

package terminal

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A use says how much of the keyboard is the box's.
type use int

const (
	noKeys     use = iota // Input is piped, or the box has ended.
	wholeLines            // Output is piped, perhaps to a pager that needs the keys.
	everyKey
)

// A keyboard is our terminal's input, and who has it just now.
type keyboard struct {
	file *os.File
	wake chan struct{} // Signals that queue has grown.

	mu       sync.Mutex
	use      use
	saved    *unix.Termios // Not nil while we keep the terminal raw.
	question chan key      // Not nil while a question takes the keys.
	answered bool          // A question has ended since the last key.
	gone     bool          // The terminal has hung up, or cannot be read.
	queue    []byte        // What the box has yet to read.
}

// prepare gives the box's terminal the user's settings.
func (k *keyboard) prepare(slave *os.File) error {
	source := slave
	if k.isFree() { // Otherwise they are some other program's settings.
		source = k.file
	}
	s, err := settings(source)
	if err != nil {
		return err
	}
	if k.use == wholeLines {
		s.Lflag &^= unix.ECHO // Our own terminal echoes.
	}
	return configure(slave, s)
}

// isFree reports whether no pager or password prompt is using the terminal.
func (k *keyboard) isFree() bool {
	const cooked = unix.ICANON | unix.ECHO
	s, err := settings(k.file)
	return err == nil && s.Lflag&cooked == cooked && inForeground(k.file)
}

// adjust puts the terminal in the mode that is due, and reports whether to read from it.
func (k *keyboard) adjust() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.gone || !inForeground(k.file) {
		return false
	}
	if k.use != everyKey && k.question == nil {
		if k.saved != nil {
			_ = configure(k.file, k.saved)
			k.saved = nil
		}
		return k.use == wholeLines && k.isFree() && len(k.queue) < maxQueue
	}
	// A shell resets the terminal when it stops a job, so look every time.
	now, err := settings(k.file)
	if err != nil {
		return false
	}
	if k.saved == nil {
		k.saved = now
	}
	raw := rawSettings(*k.saved)
	if *now != *raw && configure(k.file, raw) != nil {
		return false
	}
	return k.question != nil || len(k.queue) < maxQueue
}

// release takes the keyboard from the box for good.
func (k *keyboard) release() {
	k.mu.Lock()
	k.use = noKeys
	k.mu.Unlock()
	k.adjust()
}

// divert sends the keys to a question, or, given nil, to the box again.
func (k *keyboard) divert(question chan key) {
	k.mu.Lock()
	k.question = question
	k.answered = question == nil
	k.mu.Unlock()
	k.adjust()
}

func (k *keyboard) passesReplies() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.use == everyKey && inForeground(k.file)
}

func (k *keyboard) isAttended() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.gone && inForeground(k.file) && (k.saved != nil || k.use == everyKey || k.isFree())
}

func (k *keyboard) hangUp() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.gone = true
}

// send queues input for the box.
func (k *keyboard) send(input []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.use == noKeys || len(k.queue) >= 2*maxQueue {
		return
	}
	k.queue = append(k.queue, input...)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// take empties the queue.
func (k *keyboard) take() []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	input := k.queue
	k.queue = nil
	return input
}

// owner returns who gets the next keys, and whether a question has just ended.
func (k *keyboard) owner() (question chan key, box use, answered bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	answered = k.answered
	k.answered = false
	return k.question, k.use, answered
}
