package mail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Limits on one page's style sheets.
const (
	maxStyleWork = 20_000_000 // steps spent on reading and applying the rules
	selectorWork = 10         // the steps charged for each byte of a selector
)

type declaration struct {
	name, value string
	important   bool
}

type rule struct {
	path         []compound
	weight, rank int // specificity, then order
	declarations []declaration
	possible     bool // it may or may not apply where its path fits
}

// A sheet holds a page's rules.
type sheet struct {
	rules map[string][]rule // by a tag, ".class" or "#id" that the element must have
	count int
	work  int

	root    *html.Node
	placed  int                   // elements so far
	opaque  map[*html.Node]lifted // the lifted boxes that are opaque
	covered map[*html.Node]*cover // what they may hide; nil until all are known
}

func (s *sheet) add(css string) {
	css = strings.NewReplacer("<!--", "", "-->", "").Replace(withoutComments(css))
	skipping := 0       // the depth inside at-rules that do not apply
	var possible []bool // for each open at-rule that may apply, whether it also may not
	for {
		i := strings.IndexAny(css, "{}")
		if i < 0 {
			return
		}
		head, brace := strings.TrimSpace(css[strings.LastIndexByte(css[:i], ';')+1:i]), css[i]
		css = css[i+1:]
		inDoubt := len(possible) > 0 && possible[len(possible)-1]
		switch {
		case brace == '}' && skipping > 0:
			skipping--
		case brace == '}':
			possible = possible[:max(len(possible)-1, 0)]
		case skipping > 0:
			skipping++
		case strings.HasPrefix(head, "@"):
			head = strings.ToLower(head)
			if query, ok := strings.CutPrefix(head, "@media"); ok && appliesOnScreen(query) {
				possible = append(possible, inDoubt)
			} else if mayApply.MatchString(head) && !inDarkMode.MatchString(head) {
				possible = append(possible, true)
			} else {
				skipping++
			}
		default:
			var body string
			body, css, _ = strings.Cut(css, "}")
			s.addRule(head, parseDeclarations(body), inDoubt)
		}
	}
}

// mayApply matches the at-rules that apply in some mail programs on a wide screen. A max-width below
// 1300 px does not match, because templates use those for tablets and phones.
var mayApply = regexp.MustCompile(`^@(supports|layer|container|scope)|^@media.*(not +print|max-[a-z-]*(width|height) *: *(1[3-9]\d\d|[2-9]\d{3}|\d{5}))`)

// inDarkMode matches a media query that holds in dark mode alone.
var inDarkMode = regexp.MustCompile(`^@media( +only)?( +screen +and)? *\(prefers-color-scheme *: *dark\)( +and *\([^()]*\))*$`)

// appliesOnScreen reports whether a media query holds on a wide screen in light mode.
func appliesOnScreen(query string) bool {
	return !slices.ContainsFunc([]string{"max-", "dark", "not "}, func(s string) bool { return strings.Contains(query, s) }) &&
		(!strings.Contains(query, "print") || strings.Contains(query, "screen"))
}

func (s *sheet) addRule(selectors string, declarations []declaration, possible bool) {
	s.work += selectorWork * len(selectors)
	if s.work > maxStyleWork {
		return
	}
	if s.rules == nil {
		s.rules = map[string][]rule{}
	}
	for _, selector := range listedSelector.FindAllString(selectors, -1) {
		path, weight, exact := parseSelector(selector)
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
		s.rules[key] = append(s.rules[key], rule{path, weight, s.count, declarations, possible || !exact})
	}
}

// declarations returns the declarations that certainly apply to n, weakest first, and those that may apply.
func (s *sheet) declarations(n *html.Node) (all, possible []declaration) {
	if s.count > 0 && s.work <= maxStyleWork {
		keys := []string{"", n.Data, "#" + strings.ToLower(attr(n, "id"))}
		for class := range strings.FieldsSeq(strings.ToLower(attr(n, "class"))) {
			keys = append(keys, "."+class)
		}
		var matched []rule
		for _, key := range keys {
			for _, r := range s.rules[key] {
				if s.work > maxStyleWork {
					return nil, nil
				}
				if s.matches(r.path, n) {
					matched = append(matched, r)
					s.work += len(r.declarations)
				}
			}
		}
		slices.SortFunc(matched, func(a, b rule) int { return cmp.Or(a.weight-b.weight, a.rank-b.rank) })
		for _, r := range matched {
			if r.possible {
				possible = append(possible, r.declarations...)
			} else {
				all = append(all, r.declarations...)
			}
		}
	}
	all = append(all, parseDeclarations(withoutComments(attr(n, "style")))...)
	for _, d := range all {
		if d.important {
			all = append(all, d)
		}
	}
	for _, d := range possible {
		if strings.HasPrefix(d.name, "--") {
			all = append(all, declaration{name: d.name, value: "unknown()"})
		}
	}
	return all, possible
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
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		_, css, _ = strings.Cut(rest, "*/")
	}
}
