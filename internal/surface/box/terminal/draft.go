//go:build linux

package terminal

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// maxDraft bounds a message, in characters. A longer one names nothing.
	maxDraft = 1 << 18

	// Clients fold a paste of several lines, or longer than this, into a
	// placeholder that one backspace removes.
	maxUnfolded = 500
)

// A draft rebuilds the message that the user is writing.
type draft struct {
	text    []rune
	spoilt  bool // A key changed the message in a way that we cannot follow.
	pasteAt int  // Where the latest paste began.
	folded  int  // Where the latest paste that a client may have folded ends.
	afterCR bool
}

// press applies a key, and returns the message if the key submitted one.
// A message that cannot be rebuilt is empty.
func (d *draft) press(k key) (message string, submitted bool) {
	switch k.kind {
	case keyText:
		d.add(k.text)
	case keyNewline:
		d.add('\n')
	case keyPasteStart:
		d.pasteAt = len(d.text)
		d.afterCR = false
	case keyPasted:
		d.paste(k.text)
	case keyPasteEnd:
		pasted := d.text[min(d.pasteAt, len(d.text)):]
		if len(pasted) > maxUnfolded || slices.Contains(pasted, '\n') {
			d.folded = len(d.text)
		}
	case keyBackspace:
		d.cut(max(0, len(d.text)-1))
	case keyEraseWord:
		end := d.back(len(d.text), unicode.IsSpace)
		d.cut(d.back(end, func(r rune) bool { return !unicode.IsSpace(r) }))
	case keyEraseLine:
		d.cut(d.back(len(d.text), func(r rune) bool { return r != '\n' }))
	case keyInterrupt:
		d.reset()
	case keyEscape, keyCommand:
		d.disturb()
	case keyUnknown:
		d.spoilt = true
	case keyEnter:
		return d.enter()
	}
	return "", false
}

// disturb spoils a message that is under way.
func (d *draft) disturb() { d.spoilt = d.spoilt || len(d.text) > 0 }

func (d *draft) add(r rune) {
	if len(d.text) == maxDraft {
		d.spoilt = true
		return
	}
	d.text = append(d.text, r)
}

func (d *draft) paste(r rune) {
	switch {
	case r == '\n' && d.afterCR:
	case r == '\r' || r == '\n':
		d.add('\n')
	case isControl(r) && r != '\t':
		d.spoilt = true
	default:
		d.add(r)
	}
	d.afterCR = r == '\r'
}

// back returns where the run of matching characters before end begins.
func (d *draft) back(end int, matches func(rune) bool) int {
	for end > 0 && matches(d.text[end-1]) {
		end--
	}
	return end
}

func (d *draft) cut(length int) {
	d.spoilt = d.spoilt || length < d.folded
	clear(d.text[length:])
	d.text = d.text[:length]
}

func (d *draft) reset() {
	clear(d.text)
	*d = draft{}
}

func (d *draft) enter() (message string, submitted bool) {
	last := len(d.text) - 1
	if last >= 0 && d.text[last] == '\\' {
		d.text[last] = '\n'
		return "", false
	}
	defer d.reset()
	if d.spoilt {
		return "", true
	}
	message = string(d.text)
	return message, strings.TrimSpace(message) != ""
}
