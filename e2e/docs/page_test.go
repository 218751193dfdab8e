//go:build linux

package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// A page holds the code of one Markdown file.
type page struct {
	name   string
	shell  []string // fenced blocks of commands
	others []string // the other fenced blocks
	spans  []string // code in prose and tables
}

func pages(t testing.TB) (all []page) {
	names, _ := filepath.Glob(testenv.Path(t, "docs/*.md"))
	for _, name := range append(names, testenv.Path(t, "README.md"), testenv.Path(t, "CONTRIBUTING.md")) {
		source, err := os.ReadFile(name)
		must(t, err)
		all = append(all, parsePage(strings.TrimSuffix(filepath.Base(name), ".md"), source))
	}
	return all
}

var (
	shellLanguage = regexp.MustCompile(`^(\w*sh|shell|console|powershell)$`)
	shellStart    = regexp.MustCompile(`^(\$|go|argfence|scorecard|emaildrop) `)
)

func parsePage(name string, source []byte) page {
	p := page{name: name}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			code := string(node.Lines().Value(source))
			if shellLanguage.Match(node.Language(source)) || shellStart.MatchString(code) {
				p.shell = append(p.shell, code)
			} else {
				p.others = append(p.others, code)
			}
		case *ast.CodeSpan:
			var code []byte
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				code = append(code, part.(*ast.Text).Value(source)...)
			}
			p.spans = append(p.spans, string(code))
		}
		return ast.WalkContinue, nil
	})
	return p
}

// split returns a block's commands and, if they follow prompts, the output that it shows.
func split(block string) (commands []string, output string) {
	prompts := strings.HasPrefix(block, "$ ")
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		command, prompted := strings.CutPrefix(line, "$ ")
		command = strings.TrimSpace(command)
		if prompts && !prompted {
			output += line
		} else if command != "" {
			commands = append(commands, command)
		}
	}
	return commands, output
}

// shows reports whether output holds the text that a page shows. White space is ignored, and … stands for any text.
func shows(output, shown string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(shown)), "…", ".*")
	return regexp.MustCompile(pattern).MatchString(squeeze(output))
}

func TestPagesAreRead(t *testing.T) {
	p := parsePage("a", []byte("- A list\n  ```\n  $ argfence \\\n  demo\n  It … ends.\n  ```\n\n```yaml\nversion: 1\n```\n\n| a |\n|---|\n| `x \\| y` |\n"))
	if len(p.shell) != 1 || len(p.others) != 1 || !slices.Equal(p.spans, []string{"x | y"}) {
		t.Fatalf("got %q", p)
	}
	commands, shown := split(p.shell[0])
	if !slices.Equal(commands, []string{"argfence demo"}) || !shows("It all\n  ends.", shown) || shows("It goes on.", shown) {
		t.Errorf("got %q and %q", commands, shown)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
