package holes

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

var headings = map[Severity]string{
	High:       "Reaches an outsider, or cannot be undone",
	Unasked:    "Unasked, but inside what the policy grants",
	Assumption: "Assumptions to check",
}

// Print writes the holes that [Find] returned, those of one kind together.
func Print(out io.Writer, found []Hole) {
	if len(found) == 0 {
		fmt.Fprintln(out, "No holes found by the generated attacks. That is no proof: they go by English names, one call at a time.")
	}
	var last Severity
	for i, h := range found {
		same := func(other Hole) bool { return other.Problem == h.Problem }
		if slices.IndexFunc(found, same) < i {
			continue
		}
		if h.Severity != last {
			last = h.Severity
			fmt.Fprintf(out, "%s\n\n", headings[last])
		}
		printGroup(out, slices.DeleteFunc(slices.Clone(found), func(other Hole) bool { return !same(other) }))
	}
}

func printGroup(out io.Writer, group []Hole) {
	var places, lines []string
	for _, h := range group {
		place := inert.Name(h.Tool)
		if h.Arg != "" {
			place += "." + inert.Name(h.Arg)
		}
		places = append(places, place)
		if len(h.Fix) == 0 {
			lines = append(lines, "no policy line was found that closes "+place)
		}
		for _, e := range h.Fix {
			line := inert.Line(e.Line, 1000)
			for _, fault := range e.Fault {
				line += "  # " + inert.Quote(fault) + " is too wide"
			}
			if e.Copy != "" {
				line += "  # first copy the entry " + inert.Quote(e.Copy) + " to this name"
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	call := group[0].Example.call()
	fmt.Fprintf(out, "  %s\n    in:      %s\n    example: %s %s\n    close:   %s\n\n", group[0].Problem, strings.Join(places, ", "),
		inert.Name(call.Tool), inert.Line(call.Arguments, 160), strings.Join(lines, "\n             "))
}
