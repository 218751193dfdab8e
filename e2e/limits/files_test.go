//go:build linux

package limits_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFiles(t *testing.T) {
	read := []string{"^exit 0"}
	refused := func(why string) []string { return []string{"^exit 2", "input", why} }
	var (
		policy        = []string{"check", "--policy", "input", "question.json"}
		conversations = []string{"check", "input"}
		toolsFile     = []string{"check", "--tools", "input", "question.json"}
		configuration = []string{"mcp", "--config", "input"}
	)
	const (
		toolList = `{"tools":` + tools + `}`
		servers  = `{"mcpServers":{"office":{"command":"/bin/true"}}}`
	)
	check(t, []limit{{
		name: "bytes of a policy", most: 8 * mib, try: ofSize(policy, "version: 1\n"),
		sizes: []int{8*mib + 1, 800 * mib}, slowSizes: []int{8 * mib}, within: read, past: refused("8 MiB"),
	}, {
		name: "bytes of a policy's test", most: 8 * mib, try: ofSize([]string{"test", "input"}, "version: 1\n"),
		sizes: []int{8*mib + 1, 800 * mib}, past: refused("8 MiB"),
	}, {
		name: "values of a policy with its aliases", most: 1_000_000,
		try:   func(r *rig, n int) string { return r.readFile(policy, aliases(n/1000, repeat(1000, "k#", ","))) },
		sizes: []int{10_000}, slowSizes: []int{1_000_000, 1_050_000, 100_000_000}, within: read, past: refused("aliases expanded"),
	}, {
		name: "bytes of a policy with its aliases", most: 63 * mib,
		try:   func(r *rig, n int) string { return r.readFile(policy, aliases(n/mib, strings.Repeat("k", mib))) },
		sizes: []int{2 * mib}, slowSizes: []int{63 * mib, 64 * mib, 6400 * mib}, within: read, past: refused("aliases expanded"),
	}, {
		name: "bytes of conversations", most: 512 * mib, try: ofSize(conversations, question),
		sizes: []int{kib, 512*mib + 1, 51_200 * mib}, within: read, past: refused("512 MiB"),
	}, {
		name: "bytes of a --tools file", most: 512 * mib, try: ofSize(toolsFile, toolList),
		sizes: []int{kib, 512*mib + 1, 51_200 * mib}, within: read, past: refused("512 MiB"),
	}, {
		name: "bytes of a client's configuration", most: 128 * mib, try: ofSize(configuration, servers),
		sizes: []int{kib}, slowSizes: []int{128*mib + 1, 12_800 * mib}, within: read, past: refused("128 MiB"),
	}, {
		name: "levels of conversations", most: 256, try: ofLevels(conversations, question),
		sizes: []int{256, 257, 2_000_000}, within: read, past: refused("256"),
	}, {
		name: "levels of a --tools file", most: 256, try: ofLevels(toolsFile, toolList),
		sizes: []int{256, 257, 2_000_000}, within: read, past: refused("256"),
	}, {
		name: "levels of a client's configuration", most: 256, try: ofLevels(configuration, servers),
		sizes: []int{256, 257, 2_000_000}, within: read, past: refused("256"),
	}})
}

// readFile runs argfence with a text in the file "input".
func (r *rig) readFile(args []string, text string) string {
	r.write("input", text)
	r.write("question.json", question)
	return r.run("argfence", args...)
}

// ofSize pads a text with spaces. Past 8 MiB the file is a hole, which takes no time to write.
func ofSize(args []string, text string) func(*rig, int) string {
	return func(r *rig, n int) string {
		r.write("input", text+strings.Repeat(" ", min(n, 8*mib)-len(text)))
		r.must(os.Truncate(filepath.Join(r.home, "input"), int64(n)))
		r.write("question.json", question)
		return r.run("argfence", args...)
	}
}

func ofLevels(args []string, object string) func(*rig, int) string {
	return func(r *rig, n int) string { return r.readFile(args, withLevels(object, n)) }
}

// aliases returns a policy in which n tools share one list of words.
func aliases(n int, words string) string {
	return fmt.Sprintf("version: 1\ntools:\n  first: &all {effect: irreversible, asked_by: [%s]}\n%s", words, repeat(n-1, "  t#: *all\n", ""))
}
