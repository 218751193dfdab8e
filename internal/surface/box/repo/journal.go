//go:build linux

package repo

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

const (
	// maxJournal bounds the journal, which loses its older half beyond that.
	maxJournal = 32 << 20
	inIndex    = "index:"
	pointName  = "point"
)

// A step is one line of the journal: a change that argfence is about to make to
// a real ref or to a path in the index, or else a point.
type step struct{ name, from, to string }

func (s step) String() string { return fmt.Sprintf("%q %q %q\n", s.name, s.from, s.to) }

func (r *Repo) record(steps ...step) error {
	// The first line break ends a line that a kill may have cut short.
	text := []byte{'\n'}
	for _, s := range steps {
		text = append(text, s.String()...)
	}
	file, err := os.OpenFile(r.path("journal"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func parseJournal(text string) (steps []step) {
	for line := range strings.Lines(text) {
		var s step
		if _, err := fmt.Sscanf(line, "%q %q %q", &s.name, &s.from, &s.to); err == nil {
			steps = append(steps, s)
		}
	}
	return steps
}

// Mark names the present moment, so that Undo can return to it.
func (r *Repo) Mark(point int) error {
	if !r.real.IsRepository() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.saved.Settled != r.stamp() {
		if err := r.sync(); err != nil {
			return err
		}
	}
	return r.mark(point)
}

func (r *Repo) mark(point int) error {
	info, err := os.Stat(r.path("journal"))
	if err == nil && info.Size() > maxJournal {
		data, err := os.ReadFile(r.path("journal"))
		if err != nil {
			return err
		}
		_, newer, _ := strings.Cut(string(data[len(data)/2:]), "\n")
		if err := writeFile(r.path("journal"), newer); err != nil {
			return err
		}
	}
	return r.record(step{name: pointName, to: strconv.Itoa(point)})
}
