package pdftext

import (
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// unknown stands for a glyph whose letter the font does not give.
const unknown = "\ufffd"

const lastCode = 0xffff

var utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

// A font says which letters the codes in a string stand for, and how wide they are.
type font struct {
	composite, vertical bool
	charset             encoding.Encoding // of a composite font whose codes are those of a character set
	simple              pdf.TextEncoding
	mapped              map[int]string
	widths              map[int]float64 // as parts of the font's size
	usualWidth          float64
}

func (d *document) loadFont(v pdf.Value) *font {
	key := v.String()
	if d.fonts[key] != nil {
		return d.fonts[key]
	}
	f := &font{composite: v.Key("Subtype").Name() == "Type0", mapped: map[int]string{}, widths: map[int]float64{}, usualWidth: 0.5}
	if f.composite {
		f.readComposite(v.Key("Encoding").Name(), v.Key("DescendantFonts").Index(0))
	} else {
		f.readSimple(v)
	}
	if table := v.Key("ToUnicode"); table.Kind() == pdf.Stream {
		survives(func() { f.readLetters(table, v) }) // What precedes damage is kept.
	}
	d.fonts[key] = f
	return f
}

func (f *font) readSimple(v pdf.Value) {
	survives(func() { f.simple = (&pdf.Font{V: v}).Encoder() })
	unit := cmp.Or(v.Key("FontMatrix").Index(0).Float64(), 0.001)
	first, widths := int(v.Key("FirstChar").Int64()), v.Key("Widths")
	for i := range widths.Len() {
		f.widths[first+i] = widths.Index(i).Float64() * unit
	}
}

func (f *font) readComposite(encodingName string, glyphs pdf.Value) {
	f.vertical = strings.HasSuffix(encodingName, "-V")
	switch {
	case strings.Contains(encodingName, "UCS2"), strings.Contains(encodingName, "UTF16"):
		f.charset = utf16
	case strings.Contains(encodingName, "RKSJ"):
		f.charset = japanese.ShiftJIS
	}
	f.usualWidth = cmp.Or(glyphs.Key("DW").Float64()/1000, 1)
	// The list holds runs of two forms: a first code and an array, or a first code, a last one and a width.
	list := glyphs.Key("W")
	for i := 0; i+1 < list.Len(); i += 2 {
		first, next := max(int(list.Index(i).Int64()), 0), list.Index(i+1)
		for j := range next.Len() {
			f.widths[first+j] = next.Index(j).Float64() / 1000
		}
		if next.Kind() != pdf.Array {
			width := list.Index(i+2).Float64() / 1000
			for code := first; code <= min(int(next.Int64()), lastCode); code++ {
				f.widths[code] = width
			}
			i++
		}
	}
}

// readLetters reads a font's own table of letters, which is a small PostScript program. That program
// expects to be given dictionaries, and any will do.
func (f *font) readLetters(table, dictionary pdf.Value) {
	pdf.Interpret(table, func(stack *pdf.Stack, op string) {
		args := operands(stack)
		switch op {
		case "findresource", "dup":
			stack.Push(dictionary)
		case "endbfchar":
			for ; len(args) >= 2; args = args[2:] {
				f.mapped[number(args[0].RawString())] = args[1].TextFromUTF16()
			}
		case "endbfrange":
			for ; len(args) >= 3; args = args[3:] {
				f.mapRange(number(args[0].RawString()), number(args[1].RawString()), args[2])
			}
		}
	})
}

// mapRange maps codes to the letters in an array, or to those that count up from a first one.
func (f *font) mapRange(first, last int, to pdf.Value) {
	letters := []rune(to.TextFromUTF16())
	for code := first; code <= min(last, lastCode); code++ {
		if len(letters) == 0 {
			f.mapped[code] = to.Index(code - first).TextFromUTF16()
			continue
		}
		f.mapped[code] = string(letters)
		letters[len(letters)-1]++
	}
}

func number(code string) (n int) {
	for _, b := range []byte(code[:min(len(code), 3)]) {
		n = n<<8 | int(b)
	}
	return n
}

// codes splits a string into the codes of its glyphs.
func (f *font) codes(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s != "" {
			size := 1
			narrow := f.charset == japanese.ShiftJIS && (s[0] <= 0x80 || s[0] >= 0xa0 && s[0] < 0xe0)
			if f.composite && !narrow {
				size = min(2, len(s))
			}
			if !yield(s[:size]) {
				return
			}
			s = s[size:]
		}
	}
}

func (f *font) width(code string) float64 {
	width, listed := f.widths[number(code)]
	switch {
	case f.vertical:
		return 1
	case f.charset != nil && number(code) < 0x100: // Its widths are not listed by code, but these are the narrow letters.
		return 0.5
	case f.charset != nil || !listed:
		return f.usualWidth
	}
	return width
}

// letters returns what a code stands for.
func (f *font) letters(code string) string {
	const most = 12 // bytes; a ligature has a few letters, and more would be words that nobody sees
	text := f.mapped[number(code)]
	switch {
	case text != "":
	case f.charset != nil:
		text, _ = f.charset.NewDecoder().String(code) // decoders replace what they cannot read
	case f.simple != nil:
		text = f.simple.Decode(code)
		if !utf8.ValidString(text) || text == string(rune(code[0])) {
			text = string(charmap.Windows1252.DecodeByte(code[0]))
		}
	}
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "" || first == 0 || len(text) > most:
		return unknown
	case first >= 0x2e80 && first <= 0x2fdf, first >= 0xfb00 && first <= 0xfb06:
		// Fonts draw 月 and 日 with the glyphs of radicals that look the same, and "fi" with one glyph.
		return norm.NFKC.String(text)
	}
	return text
}
