package yamlfile

import (
	"strings"
	"testing"
)

func TestReadRefuses(t *testing.T) {
	var walk func(Node)
	walk = func(n Node) {
		if n.IsMap() {
			n.Each(func(_, value Node) { walk(value) })
		}
	}
	for text, want := range map[string]string{
		"a:\n\tb: 1":                   "not tabs",
		"a: &x {b: 1}\nc: {<<: *x}":    "line 2: merge keys",
		"a: 1\na: 2":                   "already stands on line 1",
		strings.Repeat(" ", MaxSize+1): "over the limit",
	} {
		if err := Read([]byte(text), walk); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
