//go:build linux

package limits_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestBoxBudgets(t *testing.T) {
	check(t, []limit{{
		name: "copied links for a message", most: 3, try: openCopiedLinks,
		sizes: []int{3, 4}, slowSizes: []int{300},
		within: []string{"\n3 requests left", "!refused"}, past: []string{"\n3 requests left", "refused"},
	}, {
		name: "restore points", most: 1000, try: runAfterPoints(true),
		sizes: []int{1000, 1001}, slowSizes: []int{5000},
		within: []string{"^1000 points, from 1\n"}, past: []string{"^1000 points", "!from 1\n"},
	}, {
		// The run that made the first point is the last that changed a file, so that point stays too.
		name: "restore points of runs that changed nothing", most: 1001, try: runAfterPoints(false),
		sizes: []int{1002}, slowSizes: []int{5000}, past: []string{"^1001 points, from 1\n"},
	}})
}

// openCopiedLinks commits a file of links, and has a box ask for them all at once.
func openCopiedLinks(r *rig, links int) string {
	r.write("project/links", repeat(links, "https://web.example/page/#", "\n")+"\n")
	const commit = "cd project && git init -q && git add . && git -c user.name=Test -c user.email=test@example.test commit -qm first"
	testenv.Program(r, "git")
	r.want(r.finish(r.prepare("/bin/sh", "-c", commit)), "^exit 0")
	return inBox(`curl -s --parallel $(cat links)`)(r, links)
}

// runAfterPoints runs a box in a workspace whose next point has the given number, and says which points
// argfence undo then lists. The first run changes a file, and the last one does if asked to.
func runAfterPoints(isChanging bool) func(*rig, int) string {
	return func(r *rig, points int) string {
		inBox("echo one >file")(r, 0)
		states, err := filepath.Glob(filepath.Join(r.home, ".local/state/argfence/box/project-*/airlock"))
		r.must(err)
		for number := 2; number < points; number++ {
			point := fmt.Sprintf(`{"Number": %d, "Label": "start of the run", "IsRunStart": true}`, number)
			r.write(strings.TrimPrefix(fmt.Sprintf("%s/points/%d/point", states[0], number), r.home), point)
		}
		inBox(map[bool]string{true: "echo two >file"}[isChanging])(r, 0)
		undo := r.prepare(testenv.Build(r, "argfence"), "undo")
		undo.Dir = filepath.Join(r.home, "project")
		var listed []string
		for line := range strings.Lines(r.finish(undo)) {
			if strings.Contains(line, "start of the run") {
				listed = append(listed, strings.Fields(line)[0])
			}
		}
		return fmt.Sprintf("%d points, from %s\n", len(listed), strings.Join(listed[:min(1, len(listed))], ""))
	}
}
