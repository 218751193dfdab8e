//go:build linux

package terminal

import (
	"bytes"
	"strconv"
	"strings"
)

// This file lists the escape sequences that reach the terminal. A listed one
// draws, sets a mode that we can undo, or asks a question whose reply holds
// only numbers or the terminal's own name. Titles, hyperlinks, notifications,
// images, palettes, key definitions and the clipboard are not listed.

// escape passes a listed sequence of ESC and name.
func (f *filter) escape(out []byte, name string) []byte {
	switch name {
	case "7", "8", "D", "E", "M": // Save, restore and move the cursor.
	case "=", ">":
		f.modes.keypad = name == "="
	case "(B", "(0":
		f.modes.drawing[0] = name == "(0"
	case ")B", ")0":
		f.modes.drawing[1] = name == ")0"
	case "c": // A full reset would also undo the user's own settings.
		return append(out, clearScreen...)
	default:
		return out
	}
	return append(append(out, esc), name...)
}

// csi passes a listed control sequence.
func (f *filter) csi(out, body []byte, final byte) []byte {
	numbers := bytes.TrimLeft(body, "<=>?")
	prefix := body[:len(body)-len(numbers)]
	suffix := numbers[len(bytes.TrimRight(numbers, " $")):]
	numbers = numbers[:len(numbers)-len(suffix)]
	name := string(prefix) + string(suffix) + string(final)
	if !plainNumbers(numbers, name == "m") {
		return out
	}
	switch name {
	case "m": // Colours and styles.
	case "A", "B", "C", "D", "E", "F", "G", "H", "I", "Z", "`", "a", "d", "e", "f": // Move.
	case "@", "J", "K", "L", "M", "P", "S", "X", "b": // Insert, erase, scroll and repeat.
	case "T": // With more numbers, this is mouse tracking, which can hang xterm.
		if bytes.ContainsRune(numbers, ';') {
			return out
		}
	case "s", "u": // Save and restore the cursor.
		if len(numbers) > 0 {
			return out
		}
	case "?h", "?l":
		return f.modes.setPrivate(out, string(numbers), final == 'h')
	default:
		asks := !f.mute && isQuery(name, string(numbers))
		if !asks && !f.modes.set(name, string(numbers)) {
			return out
		}
	}
	return append(append(append(out, esc, '['), body...), final)
}

// plainNumbers reports whether s is a list of numbers of at most five digits.
func plainNumbers(s []byte, colons bool) bool {
	digits := 0
	for _, b := range s {
		switch {
		case b >= '0' && b <= '9' && digits < 5:
			digits++
		case b == ';' || b == ':' && colons:
			digits = 0
		default:
			return false
		}
	}
	return true
}

func isQuery(name, numbers string) bool {
	switch name {
	case "c", ">c", ">q", "?u": // The terminal's kind, version and keyboard flags.
		return numbers == "" || numbers == "0"
	case "n", "?n": // Status, cursor position, and light or dark.
		return numbers == "5" || numbers == "6" || numbers == "996"
	case "t": // Sizes.
		return numbers == "14" || numbers == "16" || numbers == "18"
	case "?$p": // A mode that we would not set must not seem to be there.
		mode, _ := strconv.Atoi(numbers)
		return isListedMode(mode)
	}
	return false
}

// isColourQuery reports whether an OSC string only asks for one colour. The
// box cannot set colours, so it cannot choose the reply.
func isColourQuery(s string) bool {
	colour, asks := strings.CutSuffix(s, ";?")
	index, inPalette := strings.CutPrefix(colour, "4;")
	if inPalette {
		_, err := strconv.ParseUint(index, 10, 8)
		return asks && err == nil && len(index) <= 3
	}
	return asks && (colour == "10" || colour == "11" || colour == "12")
}

// isListedMode reports whether the box may set a DEC private mode.
func isListedMode(mode int) bool {
	switch mode {
	case 1, 5, 6, 7, 12, 25: // Cursor keys, flash, origin, wrapping and the cursor.
	case 47, 1047, 1049: // The alternate screen.
	case 9, 1000, 1002, 1003, 1004, 1006, 1007, 1015, 1016: // Mouse and focus.
	case 2004, 2026, 2027, 2031: // Paste, synchronized output, graphemes and theme reports.
	default:
		return false
	}
	return true
}
