package pdftext

import (
	"math"
	"slices"
)

// Below these, a reader would not notice text.
const (
	minSize     = 3.0 // points
	minAlpha    = 0.1
	minContrast = 16.0 / 255 // in the channel that differs most
)

// An ink is what something is drawn with.
type ink struct {
	rgb     [3]float64
	alpha   float64
	unknown bool // it is a picture, a pattern or a spot colour
}

var black = ink{alpha: 1}

// set takes a colour that is given as grey, as RGB or as CMYK.
func (k *ink) set(parts []float64) {
	for i := range k.rgb {
		switch len(parts) {
		case 1, 3:
			k.rgb[i] = parts[i%len(parts)]
		case 4:
			k.rgb[i] = 1 - parts[i] - parts[3]
		}
		k.rgb[i] = min(max(k.rgb[i], 0), 1)
	}
}

// over returns the colour that the ink leaves on paper.
func (k ink) over(paper ink) ink {
	for i := range paper.rgb {
		paper.rgb[i] += (k.rgb[i] - paper.rgb[i]) * k.alpha
	}
	paper.unknown = k.unknown || paper.unknown && k.alpha < 1
	return paper
}

func (k ink) standsOut(paper ink) bool {
	mixed, contrast := k.over(paper), 0.0
	for i := range paper.rgb {
		contrast = max(contrast, math.Abs(mixed.rgb[i]-paper.rgb[i]))
	}
	return k.alpha >= minAlpha && (k.unknown || paper.unknown || contrast >= minContrast)
}

// A paint is a filled area or a picture.
type paint struct {
	area   *shape
	ink    ink
	covers bool // nothing shows through it
}

// A glyph is a letter on the page.
type glyph struct {
	text               string
	start, end, middle point
	along              point // the direction of writing, of length one
	size               float64
	inks               []ink // none if it is not drawn at all
	clip               *shape
	after              int // how many paints came before it
}

// shows reports whether a reader would see the glyph among the paints of its page.
func (g glyph) shows(paints []paint) bool {
	if g.size < minSize || math.IsNaN(g.size) || !g.clip.holds(g.middle) {
		return false
	}
	paper := ink{rgb: [3]float64{1, 1, 1}}
	for i, p := range paints {
		switch {
		case !p.area.holds(g.middle):
		case i < g.after:
			paper = p.ink.over(paper)
		case p.covers:
			return false
		}
	}
	return slices.ContainsFunc(g.inks, func(k ink) bool { return k.standsOut(paper) })
}
