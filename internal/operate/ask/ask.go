// Package ask puts refused calls before a person on the terminal.
package ask

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
)

// typeAhead is how long input is dropped after a question appears, because it was typed before the
// person could read it.
const typeAhead = 300 * time.Millisecond

// A Terminal asks one question at a time, and reads only while it asks, so that
// another program can share the terminal.
type Terminal struct {
	// Store takes the answers. Set it before the first question.
	Store *store.Store

	in, out   *os.File
	turn      chan struct{}
	reading   chan string // gets the line that is being read, or is closed at the input's end
	abandoned bool        // the last question ended with its answer perhaps half typed
	ended     bool        // the input has ended
}

// Open opens the process's own terminal, whatever standard input is.
func Open() (*Terminal, error) {
	input, output := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		input, output = "CONIN$", "CONOUT$"
	}
	in, err := os.Open(input)
	if err != nil {
		return nil, fmt.Errorf("there is no terminal to ask on: %w", err)
	}
	out, err := os.OpenFile(output, os.O_WRONLY, 0)
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return &Terminal{in: in, out: out, turn: make(chan struct{}, 1)}, nil
}

// Close lets go of the terminal.
func (t *Terminal) Close() error { return errors.Join(t.in.Close(), t.out.Close()) }

// Ask shows a call and records the person's answer, unless ctx ends first. It is a gate's Config.Ask.
func (t *Terminal) Ask(ctx context.Context, call store.Waiting) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return
	}
	if ctx.Err() != nil || t.ended {
		return
	}
	err := t.converse(ctx, call)
	t.abandoned, t.ended = err != nil, errors.Is(err, io.EOF)
	if t.abandoned {
		fmt.Fprintf(t.out, "\nThe question about call %d has ended.\n", call.Seq)
	}
}

var scopes = map[string]store.Scope{
	"y": store.Once, "yes": store.Once, "c": store.Conversation, "conversation": store.Conversation, "a": store.Always, "always": store.Always,
}

func (t *Terminal) converse(ctx context.Context, call store.Waiting) error {
	if t.abandoned {
		if _, err := t.prompt(ctx, "\nAnother call needs an answer. Press Enter to see it. "); err != nil {
			return err
		}
	}
	question := t.show(call)
	for {
		word, err := t.prompt(ctx, question)
		if err != nil {
			return err
		}
		var outcome string
		switch scope := scopes[word]; {
		case scope == store.Once, scope != "" && call.Remember != nil:
			outcome, err = "Approved: "+string(scope), t.Store.Approve(call.Shown(), scope, operator.User())
		case word == "n" || word == "no":
			outcome, err = "Denied", t.Store.Deny(call.Shown(), operator.User())
		case word == "s" || word == "skip":
			outcome = "Skipped"
		default:
			continue
		}
		if err != nil {
			outcome = "Nothing changed: " + err.Error()
		}
		fmt.Fprintln(t.out, outcome+".")
		return nil
	}
}

// show writes a call, and returns the question about it.
func (t *Terminal) show(call store.Waiting) string {
	fmt.Fprintln(t.out)
	operator.Printer{W: t.out, Colour: os.Getenv("NO_COLOR") == ""}.Whole(call)
	if !call.Held {
		fmt.Fprintln(t.out, "No agent is waiting; approved, it passes when its conversation makes the same call again.")
	}
	lasting := ""
	if call.Remember != nil {
		fmt.Fprintf(t.out, "A lasting approval covers %s.\n", gate.Covers(*call.Remember))
		lasting = "for this [c]onversation, [a]lways, "
	}
	return fmt.Sprintf("Run call %d? [y]es once, %s[n]o, [s]kip: ", call.Seq, lasting)
}

// prompt returns the line that is typed in answer to question.
func (t *Terminal) prompt(ctx context.Context, question string) (string, error) {
	fmt.Fprint(t.out, question)
	for shown := time.Now(); ; {
		if line, err := t.readLine(ctx); err != nil || time.Since(shown) > typeAhead {
			return strings.ToLower(strings.TrimSpace(line)), err
		}
		fmt.Fprint(t.out, "\n", strings.TrimSpace(question), " ")
	}
}

func (t *Terminal) readLine(ctx context.Context) (string, error) {
	if t.reading == nil {
		_ = t.in.SetReadDeadline(time.Time{}) // not every system's terminal has deadlines
		reading := make(chan string, 1)
		t.reading = reading
		go func() {
			defer close(reading)
			if line, err := bufio.NewReader(t.in).ReadString('\n'); err == nil {
				reading <- line
			}
		}()
	}
	select {
	case line, ok := <-t.reading:
		t.reading = nil
		if !ok {
			return "", io.EOF
		}
		return line, nil
	case <-ctx.Done():
		// Without deadlines the read goes on, and its line answers the next question.
		if t.in.SetReadDeadline(time.Now()) == nil {
			<-t.reading
			t.reading = nil
		}
		return "", ctx.Err()
	}
}
