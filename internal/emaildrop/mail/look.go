package mail

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text that is smaller, fainter or further off the screen than these limits counts as hidden.
const (
	minFontSize = 4    // px
	minBox      = 2    // px
	offScreen   = 500  // px to the left or above; ten times that the other way
	minOpacity  = 0.1  // of 1
	minContrast = 16.0 // of 255, in the channel that differs most

	boxSize = 600 // px, what a box's percentages are taken of
)

// A look is how an element draws its text. Children inherit it and may undo it:
// mail templates set a font size of zero on boxes around ordinary text.
type look struct {
	ink, paper    colour
	pictured      bool // an image lies behind the text
	size, opacity float64
	invisible     bool
	keepLines     bool
	variables     *scope

	inDoubt      bool
	inks, papers []colour   // the colours that it may have instead, under uncertain rules
	under        *cover     // the topmost boxes that may lie over it
	anchor       *html.Node // the nearest positioned element
	lifted       lifted
}

var defaultLook = look{ink: colour{alpha: 1}, paper: colour{255, 255, 255, 1}, size: 16, opacity: 1}

func (l look) legible() bool {
	contrast := max(math.Abs(l.ink.r-l.paper.r), math.Abs(l.ink.g-l.paper.g), math.Abs(l.ink.b-l.paper.b))
	return !l.invisible && l.size >= minFontSize && l.opacity*l.ink.alpha >= minOpacity && (l.pictured || contrast >= minContrast)
}

// of returns the look of n, a child of an element with look l, or false if nothing in n can show.
func (l look) of(n *html.Node, s *sheet) (look, bool) {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Datalist, atom.Dialog, atom.Desc, atom.Rp, atom.Rt, atom.Audio, atom.Video, atom.Canvas:
		return l, false
	case atom.Details: // folded away unless it is open
		l.invisible = l.invisible || !slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "open" })
	case atom.Pre:
		l.keepLines = true
	case atom.A:
		if attr(n, "href") != "" {
			l.ink = colour{0, 0, 238, 1}
		}
	}
	parent := l
	for _, a := range n.Attr {
		switch {
		case a.Key == "hidden":
			return l, false
		case a.Key == "bgcolor":
			l.paint(strings.ToLower(a.Val))
		case a.Key == "background" && a.Val != "":
			l.pictured = true
		case a.Key == "color" && n.DataAtom == atom.Font, a.Key == "text" && n.DataAtom == atom.Body:
			l.apply(declaration{name: "color", value: strings.ToLower(a.Val)}, parent)
		}
	}
	certain, possible := s.declarations(n)
	l.variables = s.resolve(certain, l.variables)
	s.resolve(possible, l.variables)
	for _, d := range certain {
		l.apply(d, parent)
	}
	hidden, unknown := hidesBox(certain)
	if hidden {
		return l, false
	}
	l.inDoubt = l.inDoubt || unknown
	s.work += min(len(possible), mostPossible) * (len(certain) + mostPossible)
	l.suspect(certain, possible, parent)
	l.place(n, certain, s)
	return l, true
}

func (l *look) apply(d declaration, parent look) {
	if d.distorts() {
		l.inDoubt = true
	}
	switch d.name {
	case "color", "-webkit-text-fill-color":
		if c, ok := parseColour(d.value); ok {
			l.ink, l.inks = c, nil
		} else if strings.ContainsAny(d.value, `(\`) {
			l.inDoubt = true
		}
	case "background", "background-color", "background-image":
		l.paint(d.value)
	case "visibility":
		l.invisible = d.value == "hidden" || d.value == "collapse" || parent.invisible && d.value != "visible"
	case "opacity":
		if v, ok := length(d.value, 1, 1); math.IsNaN(v) {
			l.inDoubt = true
		} else if ok {
			l.opacity = parent.opacity * min(v, 1)
		}
	case "font-size", "font":
		for _, word := range valueWords(d.value) {
			if v, ok := length(word, parent.size, parent.size); math.IsNaN(v) {
				l.inDoubt = true
			} else if ok && (len(word) != 3 || word[1:] != "00") { // not a weight
				l.size = v
				break
			} else if strings.HasSuffix(word, "small") || word == "medium" || strings.HasSuffix(word, "large") {
				l.size = defaultLook.size
			}
		}
	case "white-space":
		l.keepLines = strings.HasPrefix(d.value, "pre")
	}
}

// paint lays a background under the text.
func (l *look) paint(value string) {
	if strings.Contains(value, "url(") || strings.Contains(value, "gradient(") {
		l.pictured = true
		return
	}
	for _, word := range valueWords(value) {
		if c, ok := parseColour(word); ok {
			mix := func(over, under float64) float64 { return over*c.alpha + under*(1-c.alpha) }
			l.paper = colour{mix(c.r, l.paper.r), mix(c.g, l.paper.g), mix(c.b, l.paper.b), 1}
			l.pictured = l.pictured && c.alpha < 1
			if c.alpha >= 1 {
				l.papers = nil
			}
			return
		}
		l.inDoubt = l.inDoubt || word == "currentcolor" || strings.Contains(word, "(")
	}
}

// A style is an element's declarations, the weakest first.
type style []declaration

func (s style) get(name string) string {
	for _, d := range slices.Backward(s) {
		if d.name == name {
			return d.value
		}
	}
	return ""
}

// length returns a property's first length.
func (s style) length(name string) (float64, bool) {
	if words := valueWords(s.get(name)); len(words) > 0 {
		return length(words[0], defaultLook.size, boxSize)
	}
	return 0, false
}

// valueWords splits a value at the spaces and slashes outside brackets.
func valueWords(value string) (words []string) {
	depth, start := 0, 0
	for i, c := range value + " " {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case i == len(value), depth == 0 && (isSpace(c) || c == '/'):
			if i > start {
				words = append(words, value[start:i])
			}
			start = i + 1
		}
	}
	return words
}

// hidesBox reports whether a style hides an element and its children. unknown is set if that depends
// on a length which cannot be worked out.
func hidesBox(s style) (hidden, unknown bool) {
	if len(s) == 0 {
		return false, false
	}
	get := s.get
	anyOf := func(test func(float64) bool, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			v, ok := s.length(name)
			unknown = unknown || math.IsNaN(v)
			return ok && test(v)
		})
	}
	overflow := get("overflow") + get("overflow-x") + get("overflow-y")
	clipped := strings.Contains(overflow, "hidden") || strings.Contains(overflow, "clip")
	placed := get("position") != "" && get("position") != "static"
	flat := func(v float64) bool { return v <= minBox }
	before := func(v float64) bool { return v <= -offScreen }
	away := func(v float64) bool { return before(v) || v >= 10*offScreen }
	hidden = get("display") == "none" || get("mso-hide") == "all" || get("content-visibility") == "hidden" ||
		clipped && anyOf(flat, "height", "max-height", "width", "max-width") ||
		placed && anyOf(away, "left", "top", "right", "bottom") ||
		anyOf(away, "text-indent", "margin-left", "margin-top", "margin") ||
		strings.HasPrefix(get("clip"), "rect(0") || strings.HasPrefix(get("clip"), "rect(1px") ||
		get("clip-path") == "inset(50%)" || get("clip-path") == "inset(100%)" ||
		strings.Contains(get("transform"), "scale(0)")
	return hidden, unknown
}
