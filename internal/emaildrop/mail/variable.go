package mail

import (
	"regexp"
	"slices"
	"strings"
)

// variable matches a var(), with its name and its fallback.
var variable = regexp.MustCompile(`var\(\s*(--[^\s,()]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)`)

// A scope holds an element's declarations, for the custom properties among them.
type scope struct {
	declarations []declaration
	outer        *scope
}

// resolve replaces each var() in declarations, and returns the scope of the element's children.
func (s *sheet) resolve(declarations []declaration, in *scope) *scope {
	const deepest, longest = 16, 1000
	if slices.ContainsFunc(declarations, func(d declaration) bool { return strings.HasPrefix(d.name, "--") }) {
		in = &scope{slices.Clone(declarations), in}
	}
	for i := range declarations {
		d := &declarations[i]
		for depth := 0; depth < deepest && len(d.value) < longest && s.work <= maxStyleWork && strings.Contains(d.value, "var("); depth++ {
			d.value = strings.TrimSpace(variable.ReplaceAllStringFunc(d.value, func(use string) string {
				parts := variable.FindStringSubmatch(use)
				value := s.lookUp(parts[1], in, parts[2])
				s.work += len(use) + len(value)
				return value[:min(len(value), longest)]
			}))
		}
	}
	return in
}

func (s *sheet) lookUp(name string, in *scope, fallback string) string {
	for ; in != nil; in = in.outer {
		s.work += len(in.declarations)
		for _, d := range slices.Backward(in.declarations) {
			if d.name == name {
				return d.value
			}
		}
	}
	return fallback
}
