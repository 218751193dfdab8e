package mail

import (
	"regexp"
	"slices"
	"strings"
)

// Only a browser could tell whether some styles hide their text. Such text is in
// doubt: it is left out, and that is reported.
const droppedInDoubt = "text that its styles may hide from a reader; look at the mail yourself"

// An element that exceeds either limit is treated as in doubt, without further checks.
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

// harmless matches the effects that leave text readable: a nudge, centring, a slight enlargement, and none at all.
var harmless = regexp.MustCompile(`translate(3d|[xyz])?\(` + nudge + `(, *` + nudge + `)*\)|scale[xy]?\(1(\.\d+)?\)|matrix\(1, ?0, ?0, ?1, ?0, ?0\)|blur\(0(px)?\)`)

const nudge = `-?(\d\d?(\.\d+)?(px)?|[1-5]?\d%)`

// distorts reports whether a declaration may make text unreadable in a way that is not worked out.
func (d declaration) distorts() bool {
	signs := distortion[d.name]
	return signs != nil && signs.MatchString(harmless.ReplaceAllString(d.value, "")) || strings.Contains(d.name, `\`)
}

// suspect applies the declarations that may or may not apply, on top of the certain ones. To be safe,
// it lets them hide text but never reveal it.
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
		l.size = min(l.size, other.size)
		l.opacity = min(l.opacity, other.opacity)
		boxes = append(boxes, d)
		if hidden, unknown := hidesBox(slices.Concat(certain, boxes)); hidden || unknown {
			l.inDoubt = true
			return
		}
	}
}

// sure reports whether text that looks legible stays legible whichever of the uncertain rules apply.
func (l look) sure() bool {
	if l.inDoubt || l.under != nil {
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
