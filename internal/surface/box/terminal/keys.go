//go:build linux

package terminal

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ctrlC = 0x03

// A key is one thing that the terminal sent.
type key struct {
	kind keyKind
	text rune   // For keyText and keyPasted.
	raw  string // For keyReply.
}

type keyKind int

const (
	keyUnknown keyKind = iota // It may have changed the message in a way that we cannot follow.
	keyIgnored                // A release, a modifier, the mouse or the focus.
	keyReply
	keyText
	keyPasteStart
	keyPasted
	keyPasteEnd
	keyEnter
	keyNewline
	keyBackspace
	keyEraseWord
	keyEraseLine
	keyInterrupt
	keySuspend
	keyEscape
	keyCommand // It edits nothing while the message is empty.
)

// plainKey reads a character that arrived outside any sequence.
func plainKey(r rune) key {
	switch r {
	case '\r':
		return key{kind: keyEnter}
	case '\n':
		return key{kind: keyNewline}
	case '\b', del:
		return key{kind: keyBackspace}
	case 'W' - '@':
		return key{kind: keyEraseWord}
	case 'U' - '@':
		return key{kind: keyEraseLine}
	case ctrlC:
		return key{kind: keyInterrupt}
	case 'Z' - '@':
		return key{kind: keySuspend}
	case esc:
		return key{kind: keyEscape}
	case 'D' - '@', 'L' - '@', 'O' - '@', 'T' - '@':
		return key{kind: keyCommand}
	}
	// Kitty gives function keys the codes of the private-use area.
	if isControl(r) || !utf8.ValidRune(r) || unicode.Is(unicode.Co, r) {
		return key{kind: keyUnknown}
	}
	return key{kind: keyText, text: r}
}

// controlKey reads a control sequence.
func controlKey(body string, final byte) key {
	fields := strings.Split(body, ";")
	switch {
	case strings.ContainsAny(body, "?>=$") || strings.IndexByte("Rnt", final) >= 0:
		return key{kind: keyReply}
	case final == 'M' || final == 'm' || body == "" && (final == 'I' || final == 'O'):
		return key{kind: keyIgnored}
	case number(fields, 1, 1) == released:
		return key{kind: keyIgnored}
	case final == 'Z':
		return key{kind: keyCommand}
	case final == 'u':
		return kittyKey(fields)
	case final == '~' && body == "200":
		return key{kind: keyPasteStart}
	case final == '~' && body == "201":
		return key{kind: keyPasteEnd}
	case final == '~' && fields[0] == "27": // modifyOtherKeys, whose code is already shifted.
		code := number(fields, 2, 0)
		return modifiedKey(code, code, modifiers(fields))
	}
	return key{kind: keyUnknown}
}

// The numbers of kitty's keyboard protocol.
const (
	shift    = 1
	alt      = 2
	ctrl     = 4
	capsLock = 64
	numLock  = 128

	released = 3

	capsLockKey, numLockKey     = 57358, 57360
	firstModifier, lastModifier = 57441, 57454
	keypadEnter                 = 57414
)

// kittyKey reads "code:shifted ; modifiers:event ; text".
func kittyKey(fields []string) key {
	code, held := number(fields, 0, 0), modifiers(fields)
	switch {
	case code >= capsLockKey && code <= numLockKey || code >= firstModifier && code <= lastModifier:
		return key{kind: keyIgnored}
	case code == keypadEnter:
		code = '\r'
	}
	if number(fields, 2, 1) != 0 {
		return key{kind: keyUnknown} // One key made several characters.
	}
	text := number(fields, 2, 0)
	switch {
	case text != 0:
	case unicode.IsLetter(code) && (held&shift != 0) != (held&capsLock != 0):
		text = unicode.ToUpper(code)
	case held&shift == 0 || code == ' ' || unicode.IsLetter(code):
		text = code
	default:
		text = number(fields, 0, 1) // Only the terminal knows the keyboard's layout.
	}
	return modifiedKey(code, text, held)
}

// modifiedKey reads a key that would type text if no more than Shift were held.
func modifiedKey(code, text, held rune) key {
	held &^= capsLock | numLock
	switch {
	case code == '\r' && held != 0 && held&^(shift|alt) == 0:
		return key{kind: keyNewline}
	case code == '\t' && held == shift:
		return key{kind: keyCommand}
	case held == ctrl && code >= 'a' && code <= 'z':
		return plainKey(code - 'a' + 1)
	case held&^shift != 0:
		return key{kind: keyUnknown}
	case code != 0 && isControl(code):
		return plainKey(code)
	case isControl(text):
		return key{kind: keyUnknown}
	}
	return plainKey(text)
}

func modifiers(fields []string) rune { return max(0, number(fields, 1, 0)-1) }

// number returns a field's part between colons, or 0 if it has none.
func number(fields []string, field, part int) rune {
	if field >= len(fields) {
		return 0
	}
	parts := strings.Split(fields[field], ":")
	if part >= len(parts) {
		return 0
	}
	n, _ := strconv.ParseInt(parts[part], 10, 32)
	return rune(n)
}
