package mail

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// minCover is how wide, in px, the boxes over an element must be in all to put
// its text in doubt. Badges, logos and stripes are narrower.
const minCover = 200

// A layer is an element's place in the drawing order. A higher z-index is on top; between equals, the
// later element is.
type layer struct{ z, order int }

func (a layer) below(b layer) bool { return cmp.Or(cmp.Compare(a.z, b.z), a.order-b.order) < 0 }

// A cover is the layer and the width of one or more boxes.
type cover struct {
	layer
	width float64
}

// A lifted box has left its place in the text, and may lie over another element.
type lifted struct {
	box, over *html.Node
	cover
}

// covers returns the elements that opaque boxes may hide, each with its topmost box's layer.
func covers(opaque map[*html.Node]lifted) map[*html.Node]*cover {
	sums, wide := map[*html.Node]cover{}, map[*html.Node]*cover{}
	for _, box := range opaque {
		sum := sums[box.over]
		sum.width += box.width
		if sum.below(box.layer) {
			sum.layer = box.layer
		}
		sums[box.over] = sum
		if sum.width >= minCover {
			wide[box.over] = &sum
		}
	}
	return wide
}

// place tracks boxes that may lie over others. A page is laid out twice: the first pass notes the
// opaque boxes, and the second notes what they may cover.
func (l *look) place(n *html.Node, style style, s *sheet) {
	s.placed++
	own := layer{order: s.placed}
	position := style.get("position")
	positioned := position != "" && position != "static"
	if positioned {
		z, err := strconv.Atoi(style.get("z-index"))
		own.z = z
		l.inDoubt = l.inDoubt || strings.HasPrefix(style.get("z-index"), "-")
		l.rise(own, err == nil)
	}
	if over, width := l.liftedOver(n, style, s); over != nil {
		l.lifted = lifted{n, over, cover{own, width}}
	}
	if positioned {
		l.anchor = n
	}
	if l.lifted.over != nil && s.covered == nil {
		l.lifted.width = max(l.lifted.width, s.width(n, style, l.size))
		if isOpaque(n, style) && l.lifted.width > s.opaque[l.lifted.box].width {
			s.opaque[l.lifted.box] = l.lifted
		}
	}
	if c := s.covered[n]; c != nil && (l.under == nil || l.under.below(c.layer)) {
		l.under = c
	}
}

// rise marks a positioned element as uncovered if it is drawn above the boxes over it. If it has a
// z-index and is still below them, its children stay covered too.
func (l *look) rise(own layer, indexed bool) {
	switch {
	case l.under == nil:
	case !own.below(l.under.layer):
		l.under = nil
	case indexed:
		l.under = &cover{layer: layer{z: math.MaxInt}}
	}
}

// liftedOver returns the element that n may lie over, if any, and n's minimum width.
func (l *look) liftedOver(n *html.Node, style style, s *sheet) (over *html.Node, width float64) {
	position := style.get("position")
	out := position == "absolute" || position == "fixed"
	anchored := style.get("top")+style.get("bottom")+style.get("inset") != ""
	switch down, _ := style.length("margin-top"); {
	case position == "fixed", out && anchored && l.anchor == nil:
		return s.root, 0
	case out && anchored:
		return l.anchor, 0
	case out:
		return n.Parent, 0
	case down < 0 && -down >= defaultLook.size/2+s.roomBelow(elementBefore(n)):
		return elementBefore(n), boxSize
	}
	return nil, 0
}

func elementBefore(n *html.Node) *html.Node {
	n = n.PrevSibling
	for n != nil && n.Type != html.ElementNode {
		n = n.PrevSibling
	}
	return n
}

// roomBelow returns the padding between the last text of n and its lower edge.
func (s *sheet) roomBelow(n *html.Node) (room float64) {
	for n != nil && n.Type == html.ElementNode {
		certain, _ := s.declarations(n)
		if padding := style(certain).padding("bottom"); padding < boxSize {
			room += padding
		}
		n = n.LastChild
		for n != nil && n.Type == html.TextNode && isBlank(n.Data) {
			n = n.PrevSibling
		}
	}
	return room
}

// padding returns a side's padding, or infinity if it cannot be worked out.
func (s style) padding(side string) float64 {
	v, ok := s.length("padding-" + side)
	if words := valueWords(s.get("padding")); !ok && len(words) > 0 {
		at := slices.Index([]string{"top", "right", "bottom", "left"}, side)
		for at >= len(words) {
			at = max(at-2, 0) // a side that is left out is like its opposite
		}
		v, _ = length(words[at], defaultLook.size, boxSize)
	}
	if math.IsNaN(v) {
		return math.Inf(1)
	}
	return max(v, 0)
}

// extent returns an element's width or height, if it states one.
func extent(n *html.Node, style style, side string) (float64, bool) {
	if style.get(side) != "" {
		return style.length(side)
	}
	return length(attr(n, side), 0, boxSize)
}

// width estimates how wide a box outside the flow of text is. If that cannot be worked out, it assumes
// the width of the page.
func (s *sheet) width(n *html.Node, style style, fontSize float64) float64 {
	width, stated := extent(n, style, "width")
	stretched := style.get("inset") != "" || style.get("left") != "" && style.get("right") != ""
	if !(width >= 0) || style.get("min-width") != "" || !stated && (stretched || n.DataAtom == atom.Img || style.get("width") != "") {
		return boxSize
	}
	for inner := range n.Descendants() {
		s.work++
		if stated || width >= minCover || s.work > maxStyleWork {
			break
		}
		if inner.Type == html.TextNode {
			width += float64(utf8.RuneCountInString(strings.TrimSpace(inner.Data))) * fontSize / 2
		}
	}
	return width + style.padding("left") + style.padding("right")
}

// isOpaque reports whether an element is a picture or has a background, and is taller than a rule.
func isOpaque(n *html.Node, style style) bool {
	if height, ok := extent(n, style, "height"); ok && style.get("min-height") == "" && height+style.padding("top")+style.padding("bottom") <= minFontSize {
		return false
	}
	if width, ok := extent(n, style, "width"); ok && width <= minBox && n.DataAtom == atom.Img { // a tracking pixel
		return false
	}
	background := style.get("background") + style.get("background-color") + style.get("background-image") + attr(n, "bgcolor")
	return n.DataAtom == atom.Img || !slices.Contains([]string{"", "none", "transparent"}, background)
}
