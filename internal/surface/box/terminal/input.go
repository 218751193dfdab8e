//go:build linux

package terminal

import (
	"bytes"
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxQueue bounds the input that waits for the box. Beyond it we stop reading.
	maxQueue = 1 << 20

	// longPause is longer than any gap inside a reply or a paste.
	longPause = 2 * time.Second

	endOfFile = "\x04"
)

// A router takes each key to the box or to a question.
type router struct {
	*Terminal
	decoder    decoder
	draft      draft
	boxPasting bool // The box has had the start of a paste, and not its end.
	refused    time.Time
}

func (t *Terminal) readKeys() {
	r := router{Terminal: t}
	defer r.draft.reset()
	k := t.keyboard
	buffer := make([]byte, 16<<10)
	lastInput := time.Now()
	for !t.isClosed() {
		if !k.adjust() {
			select {
			case <-t.closed:
			case <-time.After(tick):
			}
			continue
		}
		if !readable(k.file, t.stopReader) {
			r.idle(time.Since(lastInput))
			continue
		}
		if !k.adjust() { // We may have lost the terminal while we waited.
			continue
		}
		n, err := k.file.Read(buffer)
		lastInput = time.Now()
		switch {
		case err == nil:
			r.route(buffer[:n])
			clear(buffer[:n])
		case errors.Is(err, io.EOF) && k.isFree():
			k.send([]byte(endOfFile))
		case !errors.Is(err, unix.EAGAIN):
			k.hangUp()
		}
	}
}

// idle handles the keys that only a silence completes.
func (r *router) idle(silence time.Duration) {
	keys := r.decoder.pause()
	if silence > longPause {
		keys = append(keys, r.decoder.abandon()...)
	}
	if len(keys) == 0 {
		return
	}
	question, _, _ := r.keyboard.owner()
	for _, k := range keys {
		if question != nil {
			r.toQuestion(question, k)
		} else {
			r.draft.press(k)
		}
	}
}

func (r *router) route(input []byte) {
	question, box, answered := r.keyboard.owner()
	// People follow an n with Enter, which must not submit the box's half-written message.
	if question == nil && answered && time.Since(r.refused) < longPause {
		input = bytes.TrimPrefix(input, []byte("\r"))
	}
	switch {
	case question != nil:
		r.draft.disturb()
		for _, b := range input {
			for _, k := range r.decoder.feed(b) {
				r.toQuestion(question, k)
			}
		}
	case box == everyKey:
		r.toBox(input)
	case box == wholeLines:
		// Piped output can reach the terminal unfiltered, and make it type. So the line names nothing.
		if len(bytes.TrimSpace(input)) > 0 {
			r.report("")
		}
		r.keyboard.send(input)
	}
}

func (r *router) toBox(input []byte) {
	for _, b := range input {
		for _, k := range r.decoder.feed(b) {
			message, submitted := r.draft.press(k)
			if submitted {
				r.report(message)
			}
			if k.kind == keySuspend {
				r.resumeSoon()
			}
		}
	}
	r.boxPasting = r.decoder.pasting
	r.keyboard.send(input)
}

func (r *router) toQuestion(question chan<- key, k key) {
	switch {
	case k.kind == keyIgnored:
		return
	case k.kind == keyReply: // The box asked before the question began, and is waiting.
		r.keyboard.send([]byte(k.raw))
		return
	case k.kind == keyPasteEnd && r.boxPasting:
		r.boxPasting = false
		r.keyboard.send([]byte("\x1b[201~"))
	case isLetter(k, 'N'):
		r.refused = time.Now()
	default:
		r.refused = time.Time{}
	}
	select {
	case question <- k:
	default: // Only a flood fills the channel.
	}
}

func (r *router) report(message string) {
	if r.typed != nil {
		r.typed(message)
	}
}

// sendKeys writes to the box apart from readKeys, so that a box that does not
// read cannot keep the keys from a question.
func (t *Terminal) sendKeys() {
	for {
		select {
		case <-t.closed:
			return
		case <-t.keyboard.wake:
		}
		input := t.keyboard.take()
		for rest := input; len(rest) > 0 && !t.ended.Load(); {
			n, err := get(t.master, func(fd int) (int, error) { return unix.Write(fd, rest) })
			if err != nil {
				time.Sleep(tick / 10)
				continue
			}
			rest = rest[n:]
		}
		clear(input)
	}
}
