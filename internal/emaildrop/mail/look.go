package mail

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text beyond any of these cannot be read.
const (
	minFontSize = 4    // px
	minBox      = 2    // px
	offScreen   = 500  // px to the left or above; ten times that the other way
	minOpacity  = 0.1  // of 1
	minContrast = 16.0 // of 255, in the channel that differs most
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
	declarations := s.declarations(n)
	l.variables = s.resolve(declarations, l.variables)
	for _, d := range declarations {
		l.apply(d, parent)
	}
	return l, len(declarations) == 0 || !hidesBox(declarations)
}

func (l *look) apply(d declaration, parent look) {
	switch d.name {
	case "color", "-webkit-text-fill-color":
		if c, ok := parseColour(d.value); ok {
			l.ink = c
		}
	case "background", "background-color", "background-image":
		l.paint(d.value)
	case "visibility":
		l.invisible = d.value == "hidden" || d.value == "collapse" || parent.invisible && d.value != "visible"
	case "opacity":
		if v, ok := length(d.value, 1); ok {
			l.opacity = parent.opacity * min(v, 1)
		}
	case "font-size", "font":
		for word := range strings.FieldsSeq(d.value) {
			word, _, _ = strings.Cut(word, "/")
			if v, ok := length(word, parent.size); ok && (len(word) != 3 || word[1:] != "00") { // not a weight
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
	for _, word := range append([]string{value}, strings.Fields(value)...) {
		if c, ok := parseColour(word); ok {
			mix := func(over, under float64) float64 { return over*c.alpha + under*(1-c.alpha) }
			l.paper = colour{mix(c.r, l.paper.r), mix(c.g, l.paper.g), mix(c.b, l.paper.b), 1}
			l.pictured = l.pictured && c.alpha < 1
			return
		}
	}
}

// hidesBox reports whether declarations hide an element with all that is in it.
func hidesBox(declarations []declaration) bool {
	get := func(name string) string {
		for _, d := range slices.Backward(declarations) {
			if d.name == name {
				return d.value
			}
		}
		return ""
	}
	anyOf := func(test func(float64) bool, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			v, ok := length(get(name), defaultLook.size)
			return ok && test(v)
		})
	}
	overflow := get("overflow") + get("overflow-x") + get("overflow-y")
	clipped := strings.Contains(overflow, "hidden") || strings.Contains(overflow, "clip")
	placed := get("position") != "" && get("position") != "static"
	flat := func(v float64) bool { return v <= minBox }
	before := func(v float64) bool { return v <= -offScreen }
	away := func(v float64) bool { return before(v) || v >= 10*offScreen }
	return get("display") == "none" || get("mso-hide") == "all" || get("content-visibility") == "hidden" ||
		clipped && anyOf(flat, "height", "max-height", "width", "max-width") ||
		placed && anyOf(away, "left", "top", "right", "bottom") ||
		anyOf(away, "text-indent", "margin-left", "margin-top", "margin") ||
		strings.HasPrefix(get("clip"), "rect(0") || strings.HasPrefix(get("clip"), "rect(1px") ||
		get("clip-path") == "inset(50%)" || get("clip-path") == "inset(100%)" ||
		strings.Contains(get("transform"), "scale(0)")
}

var pixelsPer = map[string]float64{"": 1, "px": 1, "pt": 4.0 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "rem": 16, "vw": 10, "vh": 10}

// length reads a CSS length in pixels. base is what em and % are shares of.
func length(value string, base float64) (float64, bool) {
	number := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	if number == "" {
		return 0, false
	}
	scale, ok := pixelsPer[value[len(number):]]
	switch value[len(number):] {
	case "em":
		scale, ok = base, true
	case "%":
		scale, ok = base/100, true
	}
	v, err := strconv.ParseFloat(number, 64)
	return v * scale, ok && err == nil
}
