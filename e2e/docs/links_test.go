//go:build linux

package docs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// An outline holds the links that a Markdown file has, and the anchors that it offers.
type outline struct{ links, anchors []string }

func parseOutline(source []byte) (o outline) {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	eachNode(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			o.links = append(o.links, string(node.Destination))
		case *ast.Image:
			o.links = append(o.links, string(node.Destination))
		case *ast.Heading:
			o.anchors = append(o.anchors, anchorOf(textOf(node, source), o.anchors))
		}
	})
	return o
}

func eachNode(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		eachNode(child, visit)
	}
}

func textOf(heading ast.Node, source []byte) string {
	var all []byte
	eachNode(heading, func(node ast.Node) {
		if part, ok := node.(*ast.Text); ok {
			all = append(all, part.Value(source)...)
		}
	})
	return string(all)
}

var notInAnchor = regexp.MustCompile(`[^\pL\pM\pN_ -]`)

// anchorOf names a heading as GitHub does: in lower case, without punctuation, with a
// hyphen for each space, and with a number if an earlier heading took the name.
func anchorOf(heading string, taken []string) string {
	name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := name
	for n := 1; slices.Contains(taken, anchor); n++ {
		anchor = fmt.Sprintf("%s-%d", name, n)
	}
	return anchor
}

// follow returns an error unless a link in the file named from leads to a file and its heading.
// Links to other sites are not checked.
func follow(repository fs.FS, from, link string) error {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return err
	}
	target := from
	if address.Path != "" {
		target = path.Join(path.Dir(from), address.Path)
	}
	if address.Fragment == "" || path.Ext(target) != ".md" {
		_, err := fs.Stat(repository, target)
		return err
	}
	source, err := fs.ReadFile(repository, target)
	if err != nil {
		return err
	}
	if !slices.Contains(parseOutline(source).anchors, address.Fragment) {
		return errors.New("no such heading")
	}
	return nil
}

func TestLinksInPages(t *testing.T) {
	t.Parallel()
	repository := os.DirFS(testenv.Path(t, "."))
	names, err := fs.Glob(repository, "docs/*.md")
	must(t, err)
	for _, name := range append(names, "README.md", "CONTRIBUTING.md", "CHANGELOG.md", "internal/scorecard/cases/box/README.md") {
		source, err := fs.ReadFile(repository, name)
		must(t, err)
		for _, link := range parseOutline(source).links {
			if err := follow(repository, name, link); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			}
		}
	}
}

var pageInSource = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)

// Messages, help texts and comments send their readers to the manual too.
func TestLinksInSource(t *testing.T) {
	t.Parallel()
	repository := os.DirFS(testenv.Path(t, "."))
	must(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		for _, link := range pageInSource.FindAllString(string(source), -1) {
			if err := follow(repository, ".", link); err != nil {
				t.Errorf("%s names %s: %v", name, link, err)
			}
		}
		return err
	}))
}

func TestLinksAreFollowed(t *testing.T) {
	repository := fstest.MapFS{
		"README.md": {Data: []byte("# Top\n\n| a |\n|---|\n| [b](docs/a.md#gone) ![c](c.png) `[d](code)` |\n")},
		"docs/a.md": {Data: []byte("# llama.cpp's `--three` APIs\n## Limits\n## Limits\n```sh\n# comment\n```\n")},
	}
	if links := parseOutline(repository["README.md"].Data).links; !slices.Equal(links, []string{"docs/a.md#gone", "c.png"}) {
		t.Errorf("got the links %q", links)
	}
	for link, leads := range map[string]bool{
		"#llamacpps---three-apis": true, "a.md#limits-1": true, "../README.md#top": true, "../docs": true, "https://example.com/#x": true,
		"#limits-2": false, "#Limits": false, "#comment": false, "#top": false, "README.md": false, "b.md#limits": false, "../../docs": false,
	} {
		if err := follow(repository, "docs/a.md", link); (err == nil) != leads {
			t.Errorf("%s: got %v", link, err)
		}
	}
}
