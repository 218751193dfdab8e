package operator

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

const policyHeading = `# Remembered approvals, to merge into a policy. Every line is wider than its
# approval, which holds for one caller only. It can be narrower too: a target
# outside an allow list must be named, and no line makes a tool count as asked for.
version: 1
`

// An allowance is what the approvals of one argument add up to.
type allowance struct {
	role  core.Role
	lines []string
}

// Policy returns remembered approvals as a policy, with comments on where it differs from them.
func Policy(remembered []store.Remembered) string {
	tools := map[string]map[string]*allowance{}
	var text strings.Builder
	text.WriteString(policyHeading)
	for _, r := range remembered {
		if len(r.Values) == 0 {
			fmt.Fprintf(&text, "# Left out of approval %d: %s has no value to allow; asked_by sets the words that ask for it.\n", r.ID, quote(r.Tool))
		}
		for _, v := range r.Values {
			if why := obstacle(r.Tool, v); why != "" {
				fmt.Fprintf(&text, "# Left out of approval %d: %s in %s of %s, since %s.\n", r.ID, quote(v.Value), quote(v.Arg), quote(r.Tool), why)
				continue
			}
			if tools[r.Tool] == nil {
				tools[r.Tool] = map[string]*allowance{}
			}
			if tools[r.Tool][v.Arg] == nil {
				tools[r.Tool][v.Arg] = &allowance{role: v.Role}
			}
			a := tools[r.Tool][v.Arg]
			a.lines = append(a.lines, fmt.Sprintf("%s # %s", quote(v.Value), provenance(r)))
		}
	}
	if len(tools) > 0 {
		text.WriteString("tools:\n")
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		text.WriteString(toolLines(tool, tools[tool]))
	}
	return text.String()
}

func toolLines(tool string, args map[string]*allowance) string {
	text := fmt.Sprintf("  %s:\n    args:\n", quote(tool))
	for _, arg := range slices.Sorted(maps.Keys(args)) {
		const item = "\n          - "
		text += fmt.Sprintf("      %s:\n        role: %s\n        allow:%s\n", quote(arg), inert.Name(string(args[arg].role)), item+strings.Join(args[arg].lines, item))
	}
	return text
}

// obstacle says why no policy line can stand for a value, if none can.
func obstacle(tool string, v core.ApprovedValue) string {
	switch {
	case strings.Contains(tool+v.Arg+v.Value, "*"):
		return "a policy would read * as a wildcard"
	case v.Link:
		return "it is a link inside content; destinations would allow it, but for other tools too"
	}
	alone := toolLines(tool, map[string]*allowance{v.Arg: {v.Role, []string{quote(v.Value)}}})
	if _, err := core.ParsePolicy([]byte(policyHeading + "tools:\n" + alone)); err != nil {
		return "a policy cannot spell it"
	}
	return ""
}

func provenance(r store.Remembered) string {
	note := fmt.Sprintf("approval %d", r.ID)
	if r.Conversation != "" {
		note += "; wider: it was for one conversation"
	}
	if len(r.Values) > 1 {
		note += "; wider: it held only together with its other values"
	}
	return note
}

// quote returns a YAML string in which nothing is invisible or a look-alike.
func quote(text string) string {
	if inert.Line(text, len(text)) != text {
		return strconv.QuoteToASCII(text)
	}
	return strconv.Quote(text)
}
