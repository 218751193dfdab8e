//go:build linux

package box

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
)

// A tally counts what left the box and what was refused, by where it was going.
type tally struct {
	mu            sync.Mutex
	left, refused map[string]int
}

// watchGate starts the tally.
func (r *run) watchGate() {
	r.tally.left = map[string]int{}
	r.tally.refused = map[string]int{}
	next := r.Gate.Judged
	r.Gate.Judged = func(ruling gate.Ruling) {
		r.tally.add(ruling)
		if next != nil {
			next(ruling)
		}
	}
}

func (t *tally) add(r gate.Ruling) {
	const mostKinds = 1000
	counts := t.refused
	if r.Released {
		counts = t.left
	}
	if r.Released && (!strings.HasPrefix(r.Call.Tool, "box_") || r.Call.Tool == store.ToolPrivate) {
		return // It is a call inside the box, or a second look at a request that is counted.
	}
	where := whereOf(r.Call.Call)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(counts) >= mostKinds && counts[where] == 0 {
		where = "others"
	}
	counts[where]++
	// A request was counted as leaving before it was stopped.
	if r.Call.Tool == store.ToolPrivate || r.Call.Tool == store.ToolUnsent {
		t.left[where]--
		maps.DeleteFunc(t.left, func(_ string, count int) bool { return count <= 0 })
	}
}

func (t *tally) lines() (lines []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.left) > 0 {
		lines = append(lines, "left the box: "+counted(t.left))
	}
	if len(t.refused) > 0 {
		lines = append(lines, "refused: "+counted(t.refused)+" (argfence log NUMBER says why)")
	}
	return lines
}

// whereOf names a call's host or registry, or else its tool.
func whereOf(call core.Call) string {
	arguments := rawjson.Value(call.Arguments)
	if !strings.HasPrefix(call.Tool, "box_") || !arguments.IsObject() {
		return call.Tool
	}
	return cmp.Or(value.Link(arguments.Get("url").Text()).Host(), arguments.Get("registry").Text(), arguments.Get("host").Text(), strings.TrimPrefix(call.Tool, "box_"))
}

func counted(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return listed(names)
}
