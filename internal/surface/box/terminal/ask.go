//go:build linux

package terminal

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Question asks the person at the terminal to allow something.
type Question struct {
	Text    string // It has lines, and may be long. The box may have chosen any of it.
	Lasting string // If set, it says what an approval for the run covers.
}

// An Answer is what the person said.
type Answer int

// The zero Answer refuses.
const (
	No Answer = iota
	Once
	ForRun
)

// ErrNobody means that no person can be asked, or that the terminal went away during the question.
var ErrNobody = errors.New("nobody is at a terminal to answer; run argfence in the foreground of one")

const (
	maxQuestion = 4 << 20

	// settle is how long the keyboard must be still before a question takes
	// keys. So type-ahead, or the answer to a question that the box forged a
	// moment ago, meets no code.
	settle = 600 * time.Millisecond
)

// CanAsk reports whether a person is at a terminal that no other program is reading.
func (t *Terminal) CanAsk() bool {
	return t.keyboard != nil && !t.isClosed() && t.keyboard.isAttended()
}

// Ask draws a question and waits for the answer. Meanwhile the box's output
// waits, and the box gets no keys. Questions take turns.
func (t *Terminal) Ask(ctx context.Context, q Question) (Answer, error) {
	if len(q.Text)+len(q.Lasting) > maxQuestion {
		return No, fmt.Errorf("the question is longer than %d MiB, too long to read on a terminal", maxQuestion>>20)
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return No, err
	}
	t.drawing.Lock()
	defer t.drawing.Unlock()
	if !t.CanAsk() {
		return No, ErrNobody
	}
	keys := make(chan key, 1024)
	t.keyboard.divert(keys)
	defer t.keyboard.divert(nil)
	if _, err := t.screen.WriteString(t.filter.modes.suspend()); err != nil {
		return No, err
	}
	defer func() {
		_, _ = t.screen.WriteString(t.filter.modes.resume())
		if t.filter.modes.alternate {
			t.redraw()
		}
	}()
	return t.converse(ctx, q, keys)
}

func (t *Terminal) converse(ctx context.Context, q Question, keys <-chan key) (Answer, error) {
	size := sizeOf(t.screen)
	d := newDialogue(q, int(size.Col), int(size.Row))
	shown := ""
	lastKey := time.Now()
	for !d.done {
		picture := d.picture()
		if picture != shown {
			if _, err := t.screen.WriteString(repaint(shown, picture)); err != nil {
				return No, err
			}
			shown = picture
			lastKey = time.Now() // A slow terminal may have taken long to accept it.
		}
		select {
		case <-ctx.Done():
			return No, ctx.Err()
		case k := <-keys:
			lastKey = time.Now()
			d.press(k)
		case <-time.After(tick):
			if !t.CanAsk() {
				return No, ErrNobody
			}
			now := sizeOf(t.screen)
			if now != size {
				size = now
				d.layOut(int(size.Col), int(size.Row))
				shown = ""
			} else if time.Since(lastKey) >= settle {
				d.settled()
			}
		}
	}
	return d.answer, nil
}
