//go:build linux

package box

import (
	"bytes"
	"context"
	"os"
	"strings"
)

// committedLines returns the committed lines that hold a text, and that stand in the user's files byte for byte.
//
// The ledger knows what a box wrote to a file, but Git may store something else: it can re-encode
// a file or pass it through a filter. A line that is only in the commit may so be a box's, unnoticed.
func (r *run) committedLines(ctx context.Context, text string) (lines []string, err error) {
	const largest = 32 << 20 // The airlock shows the ledger no more of a file.
	committed, err := r.real.Grep(ctx, text)
	if err != nil || len(committed) == 0 {
		return nil, err
	}
	sought := map[string]bool{}
	for _, line := range committed {
		sought[strings.TrimRight(line, "\r\n")] = true
	}
	root, err := os.OpenRoot(r.workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, path := range r.real.Files() {
		if len(sought) == 0 || ctx.Err() != nil {
			break
		}
		info, err := root.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			continue
		}
		content, err := root.ReadFile(path)
		if err != nil || !bytes.Contains(content, []byte(text)) {
			continue
		}
		for line := range strings.Lines(string(content)) {
			line = strings.TrimRight(line, "\r\n")
			if sought[line] {
				delete(sought, line)
				lines = append(lines, line)
			}
		}
	}
	return lines, ctx.Err()
}
