package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// Review shows a whole change as text that is safe on a terminal, and the command that accepts exactly
// that change.
func Review(w io.Writer, c store.Change) {
	fmt.Fprintf(w, "%s: %s has changed\n", c.Server, strings.TrimSpace(c.Kind+" "+inert.Line(c.Name, 128)))
	for line := range strings.Lines(string(diff.Diff("accepted", indented(c.Before), "now", indented(c.Definition)))) {
		if !strings.HasPrefix(line, "diff ") {
			fmt.Fprintln(w, line[:1]+inert.Line(strings.TrimSuffix(line[1:], "\n"), 10*len(line)))
		}
	}
	fmt.Fprintf(w, "To accept it: argfence mcp accept %s\n\n", c.ID())
}

func indented(definition string) []byte {
	var text bytes.Buffer
	if json.Indent(&text, []byte(definition), "", "  ") != nil {
		return []byte(definition + "\n")
	}
	return append(text.Bytes(), '\n')
}
