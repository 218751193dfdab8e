package mail

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Only a browser could tell whether some styles hide their text. Such text is in
// doubt: it is left out, and that is reported.
const droppedInDoubt = "text that its styles may hide from a reader; look at the mail yourself"

// An element with more than these is in doubt outright.
const (
	mostPossible = 32 // declarations that may apply
	mostInDoubt  = 8  // colours that it may have
)

// distortion matches the effects that can make text unreadable, by property.
var distortion = map[string]*regexp.Regexp{
	"transform":  regexp.MustCompile(`matrix|scale|translate|rotate[xy3]|skew`),
	"filter":     regexp.MustCompile(`opacity\(|blur\(|url\(`),
	"clip-path":  regexp.MustCompile(`\(`),
	"display":    regexp.MustCompile(`[(\\]`),
	"visibility": regexp.MustCompile(`[(\\]`),
}

// suspect takes in the declarations of rules that may or may not apply, on top
// of the certain ones. They count only where they hide.
func (l *look) suspect(certain, possible []declaration, parent look) {
	var boxes []declaration
	for _, d := range possible {
		other := *l
		other.apply(d, parent)
		if other.ink != l.ink {
			l.inks = append(slices.Clip(l.inks), other.ink)
		}
		if other.paper != l.paper {
			l.papers = append(slices.Clip(l.papers), other.paper)
		}
		l.inDoubt = other.inDoubt || other.invisible && !l.invisible || other.size < min(l.size, minFontSize) ||
			other.opacity < minOpacity || len(l.inks)+len(l.papers) > mostInDoubt || len(boxes) == mostPossible
		if l.inDoubt {
			return
		}
		l.size, l.opacity, boxes = min(l.size, other.size), min(l.opacity, other.opacity), append(boxes, d)
		if hidden, unknown := hidesBox(slices.Concat(certain, boxes)); hidden || unknown {
			l.inDoubt = true
			return
		}
	}
}

// sure reports whether text that looks legible is so, whichever rules apply.
func (l look) sure() bool {
	if l.inDoubt || l.covers > 0 {
		return false
	}
	if len(l.inks)+len(l.papers) == 0 {
		return true
	}
	inks, papers := append(slices.Clip(l.inks), l.ink), append(slices.Clip(l.papers), l.paper)
	for _, l.ink = range inks {
		for _, l.paper = range papers {
			if !l.legible() {
				return false
			}
		}
	}
	return true
}

// A lifted box has left its place in the text, and may lie over another element.
type lifted struct{ box, over *html.Node }

// place follows boxes that may lie over others. The first time that a page is laid
// out, it notes those that are opaque; the second time, what they may cover.
func (l *look) place(n *html.Node, style style, s *sheet) {
	position := style.get("position")
	out := position == "absolute" || position == "fixed"
	anchored := style.get("top")+style.get("bottom")+style.get("inset") != ""
	up, _ := style.length("margin-top")
	switch {
	case position != "" && strings.HasPrefix(style.get("z-index"), "-"):
		l.inDoubt = true
	case position == "fixed", out && anchored && l.anchor == nil:
		l.lifted = lifted{n, s.root}
	case out && anchored:
		l.lifted = lifted{n, l.anchor}
	case out:
		l.lifted = lifted{n, n.Parent}
	case up <= -defaultLook.size/2:
		l.lifted = lifted{n, elementBefore(n)}
	}
	if position != "" && position != "static" {
		l.anchor = n
	}
	if l.lifted.over != nil && isOpaque(n, style) {
		s.opaque[l.lifted.box] = l.lifted.over
	}
	if l.covers += s.covered[n]; out && s.covered[s.opaque[n]] > 0 {
		l.covers-- // it does not cover itself
	}
}

func elementBefore(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// isOpaque reports whether an element is a picture or has a background, and is larger than a tracking pixel.
func isOpaque(n *html.Node, style style) bool {
	for _, side := range []string{"width", "height"} {
		size, ok := style.length(side)
		if !ok {
			size, ok = length(attr(n, side), 0, boxSize)
		}
		if ok && size <= minBox && n.DataAtom == atom.Img {
			return false
		}
	}
	background := style.get("background") + style.get("background-color") + style.get("background-image") + attr(n, "bgcolor")
	return n.DataAtom == atom.Img || !slices.Contains([]string{"", "none", "transparent"}, background)
}
