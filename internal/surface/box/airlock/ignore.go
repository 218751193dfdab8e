//go:build linux

package airlock

import (
	"path"
	"slices"
	"strings"
)

// rules are the patterns of one ignore file, read as gitignore(5) has it.
type rules struct {
	outer    *rules // The file that this one overrides.
	depth    int    // How many folders down the file lies.
	patterns []pattern
}

type pattern struct {
	segments                           []string
	isNegated, isForFolder, isAnchored bool
}

func parsePatterns(text string) []pattern {
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		trimmed := strings.TrimRight(line, " ")
		backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
		if backslashes%2 == 1 && trimmed != line {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		var p pattern
		line, p.isNegated = strings.CutPrefix(trimmed, "!")
		line, p.isForFolder = strings.CutSuffix(line, "/")
		p.isAnchored = strings.Contains(line, "/")
		for segment := range strings.SplitSeq(translate(strings.TrimPrefix(line, "/")), "/") {
			if len(segment) > 1 && strings.Trim(segment, "*") == "" {
				segment = "**"
			}
			p.segments = append(p.segments, segment)
		}
		patterns = append(patterns, p)
	}
	return patterns
}

var characterClasses = map[string]string{
	"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": " \t", "cntrl": "\x00-\x1f\x7f", "digit": "0-9", "graph": "!-~",
	"lower": "a-z", "print": " -~", "punct": "!-.:-@\\[-`{-~", "space": "\t-\r ", "upper": "A-Z", "xdigit": "0-9a-fA-F",
}

// translate rewrites Git's brackets as path.Match wants them.
func translate(glob string) string {
	var out strings.Builder
	start := -1 // Where the open bracket's members begin.
	for i := 0; i < len(glob); i++ {
		c, rest := glob[i], glob[i+1:]
		switch {
		case c == '\\' && rest != "":
			out.WriteString(glob[i : i+2])
			i++
		case start < 0 && c == '[':
			out.WriteByte(c)
			if strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^") {
				out.WriteByte('^')
				i++
			}
			start = i + 1
		case start >= 0 && c == '[' && strings.HasPrefix(rest, ":") && strings.Contains(rest[1:], ":]"):
			name, _, _ := strings.Cut(rest[1:], ":]")
			out.WriteString(characterClasses[name])
			i += len(name) + len("::]")
		case start >= 0 && (c == ']' && i == start || c == '-' && (i == start || strings.HasPrefix(rest, "]"))):
			out.WriteString(`\` + string(c))
		case start >= 0 && c == '/':
			out.WriteByte(0) // No name holds either.
		default:
			out.WriteByte(c)
			if c == ']' {
				start = -1
			}
		}
	}
	return out.String()
}

// ignores judges a path whose parents are not ignored.
func (r *rules) ignores(segments []string, isDir bool) bool {
	for ; r != nil; r = r.outer {
		for _, p := range slices.Backward(r.patterns) {
			if (isDir || !p.isForFolder) && p.matches(segments[r.depth:]) {
				return !p.isNegated
			}
		}
	}
	return false
}

// matches goes back only to the latest **, so no pattern takes exponential time.
func (p pattern) matches(names []string) bool {
	if !p.isAnchored {
		return matchesName(p.segments[0], names[len(names)-1])
	}
	next, star, resume := 0, -1, 0
	for i := 0; i < len(names); {
		switch {
		case next < len(p.segments) && p.segments[next] == "**":
			if next == len(p.segments)-1 {
				return true
			}
			star, resume = next, i
			next++
		case next < len(p.segments) && matchesName(p.segments[next], names[i]):
			next++
			i++
		case star >= 0:
			resume++
			next, i = star+1, resume
		default:
			return false
		}
	}
	return next == len(p.segments)
}

func matchesName(glob, name string) bool {
	if !strings.ContainsAny(glob, `*?[\`) {
		return glob == name
	}
	isMatch, _ := path.Match(glob, name) // To Git as well, a malformed pattern matches nothing.
	return isMatch
}

// The box may edit .gitignore, but must not uncover anything by it. So three versions
// of each ignore file are kept, and a path is ignored if it is by any of them.
const (
	atStart = iota
	byUser
	atPresent
	ruleVersions
)

type ruleSet [ruleVersions]*rules

func (s ruleSet) with(depth int, own *[ruleVersions]*rules) ruleSet {
	outer := s
	for i, file := range own {
		switch {
		case i > 0 && file == own[i-1] && outer[i] == outer[i-1]:
			s[i] = s[i-1]
		case file != nil:
			s[i] = &rules{outer[i], depth, file.patterns}
		}
	}
	return s
}

func (s ruleSet) ignores(name string, isDir bool) bool {
	segments := strings.Split(name, "/")
	for i, r := range s {
		if (i == 0 || r != s[i-1]) && r.ignores(segments, isDir) {
			return true
		}
	}
	return false
}
