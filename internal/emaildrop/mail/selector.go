package mail

import (
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

const bracketed = `\[[^\]]*\]|\((?:[^()]|\([^()]*\))*\)`

var (
	listedSelector = regexp.MustCompile(`(?:` + bracketed + `|[^,])+`)
	selectorWord   = regexp.MustCompile(`[>+~]|(?:` + bracketed + `|[^\s>+~])+`)
	// unbounded matches the conditions whose cost has no bound: those that search the page.
	unbounded = regexp.MustCompile(`(?i):(has|contains|matches|lang)|#=|:not\([^)]*[\w\]*][\s>+~]+[^\s)]`)
	// idle matches conditions, such as :hover, that do not affect the text of a mail that is only being read.
	idle = regexp.MustCompile(`(?i)^[^(]*:(hover|focus|active|before|after|selection|marker|placeholder|backdrop|file-selector|host|-(moz|ms|webkit)-)`)
	// anyOfThese matches :is() and :where(), which the library knows only as :not(:not()).
	anyOfThese = regexp.MustCompile(`(?i):(?:is|where)(` + bracketed + `)`)
)

// A compound is a selector for one element, such as td.note#top[lang].
type compound struct {
	tag, id    string
	classes    []string
	conditions cascadia.Sel // its attributes and pseudo-classes, if it has any
	cost       int          // of testing those once
	counts     bool         // they count the element's siblings
	combinator byte         // the ">", "+" or "~" before it, or zero
}

// parseSelector parses a selector, and leaves out the conditions that it cannot test. If it left any
// out, exact is false, and the path matches more elements than the selector does.
func parseSelector(selector string) (path []compound, weight int, exact bool) {
	var c compound
	exact = true
	for _, word := range selectorWord.FindAllString(selector, -1) {
		if strings.ContainsAny(word[:1], ">+~") {
			c.combinator = word[0]
			continue
		}
		if i := strings.IndexAny(word, "[:"); i >= 0 {
			text := anyOfThese.ReplaceAllString(word[i:], ":not(:not$1)")
			conditions, err := cascadia.Parse(text)
			switch {
			case err == nil && !unbounded.MatchString(text):
				c.conditions, c.cost, c.counts = conditions, len(word), strings.Contains(text, ":")
				specificity := conditions.Specificity()
				weight += 10000*specificity[0] + 100*specificity[1] + specificity[2]
			case idle.MatchString(text):
				return nil, 0, true
			}
			word, exact = word[:i], exact && c.conditions != nil && text == word[i:]
		}
		word = strings.ToLower(word)
		for word != "" {
			end := len(word)
			if i := strings.IndexAny(word[1:], ".#"); i >= 0 {
				end = i + 1
			}
			switch word[0] {
			case '#':
				c.id = word[1:end]
				weight += 10000
			case '.':
				c.classes = append(c.classes, word[1:end])
				weight += 100
			case '*':
			default:
				c.tag = word[:end]
				weight++
			}
			word = word[end:]
		}
		path = append(path, c)
		c = compound{}
	}
	return path, weight, exact
}

func (s *sheet) fits(c compound, n *html.Node) bool {
	classes := attr(n, "class")
	s.work += 1 + len(n.Attr) + len(c.classes)*len(classes)/8
	if s.work > maxStyleWork || n.Type != html.ElementNode || c.tag != "" && c.tag != n.Data ||
		c.id != "" && !strings.EqualFold(c.id, attr(n, "id")) {
		return false
	}
	lacks := func(want string) bool { return !slices.Contains(strings.Fields(strings.ToLower(classes)), want) }
	return !slices.ContainsFunc(c.classes, lacks) && (c.conditions == nil || s.meets(c, n))
}

// meets tests c's conditions on n, if the page has that much work left.
func (s *sheet) meets(c compound, n *html.Node) bool {
	steps := 1
	for _, a := range n.Attr {
		steps += len(a.Val) / 64
	}
	if c.counts {
		for range n.Parent.ChildNodes() {
			steps++
		}
	}
	s.work += steps * (1 + c.cost/16)
	return s.work <= maxStyleWork && c.conditions.Match(n)
}

func (s *sheet) matches(path []compound, n *html.Node) bool {
	last := len(path) - 1
	if !s.fits(path[last], n) {
		return false
	}
	combinator := path[last].combinator
	next := func(n *html.Node) *html.Node {
		if combinator == '+' || combinator == '~' {
			return n.PrevSibling
		}
		return n.Parent
	}
	for other := next(n); last > 0 && other != nil && s.work <= maxStyleWork; other = next(other) {
		if s.matches(path[:last], other) {
			return true
		}
		if other.Type == html.ElementNode && (combinator == '>' || combinator == '+') {
			break
		}
	}
	return last == 0
}
