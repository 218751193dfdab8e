package mail

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Limits on one page's style sheets.
const (
	maxStyleWork = 20_000_000 // steps spent on reading and applying the rules
	selectorWork = 10         // of them, for each byte of a selector
)

type declaration struct {
	name, value string
	important   bool
}

type rule struct {
	path         []compound
	weight, rank int // specificity, then order
	declarations []declaration
}

// A sheet holds a page's rules.
type sheet struct {
	rules map[string][]rule // by a tag, ".class" or "#id" that the element must have
	count int
	work  int
}

func (s *sheet) add(css string) {
	css = strings.NewReplacer("<!--", "", "-->", "").Replace(withoutComments(css))
	skipping := 0 // the depth inside at-rules that do not apply
	for {
		i := strings.IndexAny(css, "{}")
		if i < 0 {
			return
		}
		head, brace := strings.TrimSpace(css[strings.LastIndexByte(css[:i], ';')+1:i]), css[i]
		css = css[i+1:]
		switch {
		case brace == '}':
			skipping = max(skipping-1, 0)
		case skipping > 0:
			skipping++
		case strings.HasPrefix(head, "@"):
			if query, ok := strings.CutPrefix(strings.ToLower(head), "@media"); !ok || !appliesOnScreen(query) {
				skipping++
			}
		default:
			var body string
			body, css, _ = strings.Cut(css, "}")
			s.addRule(head, parseDeclarations(body))
		}
	}
}

// appliesOnScreen reports whether a media query holds on a wide screen in light mode.
func appliesOnScreen(query string) bool {
	return !slices.ContainsFunc([]string{"max-", "dark", "not "}, func(s string) bool { return strings.Contains(query, s) }) &&
		(!strings.Contains(query, "print") || strings.Contains(query, "screen"))
}

func (s *sheet) addRule(selectors string, declarations []declaration) {
	if s.work += selectorWork * len(selectors); s.work > maxStyleWork {
		return
	}
	if s.rules == nil {
		s.rules = map[string][]rule{}
	}
	for _, selector := range listedSelector.FindAllString(selectors, -1) {
		path, weight := parseSelector(selector)
		if len(path) == 0 {
			continue
		}
		last := path[len(path)-1]
		key := last.tag
		if last.id != "" {
			key = "#" + last.id
		} else if len(last.classes) > 0 {
			key = "." + last.classes[0]
		}
		s.count++
		s.rules[key] = append(s.rules[key], rule{path, weight, s.count, declarations})
	}
}

// declarations returns those that apply to n, the weakest first.
func (s *sheet) declarations(n *html.Node) []declaration {
	var all []declaration
	if s.count > 0 && s.work <= maxStyleWork {
		keys := []string{"", n.Data, "#" + strings.ToLower(attr(n, "id"))}
		for class := range strings.FieldsSeq(strings.ToLower(attr(n, "class"))) {
			keys = append(keys, "."+class)
		}
		var matched []rule
		for _, key := range keys {
			for _, r := range s.rules[key] {
				if s.work > maxStyleWork {
					return nil
				}
				if s.matches(r.path, n) {
					matched = append(matched, r)
					s.work += len(r.declarations)
				}
			}
		}
		slices.SortFunc(matched, func(a, b rule) int { return cmp.Or(a.weight-b.weight, a.rank-b.rank) })
		for _, r := range matched {
			all = append(all, r.declarations...)
		}
	}
	all = append(all, parseDeclarations(withoutComments(attr(n, "style")))...)
	for _, d := range all {
		if d.important {
			all = append(all, d)
		}
	}
	return all
}

func parseDeclarations(css string) []declaration {
	var all []declaration
	for item := range strings.SplitSeq(strings.ToLower(css), ";") {
		if name, value, ok := strings.Cut(item, ":"); ok {
			value, priority, _ := strings.Cut(value, "!")
			all = append(all, declaration{strings.TrimSpace(name), strings.TrimSpace(value), strings.Contains(priority, "important")})
		}
	}
	return all
}

func withoutComments(css string) string {
	var out strings.Builder
	for {
		before, rest, ok := strings.Cut(css, "/*")
		if !ok && out.Len() == 0 {
			return css
		}
		if out.WriteString(before); !ok {
			return out.String()
		}
		_, css, _ = strings.Cut(rest, "*/")
	}
}
