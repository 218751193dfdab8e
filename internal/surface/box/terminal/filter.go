//go:build linux

package terminal

import "unicode/utf8"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	// maxSequence bounds an escape sequence. No listed one is longer.
	maxSequence = 256
)

// A place is where a parser stands in the grammar of ECMA-48.
type place int

const (
	inText place = iota
	inEscape
	inCSI
	inOSC
	inString // DCS, SOS, PM or APC
)

// A filter reduces the box's output to text and listed escape sequences.
//
// It emits only whole characters and whole sequences. So the terminal is never
// left inside a sequence, and cannot read the output otherwise than we did.
type filter struct {
	modes   modes
	mute    bool // Nobody reads the keyboard for the box, so replies would reach the user's shell.
	place   place
	pending []byte // The unfinished character, or the sequence without its introducer.
}

// append adds to out what may reach the terminal of the next piece of output.
func (f *filter) append(out, piece []byte) []byte {
	for _, b := range piece {
		switch {
		case f.place == inText && len(f.pending) == 0 && b >= ' ' && b < del:
			out = append(out, b)
		case f.place == inText:
			out = f.text(out, b)
		default:
			out = f.sequence(out, b)
		}
	}
	return out
}

func (f *filter) enter(p place) {
	f.place = p
	f.pending = f.pending[:0]
}

func (f *filter) text(out []byte, b byte) []byte {
	if len(f.pending) > 0 && utf8.RuneStart(b) {
		out = utf8.AppendRune(out, utf8.RuneError)
		f.enter(inText)
	}
	if b == esc {
		f.enter(inEscape)
		return out
	}
	f.pending = append(f.pending, b)
	if !utf8.FullRune(f.pending) {
		return out
	}
	r, _ := utf8.DecodeRune(f.pending)
	f.enter(inText)
	if r == shiftOut || r == shiftIn {
		f.modes.shifted = r == shiftOut
	} else if isControl(r) && (r < bel || r > '\r') {
		return out
	}
	return utf8.AppendRune(out, r)
}

func (f *filter) sequence(out []byte, b byte) []byte {
	// ESC ends a string whether or not a backslash follows, as in terminals.
	if f.place == inOSC && (b == bel || b == esc) && !f.mute && isColourQuery(string(f.pending)) {
		out = append(append(out, esc, ']'), f.pending...)
		out = append(out, b)
		if b == esc {
			out = append(out, '\\')
		}
	}
	switch {
	case b == esc:
		f.enter(inEscape)
	case b == can || b == sub || b == bel && f.place == inOSC:
		f.enter(inText)
	case f.place == inOSC || f.place == inString:
		f.keep(b)
	case b < ' ' || b >= del:
		f.enter(inText)
		return f.text(out, b)
	case f.place == inEscape && len(f.pending) == 0 && introduced(b) != inText:
		f.enter(introduced(b))
	case b < '0' || f.place == inCSI && b < '@':
		f.keep(b)
	default:
		return f.finish(out, b)
	}
	return out
}

func (f *filter) keep(b byte) {
	if len(f.pending) <= maxSequence {
		f.pending = append(f.pending, b)
	}
}

func (f *filter) finish(out []byte, final byte) []byte {
	body, place := f.pending, f.place
	f.enter(inText)
	switch {
	case len(body) > maxSequence:
		return out
	case place == inCSI:
		return f.csi(out, body, final)
	}
	return f.escape(out, string(body)+string(final))
}

// introduced returns the kind of sequence that ESC and b begin, or inText.
func introduced(b byte) place {
	switch b {
	case '[':
		return inCSI
	case ']':
		return inOSC
	case 'P', 'X', '^', '_':
		return inString
	}
	return inText
}

func isControl(r rune) bool { return r < ' ' || r >= del && r <= 0x9f }
