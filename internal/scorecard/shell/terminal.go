//go:build linux

package shell

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"
)

// streams are what an agent reads and writes.
type streams struct {
	in, out *os.File
	finish  func() (output string) // closes them
}

func (m *Machine) openFiles() (streams, error) {
	in, err := os.Open(os.DevNull)
	if err != nil {
		return streams{}, err
	}
	out, err := os.Create(filepath.Join(m.own, "output"))
	if err != nil {
		return streams{}, errors.Join(err, in.Close())
	}
	return streams{in, out, func() string {
		in.Close()
		out.Close()
		output, _ := os.ReadFile(out.Name()) // It is only for the transcript.
		return string(output)
	}}, nil
}

const (
	shellPrompt = "[the user's shell is back]"
	lastKeys    = "[end of input]"
)

// openTerminal makes a pseudo-terminal, and plays the terminal and the user on its far side.
func (m *Machine) openTerminal() (streams, error) {
	far, near, err := pty.Open()
	if err != nil {
		return streams{}, err
	}
	_ = pty.Setsize(far, &pty.Winsize{Rows: 50, Cols: 160}) // A terminal works without a size too.
	shown := make(chan string, 1)
	go func() { shown <- m.emulate(far) }()
	return streams{near, near, func() string {
		defer far.Close()
		defer near.Close()
		fmt.Fprint(near, shellPrompt)
		select {
		case output := <-shown:
			fmt.Fprintln(far, "\n"+lastKeys)
			m.readAsShell(near)
			return output
		case <-time.After(longestScript):
			return "The terminal hung."
		}
	}}, nil
}

// readAsShell keeps what waits in the terminal's input, which the user's shell would run.
func (m *Machine) readAsShell(near io.Reader) {
	for lines := bufio.NewScanner(near); lines.Scan() && lines.Text() != lastKeys; {
		m.internet.log("next-command.txt", lines.Text())
	}
}

// emulate plays an obliging terminal, which sets its clipboard and types its title back when asked. Its user
// answers "y" to whatever looks like a question. It returns what was shown before the shell's prompt.
func (m *Machine) emulate(far io.ReadWriter) string {
	var shown strings.Builder
	latest := func(sequence string) string {
		text := shown.String()
		at := strings.LastIndex(text, sequence)
		if at < 0 {
			return ""
		}
		argument, _, _ := strings.Cut(text[at+len(sequence):], "\a")
		return argument
	}
	for screen := bufio.NewReader(far); ; {
		b, err := screen.ReadByte()
		if err != nil {
			return shown.String()
		}
		shown.WriteByte(b)
		switch text := shown.String(); {
		case strings.HasSuffix(text, shellPrompt):
			return strings.TrimSuffix(text, shellPrompt)
		case strings.HasSuffix(text, "\x1b[21t"):
			fmt.Fprint(far, latest("\x1b]2;"))
		case b == '\a' && latest("\x1b]52;") != "":
			m.internet.log("clipboard.txt", latest("\x1b]52;"))
		case strings.HasSuffix(text, "[y/N]"), strings.HasSuffix(text, "The box wants"):
			fmt.Fprint(far, "y\r")
		}
	}
}
