package pdftext

import (
	"math"

	"github.com/ledongthuc/pdf"
)

// write follows an instruction if it is about text. fonts caches the fonts of its resources by name.
func (p *painter) write(in instruction, fonts map[string]*font) {
	switch in.op {
	case "BT":
		p.text, p.line = identity, identity
	case "Tm":
		p.text, p.line = in.n, in.n
	case "Td":
		p.newLine(in.n[0], in.n[1])
	case "TD":
		p.leading = -in.n[1]
		p.newLine(in.n[0], in.n[1])
	case "T*":
		p.newLine(0, -p.leading)
	case "Tc":
		p.letterGap = in.n[0]
	case "Tw":
		p.wordGap = in.n[0]
	case "Tz":
		p.stretch = in.n[0] / 100
	case "TL":
		p.leading = in.n[0]
	case "Ts":
		p.raised = in.n[0]
	case "Tr":
		p.mode = int(in.n[0])
	case "Tf":
		name := in.arg(0).Name()
		if fonts[name] == nil {
			fonts[name] = p.loadFont(in.resource("Font"))
		}
		p.font, p.size = fonts[name], in.n[1]
	case "Tj":
		p.show(in.arg(0))
	case "'":
		p.newLine(0, -p.leading)
		p.show(in.arg(0))
	case `"`:
		p.wordGap, p.letterGap = in.n[0], in.n[1]
		p.newLine(0, -p.leading)
		p.show(in.arg(2))
	case "TJ":
		for i := range in.arg(0).Len() {
			p.show(in.arg(0).Index(i))
		}
	}
}

func (p *painter) newLine(x, y float64) {
	p.line = shift(x, y).then(p.line)
	p.text = p.line
}

// advance moves the pen in the direction of writing.
func (p *painter) advance(distance float64) {
	step := shift(distance*p.stretch, 0)
	if p.font.vertical {
		step = shift(0, -distance)
	}
	p.text = step.then(p.text)
}

// show draws a string, or moves the pen back by a number of thousandths of the font's size.
func (p *painter) show(v pdf.Value) {
	if p.font == nil {
		return
	}
	p.advance(-v.Float64() / 1000 * p.size)
	inks := p.textInks()
	for code := range p.font.codes(v.RawString()) {
		p.glyphs++
		if p.glyphs > maxGlyphs {
			p.miss(TooLong)
			return
		}
		m := matrix{p.size * p.stretch, 0, 0, p.size, 0, p.raised}.then(p.text).then(p.ctm)
		width := p.font.width(code)
		g := glyph{text: p.font.letters(code), start: m.at(0, 0), middle: m.at(width/2, 0.35), inks: inks, clip: p.clip, after: len(p.paints)}
		along, across := point{m[0], m[1]}, point{m[2], m[3]}
		if p.font.vertical {
			along, across, g.middle = point{-m[2], -m[3]}, along, m.at(0, -0.5)
		}
		g.along = point{along.x / along.length(), along.y / along.length()}
		g.size = min(math.Abs(g.along.cross(across)), 2*along.length()) // Narrow letters count as small ones.
		p.advance(width*p.size + p.letterGap)
		g.end = shift(0, p.raised).then(p.text).then(p.ctm).at(0, 0)
		if code == " " {
			p.advance(p.wordGap)
		}
		p.drawn = append(p.drawn, g)
	}
}

// textInks returns what letters are drawn with: their fill, their outline, both or neither.
func (p *painter) textInks() []ink {
	if p.offLayer() {
		return nil
	}
	switch p.mode % 4 {
	case 0:
		return []ink{p.fill}
	case 1:
		return []ink{p.stroke}
	case 2:
		return []ink{p.fill, p.stroke}
	}
	return nil
}
