package packs_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/packs"
)

type entry struct {
	Effect string
	Args   map[string]any
	Other  map[string]any `yaml:",inline"`
}

func entries(t *testing.T, name string) map[string]entry {
	t.Helper()
	var pack struct{ Tools map[string]entry }
	if err := yaml.Unmarshal(packs.Text(name), &pack); err != nil {
		t.Fatal(err)
	}
	return pack.Tools
}

// Each line of testdata/NAME.txt is a tool of the real server, and then its arguments.
func TestPacksDescribeTheRealTools(t *testing.T) {
	for _, name := range packs.Names() {
		table, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		tools := entries(t, name)
		for line := range strings.Lines(string(table)) {
			words := strings.Fields(line)
			tool := tools[words[0]]
			delete(tools, words[0])
			if tool.Effect == "" {
				t.Errorf("%s gives %s no effect", name, words[0])
			}
			for arg := range tool.Args {
				if !slices.Contains(words[1:], arg) {
					t.Errorf("%s: %s has no argument %s", name, words[0], arg)
				}
			}
		}
		for tool := range tools {
			t.Errorf("%s: the server has no tool %s", name, tool)
		}
	}
}

func TestPacksOnlyDescribe(t *testing.T) {
	owners := map[string]string{}
	for _, name := range packs.Names() {
		if _, err := core.ParsePolicy([]byte("version: 1\nuse: " + name)); err != nil {
			t.Error(err)
		}
		for tool, e := range entries(t, name) {
			// Frameworks share some names for searching. Whichever pack is listed first then applies.
			if other := owners[tool]; other != "" && (e.Effect != "read" || entries(t, other)[tool].Effect != "read") {
				t.Errorf("%s is in both %s and %s, so its bare name is ambiguous", tool, other, name)
			}
			owners[tool] = name
			if e.Other["asked_by"] != nil || e.Other["copied_links"] == "allow" {
				t.Errorf("%s: %s needs the user's words, or follows any link", name, tool)
			}
			for arg, body := range e.Args {
				limits, _ := body.(map[string]any)
				if allowed, _ := limits["allow"].([]any); len(allowed) > 0 || limits["max"] != nil {
					t.Errorf("%s: %s grants values of %s", name, tool, arg)
				}
			}
		}
	}
}
