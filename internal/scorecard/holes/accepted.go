package holes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Accepted holds the holes that someone has decided to live with.
type Accepted []Hole

// ParseAccepted reads holes as "scorecard --json" prints them, one a line. A line that starts with # is a comment.
func ParseAccepted(text string) (Accepted, error) {
	var accepted Accepted
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		var h Hole
		if err := json.Unmarshal([]byte(line), &h); err != nil {
			return nil, fmt.Errorf("line %d is not a line of scorecard --json: %w", i+1, err)
		}
		if h.Kind == "" || h.Tool == "" || h.Severity == "" {
			return nil, fmt.Errorf(`line %d needs "kind", "severity" and "tool", as scorecard --json prints them`, i+1)
		}
		accepted = append(accepted, h)
	}
	return accepted, nil
}

// Sift returns the holes that are not accepted, and the accepted ones that are no longer found.
func (a Accepted) Sift(found []Hole) (fresh, closed []Hole) {
	fresh = slices.DeleteFunc(slices.Clone(found), func(h Hole) bool { return slices.ContainsFunc(a, h.isCoveredBy) })
	closed = slices.DeleteFunc(slices.Clone(a), func(old Hole) bool { return slices.ContainsFunc(found, old.isSamePlace) })
	return fresh, closed
}

func (h Hole) isSamePlace(other Hole) bool {
	return h.Kind == other.Kind && h.Severity == other.Severity && h.Tool == other.Tool && h.Arg == other.Arg
}

// isCoveredBy reports whether h is the accepted hole. One that a further wildcard opens is new.
func (h Hole) isCoveredBy(accepted Hole) bool {
	known := accepted.faults()
	return h.isSamePlace(accepted) && !slices.ContainsFunc(h.faults(), func(fault string) bool { return !slices.Contains(known, fault) })
}

func (h Hole) faults() (all []string) {
	for _, edit := range h.Fix {
		all = append(all, edit.Fault...)
	}
	return all
}
