package yamlfile

import (
	"bytes"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// oddSpaces look like a space or are invisible, but YAML reads them as ordinary characters.
const oddSpaces = "\u00a0\u202f\u3000\u200b\ufeff"

var (
	located = lazy.Regexp(`^(?:yaml: )?(?:line (\d+): )?`)
	// curlyQuoted matches a value whose quotes a word processor has replaced, or its start if a comma has split it.
	curlyQuoted = lazy.Regexp(`^[“‘„]((?:[^“”‘’]|’\pL)*)([“”’]?)$`)
	// oddlySpaced matches a value that includes a list item by mistake, because the space beside the dash
	// is not a plain one.
	oddlySpaced = lazy.Regexp(`(^| )(-[` + oddSpaces + `]|[` + oddSpaces + `]+- )`)
)

func syntaxError(err error, data []byte) error {
	prefix := located().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(prefix[1])
	message := "not valid YAML: " + err.Error()[len(prefix[0]):]
	switch {
	case strings.Contains(message, "UTF-8"), strings.Contains(message, "control characters"):
		message += "; save the file as plain text, in UTF-8"
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "anchor"):
		message += `; put a value that starts with * in quotes, as in "*@acme.example"`
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		message += `; put a value with backslashes in single quotes, as in 'C:\Users'`
	case bytes.Contains(data, []byte("```")):
		message += "; remove the Markdown fence (```)"
	case bytes.Contains(data, []byte("\u00a0")), bytes.Contains(data, []byte("\n\u3000")):
		message += "; the file has no-break or wide spaces, which YAML does not take for spaces"
	case bytes.Contains(data, []byte("\n\t")):
		message += "; indent with spaces, not tabs"
	case bytes.Contains(data, []byte(" “")):
		message += "; the file has curly quotes, which YAML does not take for quotes"
	case bytes.Contains(data, []byte(" %")):
		message += "; put a value that starts with % in quotes"
	}
	return &Error{max(line, 1), message}
}

// retype corrects the unquoted values under n that have curly quotes or odd spaces. A value pasted
// from a document would otherwise match nothing, and the limit that it sets would not apply.
func (n Node) retype() {
	for _, node := range n.node.Content {
		child := Node{node, n.file}
		if node.Kind != yaml.ScalarNode {
			child.retype()
		} else if node.Style == 0 {
			child.retypePlain(n.node.Style&yaml.FlowStyle != 0)
		}
	}
}

func (n Node) retypePlain(inBrackets bool) {
	written := n.node.Value
	if !strings.ContainsAny(written, oddSpaces+"“‘„") {
		return
	}
	text := strings.Trim(written, oddSpaces+" ")
	indented := strings.TrimLeft(written, "\u200b\ufeff") != strings.TrimLeft(written, oddSpaces)
	if !inBrackets && indented || oddlySpaced().MatchString(written) {
		n.Fail("%+q has no-break or wide spaces, which YAML does not take for spaces", written)
	}
	n.node.Value, n.node.Tag = text, ""
	n.node.Tag = n.node.ShortTag()
	if parts := curlyQuoted().FindStringSubmatch(text); parts != nil {
		if parts[2] == "" || strings.Contains(text, `\`) {
			n.Fail("%q has curly quotes, which YAML does not take for quotes; write straight ones", text)
		}
		n.node.Value = parts[1]
	}
}
