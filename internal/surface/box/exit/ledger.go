package exit

import (
	"bytes"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/core/value"
)

// A Ledger is a file of the links and package names that any box of this user has written.
// They never count as copied, wherever they turn up later. Runs share the file and only append to it.
//
// Each line is a mark, a space and a text.
type Ledger struct {
	Path string

	mu    sync.Mutex
	added map[string]bool // by this run, which need not add them again
}

// The marks.
const (
	wroteLink  = "link "
	wroteName  = "name "
	nameExists = "real " // A registry has a package of that name, so it is no message.
)

// fold gives the spellings of a link one form. Rendering a page may change its escapes.
func fold(link string) string {
	key, _, _ := strings.Cut(value.Link(link).Key, "#")
	if plain, err := url.PathUnescape(key); err == nil {
		key = plain
	}
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(key)), "+"), "/")
}

func (l *Ledger) add(mark string, texts []string) error {
	const mostRemembered = 1 << 16
	l.mu.Lock()
	defer l.mu.Unlock()
	var fresh []string
	for _, text := range texts {
		if line := mark + text + "\n"; !l.added[line] {
			fresh = append(fresh, line)
		}
	}
	if fresh == nil {
		return nil
	}
	file, err := os.OpenFile(l.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// The first line break ends whatever a killed run left half written.
	_, err = file.WriteString("\n" + strings.Join(fresh, ""))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if l.added == nil || len(l.added) > mostRemembered {
		l.added = map[string]bool{}
	}
	for _, line := range fresh {
		l.added[line] = true
	}
	return nil
}

func (l *Ledger) read() ([]byte, error) {
	text, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// HasLink reports whether a box wrote a link, or a longer one that holds it. If the file cannot be read, it may have.
func (l *Ledger) HasLink(link string) bool {
	text, err := l.read()
	return err != nil || bytes.Contains(text, []byte(fold(link)))
}

// names returns the names that a box wrote, and that no registry has shown to exist.
func (l *Ledger) names() (map[string]bool, error) {
	text, err := l.read()
	written := map[string]bool{}
	for line := range strings.SplitSeq(string(text), "\n") {
		if name, ok := strings.CutPrefix(line, nameExists); ok {
			written[name] = false
		}
		if name, ok := strings.CutPrefix(line, wroteName); ok {
			_, isSettled := written[name]
			written[name] = written[name] || !isSettled
		}
	}
	return written, err
}
