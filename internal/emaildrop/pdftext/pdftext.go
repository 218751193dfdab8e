// Package pdftext returns the text that the reader of a PDF would see. The file is untrusted.
//
// A library parses the file. This package follows each page's drawing instructions, to learn where
// each letter lands and whether it shows there.
package pdftext

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ledongthuc/pdf"
)

// A Result is what could be read of a document.
type Result struct {
	Text   string
	Missed []Gap
	Hidden string // the text that does not show, which only the scorecard looks at
}

// A Gap says what was not read, and why. It holds no words of the document.
type Gap string

// The gaps.
const (
	Damaged   Gap = "a PDF or some of its pages, since they cannot be parsed"
	Encrypted Gap = "a PDF, since it is encrypted"
	TooLarge  Gap = "a PDF, since it is over the limit of 20 MiB"
	TooSlow   Gap = "a PDF, since the time for reading it ran out"
	TooMuch   Gap = "a PDF, since reading it takes more than the limit of 256 MiB of memory"
	TooLong   Gap = "the rest of a PDF, past the limit of 50 pages or 500,000 letters"
	Scanned   Gap = "a PDF's pages that are only pictures"
	Unseen    Gap = "text in a PDF that seems to be hidden"
	Unmapped  Gap = "text in a PDF whose font does not say which letters it draws"
	NoReader  Gap = "a PDF, since no process could be started to read it"
)

// A document is a file that is being read.
type document struct {
	Result
	pages, glyphs int
	layersOff     bool             // some of its layers are switched off
	fonts         map[string]*font // by the text of their dictionaries
}

func (d *document) miss(gap Gap) {
	if !slices.Contains(d.Missed, gap) {
		d.Missed = append(d.Missed, gap)
	}
}

// read does the work of [Read] in this process, with no bound on time or memory.
func read(data []byte) Result {
	d := &document{fonts: map[string]*font{}}
	data = tidied(data)
	file, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && bytes.Contains(data, []byte("/Encrypt")) {
		return Result{Missed: []Gap{Encrypted}}
	}
	parsed := err == nil && survives(func() {
		root := file.Trailer().Key("Root")
		layers := root.Key("OCProperties").Key("D")
		d.layersOff = layers.Key("OFF").Len() > 0 || layers.Key("BaseState").Name() == "OFF"
		d.walk([]pdf.Value{root.Key("Pages")})
	})
	if !parsed || d.pages == 0 {
		d.miss(Damaged)
	}
	d.Text = strings.TrimSpace(d.Text)
	return d.Result
}

// tidied returns a copy of a file without what viewers accept and the library does not: bytes before
// its start or after its end, and a later version number.
func tidied(data []byte) []byte {
	const header, end = "%PDF-1.7\n", "%%EOF"
	data = data[max(bytes.Index(data, []byte("%PDF-")), 0):]
	if i := bytes.LastIndex(data, []byte(end)); i >= 0 {
		data = data[:i+len(end)]
	}
	return append([]byte(header), data[min(len(header), len(data)):]...)
}

// survives runs f, and reports whether it ended without a panic, which is how the library reports damage.
func survives(f func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	f()
	return true
}

// walk reads the pages under the last node of a path from the root of the page tree.
func (d *document) walk(path []pdf.Value) {
	node := path[len(path)-1]
	kids := node.Key("Kids")
	switch {
	case d.pages >= maxPages || d.glyphs > maxGlyphs:
		d.miss(TooLong)
	case len(path) > maxNested || node.Kind() != pdf.Dict:
		d.pages++
		d.miss(Damaged)
	case kids.IsNull():
		d.pages++
		if !survives(func() { d.page(path) }) {
			d.miss(Damaged)
		}
	default:
		for i := 0; i < kids.Len() && !slices.Contains(d.Missed, TooLong); i++ {
			d.walk(append(path, kids.Index(i)))
		}
	}
}

// page adds the text of the page at the end of a path.
func (d *document) page(path []pdf.Value) {
	inherited := func(key string) pdf.Value {
		for _, node := range slices.Backward(path) {
			if v := node.Key(key); !v.IsNull() {
				return v
			}
		}
		return pdf.Value{}
	}
	p := &painter{document: d, state: state{ctm: identity, stretch: 1, fill: black, stroke: black, groupAlpha: 1}}
	p.clipTo(inherited("MediaBox"))
	p.clipTo(inherited("CropBox"))
	p.run(path[len(path)-1].Key("Contents"), inherited("Resources"))
	var seen, unseen []glyph
	for _, g := range p.drawn {
		switch {
		case !g.shows(p.paints):
			unseen = append(unseen, g)
			continue
		case g.text == unknown:
			d.miss(Unmapped)
		}
		seen = append(seen, g)
	}
	if hidden := layOut(unseen); hidden != "" {
		d.Hidden += hidden + "\n\n"
		d.miss(Unseen)
	}
	text := layOut(seen)
	if strings.Trim(text, unknown+" |\n") != "" {
		d.Text += text + "\n\n"
	} else if len(p.paints) > 0 {
		d.miss(Scanned)
	}
}
