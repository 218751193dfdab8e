//go:build linux

package terminal

import "unicode/utf8"

// Input has more places than output.
const (
	inSS3       = inString + 1 + iota // After ESC O, which begins a function key.
	inMouse                           // In the three raw bytes of an X10 mouse report.
	afterEscape                       // After an ESC that was taken for the Escape key.
	afterLateP                        // After that and a P, which may begin a word or a reply.
)

// A decoder splits the terminal's input into keys, pastes and reports.
type decoder struct {
	place   place
	pasting bool
	pending []byte // The unfinished character or sequence.
	keys    []key
}

// feed returns the keys that b completes. They are valid until the next call.
func (d *decoder) feed(b byte) []key {
	d.keys = d.keys[:0]
	d.step(b)
	return d.keys
}

// pause tells the decoder that input has stopped for a moment, so a last ESC was a key.
func (d *decoder) pause() []key {
	if d.place != inEscape || d.pasting {
		return nil
	}
	d.place = afterEscape
	return []key{{kind: keyEscape}}
}

// abandon tells the decoder that input has stopped for long. An open sequence
// was then a key such as Alt-], and must not swallow what the user types next.
func (d *decoder) abandon() []key {
	wasOpen := d.pasting || len(d.pending) > 0 && d.place != afterEscape
	*d = decoder{}
	if !wasOpen {
		return nil
	}
	return []key{{kind: keyUnknown}}
}

func (d *decoder) emit(k key) {
	if d.pasting && k.kind != keyPasted && k.kind != keyPasteEnd {
		k = key{kind: keyUnknown}
	}
	if k.kind == keyReply && len(d.pending) <= maxSequence {
		k.raw = string(d.pending)
	}
	d.pasting = k.kind == keyPasteStart || d.pasting && k.kind != keyPasteEnd
	d.keys = append(d.keys, k)
	d.place = inText
	d.pending = d.pending[:0]
}

func (d *decoder) step(b byte) {
	switch d.place {
	case afterEscape:
		// A slow link can split a reply after its ESC.
		d.place = inEscape
		if b == 'P' {
			d.place = afterLateP
			return
		}
		if b != '[' && b != ']' {
			d.place = inText
			d.pending = d.pending[:0]
		}
	case afterLateP:
		d.place = inString
		d.pending = append(d.pending, 'P')
		if b != '>' && b != '!' && b != '0' && b != '1' {
			d.emit(key{kind: keyText, text: 'P'})
		}
	case inText:
		if len(d.pending) > 0 && utf8.RuneStart(b) {
			d.emit(key{kind: keyUnknown})
		}
	}
	previous := byte(0)
	if len(d.pending) > 0 {
		previous = d.pending[len(d.pending)-1]
	}
	d.pending = append(d.pending[:min(len(d.pending), maxSequence)], b)
	switch d.place {
	case inText:
		d.text(b)
	case inEscape:
		d.escape(b)
	case inCSI, inSS3:
		d.control(b)
	case inMouse:
		if len(d.pending) == len("\x1b[Mbxy") {
			d.emit(key{kind: keyIgnored})
		}
	default:
		d.controlString(previous, b)
	}
}

func (d *decoder) text(b byte) {
	if b == esc {
		d.place = inEscape
		return
	}
	if !utf8.FullRune(d.pending) {
		return
	}
	r, _ := utf8.DecodeRune(d.pending)
	switch {
	case r >= 0x80 && r <= 0x9f || len(d.pending) == 1 && b >= 0x80:
		d.emit(key{kind: keyUnknown})
	case d.pasting:
		d.emit(key{kind: keyPasted, text: r})
	default:
		d.emit(plainKey(r))
	}
}

func (d *decoder) escape(b byte) {
	switch {
	case b == esc:
		d.emit(key{kind: keyEscape})
		d.step(esc)
	case b == '[' || !d.pasting && introduced(b) != inText:
		d.place = introduced(b)
	case b == 'O':
		d.place = inSS3
	case b == '\r':
		d.emit(key{kind: keyNewline})
	default:
		d.emit(key{kind: keyUnknown})
	}
}

func (d *decoder) control(b byte) {
	switch {
	case b < ' ' || b >= del:
		d.emit(key{kind: keyUnknown})
		d.step(b)
	case b < '@':
	case d.place == inSS3 && b == 'M':
		d.emit(key{kind: keyEnter}) // The keypad's.
	case d.place == inSS3 || len(d.pending) > maxSequence:
		d.emit(key{kind: keyUnknown})
	case string(d.pending) == "\x1b[M" && !d.pasting:
		d.place = inMouse
	default:
		d.emit(controlKey(string(d.pending[2:len(d.pending)-1]), b))
	}
}

func (d *decoder) controlString(previous, b byte) {
	switch {
	case b == bel && d.place == inOSC || previous == esc && b == '\\':
		d.emit(key{kind: keyReply})
	case b == '\r' || b == ctrlC:
		// No honest reply holds these. They end the message, which names nothing.
		d.keys = append(d.keys, key{kind: keyUnknown}, plainKey(rune(b)), key{kind: keyUnknown})
	}
}
