package pdftext

import (
	"slices"

	"github.com/ledongthuc/pdf"
)

// state is what a page can save and restore: the graphics state of ISO 32000, section 8.4.
type state struct {
	ctm             matrix
	clip            *shape
	fill, stroke    ink
	groupAlpha      float64 // of the drawings that this one is inside
	masked, blended bool    // what lies beneath may show through
	hidden          bool    // the drawing is on a layer that may be off

	font                                               *font
	size, letterGap, wordGap, stretch, leading, raised float64
	mode                                               int
}

// A painter follows the instructions of one page.
type painter struct {
	*document
	state
	saved      []state
	depth      int
	layers     []bool // for each open marked section, whether it is on a layer that may be off
	text, line matrix
	path       [][]point
	clipRule   string // the operator that asked to clip to the path

	paints []paint
	drawn  []glyph
}

// An instruction is an operator with its operands.
type instruction struct {
	op        string
	args      []pdf.Value
	n         [6]float64 // the first operands, as numbers
	resources pdf.Value
}

// resource returns the resource of a kind that the instruction names.
func (in instruction) resource(kind string) pdf.Value {
	return in.resources.Key(kind).Key(in.arg(0).Name())
}

func (in instruction) arg(i int) pdf.Value {
	if i < len(in.args) {
		return in.args[i]
	}
	return pdf.Value{}
}

// operands empties the stack.
func operands(stack *pdf.Stack) []pdf.Value {
	args := make([]pdf.Value, stack.Len())
	for i := range slices.Backward(args) {
		args[i] = stack.Pop()
	}
	return args
}

func numbers(array pdf.Value) (n [6]float64) {
	for i := range n {
		n[i] = array.Index(i).Float64()
	}
	return n
}

// run follows a stream of instructions, or an array of streams.
func (p *painter) run(contents, resources pdf.Value) {
	streams := []pdf.Value{contents}
	for i := range contents.Len() {
		streams = append(streams, contents.Index(i))
	}
	fonts := map[string]*font{}
	for _, stream := range streams {
		if stream.Kind() != pdf.Stream {
			continue
		}
		pdf.Interpret(stream, func(stack *pdf.Stack, op string) {
			in := instruction{op: op, args: operands(stack), resources: resources}
			for i := range in.n {
				in.n[i] = in.arg(i).Float64()
			}
			p.setState(in)
			p.draw(in)
			p.write(in, fonts)
		})
	}
}

// setState follows an instruction if it changes how things are drawn.
func (p *painter) setState(in instruction) {
	switch in.op {
	case "q":
		p.saved = append(p.saved, p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.ctm = matrix(in.n).then(p.ctm)
	case "g", "rg", "k", "cs", "sc", "scn":
		setColour(&p.fill, in)
	case "G", "RG", "K", "CS", "SC", "SCN":
		setColour(&p.stroke, in)
	case "gs":
		p.setTransparency(in.resource("ExtGState"))
	case "BMC", "BDC":
		p.layers = append(p.layers, p.layersOff && in.arg(0).Name() == "OC")
	case "EMC":
		p.layers = p.layers[:max(len(p.layers)-1, 0)]
	}
}

func setColour(k *ink, in instruction) {
	switch in.op {
	case "cs", "CS":
		space := in.resource("ColorSpace")
		name := space.Name() + space.Index(0).Name()
		if space.IsNull() {
			name = in.arg(0).Name()
		}
		k.rgb = black.rgb
		k.unknown = !slices.Contains([]string{"DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased"}, name)
		return
	case "g", "rg", "k", "G", "RG", "K":
		k.unknown = false
	}
	k.set(in.n[:min(len(in.args), len(in.n))])
}

func (p *painter) setTransparency(settings pdf.Value) {
	for key, k := range map[string]*ink{"ca": &p.fill, "CA": &p.stroke} {
		if alpha := settings.Key(key); !alpha.IsNull() {
			k.alpha = min(max(alpha.Float64(), 0), 1) * p.groupAlpha
		}
	}
	if mask := settings.Key("SMask"); !mask.IsNull() {
		p.masked = mask.Kind() == pdf.Dict
	}
	if mode := settings.Key("BM").Name(); mode != "" {
		p.blended = mode != "Normal" && mode != "Compatible"
	}
}

// draw follows an instruction if it builds a path or paints something other than text.
func (p *painter) draw(in instruction) {
	switch in.op {
	case "m":
		p.path = append(p.path, []point{p.ctm.at(in.n[0], in.n[1])})
	case "l", "c", "v", "y":
		last := len(p.path) - 1
		for i := 0; last >= 0 && i+1 < min(len(in.args), len(in.n)); i += 2 {
			p.path[last] = append(p.path[last], p.ctm.at(in.n[i], in.n[i+1]))
		}
	case "re":
		p.path = append(p.path, p.ctm.rectangle(in.n[0], in.n[1], in.n[2], in.n[3]))
	case "W", "W*":
		p.clipRule = in.op
	case "f", "F", "B", "b", "f*", "B*", "b*":
		p.paint(newShape(p.clip, len(in.op) == 2, p.path...), p.fill, true)
		p.endPath()
	case "n", "S", "s":
		p.endPath()
	case "sh":
		p.paint(p.clip, ink{alpha: p.fill.alpha, unknown: true}, true)
	case "BI":
		p.picture(true)
	case "Do":
		p.object(in.resource("XObject"), in.resources)
	}
}

func (p *painter) endPath() {
	if p.clipRule != "" {
		p.clip = newShape(p.clip, p.clipRule == "W*", p.path...)
	}
	p.path, p.clipRule = nil, ""
}

// clipTo clips to a rectangle that is given by two corners, if there is one.
func (p *painter) clipTo(box pdf.Value) {
	if box.Len() == 4 {
		n := numbers(box)
		p.clip = newShape(p.clip, false, p.ctm.rectangle(n[0], n[1], n[2]-n[0], n[3]-n[1]))
	}
}

func (p *painter) offLayer() bool { return p.hidden || slices.Contains(p.layers, true) }

func (p *painter) paint(area *shape, k ink, solid bool) {
	if !p.offLayer() {
		p.paints = append(p.paints, paint{area, k, solid && k.alpha > 1-minAlpha && !p.masked && !p.blended})
	}
}

func (p *painter) picture(solid bool) {
	p.paint(newShape(p.clip, false, p.ctm.rectangle(0, 0, 1, 1)), ink{alpha: p.fill.alpha, unknown: true}, solid)
}

// object draws a picture, or a drawing that has instructions of its own.
func (p *painter) object(object, resources pdf.Value) {
	if object.Key("Subtype").Name() == "Image" {
		p.picture(object.Key("SMask").IsNull() && object.Key("Mask").IsNull() && !object.Key("ImageMask").Bool())
		return
	}
	if p.depth == maxNested {
		panic("drawings nest too deeply") // The page is given up, as when the library finds damage.
	}
	outer, saved, layers := p.state, p.saved, p.layers
	p.hidden = p.offLayer() || p.layersOff && !object.Key("OC").IsNull()
	p.saved, p.layers = nil, nil
	if m := object.Key("Matrix"); !m.IsNull() {
		p.ctm = matrix(numbers(m)).then(p.ctm)
	}
	p.clipTo(object.Key("BBox"))
	if !object.Key("Group").IsNull() {
		p.groupAlpha = p.fill.alpha
	}
	if own := object.Key("Resources"); !own.IsNull() {
		resources = own
	}
	p.depth++
	p.run(object, resources)
	p.depth--
	p.state, p.saved, p.layers = outer, saved, layers
}
