//go:build linux

package airlock

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestIgnoringAgreesWithGit(t *testing.T) {
	t.Parallel()
	git := testenv.Program(t, "git")
	files := []string{"a/a/a", "a/a/b.o", "a/b/c", "a/b.o", "a/c", "b/a/c", "b/b", "c", "b.o", "#c", "c ", "-", "1"}
	pieces := []string{"a", "b", "c", "*", "**", "*.o", "?", "[!a]", "[a-b]", "[a-]", "[[:digit:]]", `\#c`, "#c", `c\ `, "c ", "[", "b*"}
	random := rand.New(rand.NewPCG(5, 5))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	root := t.TempDir()
	put(t, root, ".git/HEAD=ref: refs/heads/main\n", ".git/objects/", ".git/refs/")
	for _, name := range files {
		put(t, root, "./"+name+"=")
	}
	for range 100 {
		texts := []string{oneOf("", "\uFEFF"), ""}
		for i := range 5 {
			texts[i%2] += oneOf("", "", "!") + oneOf("", "", "/", oneOf(pieces...)+"/", "a/**/") + oneOf(pieces...) + oneOf("", "", "/") + oneOf("\n", "\r\n")
		}
		put(t, root, ".gitignore="+texts[0], "a/.gitignore="+texts[1])
		command := exec.Command(git, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
		command.Dir, command.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		listed, err := command.Output()
		must(t, err)
		top := &rules{patterns: parsePatterns(texts[0])}
		for _, name := range files {
			segments, isIgnored := strings.Split(name, "/"), false
			for i := range segments {
				chain := top
				if i > 0 && segments[0] == "a" {
					chain = &rules{top, 1, parsePatterns(texts[1])}
				}
				isIgnored = isIgnored || chain.ignores(segments[:i+1], i < len(segments)-1)
			}
			if isIgnored == slices.Contains(strings.Split(string(listed), "\x00"), name) {
				t.Fatalf("%q under %q: ignored is %v", name, texts, isIgnored)
			}
		}
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("a/**/[![:alpha:]-]\\ \n*.o", "a/b/c")
	f.Fuzz(func(t *testing.T, text, name string) {
		if (&rules{patterns: parsePatterns(text + "\n!*")}).ignores(strings.Split(name, "/"), true) {
			t.Error("the last pattern did not prevail")
		}
	})
}

func FuzzIndex(f *testing.F) {
	f.Add(appendRecord(nil, &node{path: "a/b", agreed: agreed{listed: 1}}))
	f.Fuzz(func(t *testing.T, content []byte) {
		whole := (&index{root: &node{}}).load(content)
		if (&index{root: &node{}}).load(content[:whole]) != whole {
			t.Error("the whole records do not load alone")
		}
	})
}
