//go:build linux

package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	shiftOut = 0x0e
	shiftIn  = 0x0f

	clearScreen    = "\x1b[H\x1b[2J"
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"

	// plainPen selects ASCII, in the default colours, overwriting what is there.
	plainPen = "\x0f\x1b(B\x1b)B\x1b[0m\x1b[4l"

	maxKittyDepth = 8
)

// modes records what the box has changed on the terminal, so that it can be
// undone at the end, and set aside during a question.
type modes struct {
	private   map[int]bool // The DEC private modes that the box set or reset.
	alternate bool
	kitty     [2]kitty // The main and the alternate screen each have their own.
	otherKeys bool     // xterm's modifyOtherKeys.
	keypad    bool
	shape     bool // The cursor's.
	insert    bool
	region    string  // The numbers of the scroll region.
	drawing   [2]bool // Whether G0 and G1 hold the line-drawing set.
	shifted   bool
}

// kitty is the box's use of the stack of flags in kitty's keyboard protocol.
type kitty struct {
	depth   int
	changed bool // The box changed the entry beneath its own.
}

func (k kitty) undo() string {
	s := ""
	if k.depth > 0 {
		s = fmt.Sprintf("\x1b[<%du", k.depth)
	}
	if k.changed {
		s += "\x1b[=0u"
	}
	return s
}

func (m *modes) keyboard() *kitty {
	if m.alternate {
		return &m.kitty[1]
	}
	return &m.kitty[0]
}

// set records a control sequence that sets a mode, and reports whether it is listed.
func (m *modes) set(name, numbers string) bool {
	keyboard := m.keyboard()
	switch {
	case name == "r":
		m.region = numbers
	case name == " q":
		m.shape = true
	case (name == "h" || name == "l") && numbers == "4":
		m.insert = name == "h"
	case name == ">m" && (numbers == "4" || strings.HasPrefix(numbers, "4;")):
		m.otherKeys = true
	case name == ">u" && keyboard.depth < maxKittyDepth:
		keyboard.depth++
	case name == "=u":
		keyboard.changed = keyboard.changed || keyboard.depth == 0
	case name == "<u":
		count, _ := strconv.Atoi(numbers)
		keyboard.depth = max(0, keyboard.depth-max(1, count))
	default:
		return false
	}
	return true
}

// setPrivate records and passes the listed ones among some DEC private modes.
func (m *modes) setPrivate(out []byte, numbers string, on bool) []byte {
	for number := range strings.SplitSeq(numbers, ";") {
		mode, _ := strconv.Atoi(number)
		switch {
		case !isListedMode(mode):
			continue
		case mode == 47 || mode == 1047 || mode == 1049:
			m.alternate = on
		case m.private == nil:
			m.private = map[int]bool{mode: on}
		default:
			m.private[mode] = on
		}
		out = append(out, privateMode(mode, on)...)
	}
	return out
}

func privateMode(mode int, on bool) string {
	if on {
		return "\x1b[?" + strconv.Itoa(mode) + "h"
	}
	return "\x1b[?" + strconv.Itoa(mode) + "l"
}

// switchPrivate turns each mode that the box changed to the box's value, or to the usual one.
func (m *modes) switchPrivate(toBox bool) string {
	s := ""
	for _, mode := range slices.Sorted(maps.Keys(m.private)) {
		usual := mode == 7 || mode == 25
		if m.private[mode] != usual {
			s += privateMode(mode, usual != toBox)
		}
	}
	return s
}

// undo returns what puts the terminal back as a shell expects it.
func (m *modes) undo() string {
	s := ""
	if !m.alternate && m.kitty[1] != (kitty{}) {
		s += enterAlternate
	}
	if m.alternate || m.kitty[1] != (kitty{}) {
		s += m.kitty[1].undo() + leaveAlternate
	}
	s += m.kitty[0].undo()
	if m.region != "" {
		s += "\x1b7\x1b[r\x1b8" // Setting the region moves the cursor.
	}
	s += m.switchPrivate(false)
	if m.otherKeys {
		s += "\x1b[>4m"
	}
	if m.keypad {
		s += "\x1b>"
	}
	if m.shape {
		s += "\x1b[0 q"
	}
	return s + plainPen
}

// suspend returns what gives a question a clean alternate screen. It resets
// all that affects drawing, whether or not we saw it change, because restoring
// a saved cursor also restores the pen.
func (m *modes) suspend() string {
	s := enterAlternate
	if m.alternate {
		s = "\x1b7"
	}
	if m.kitty[1] != (kitty{}) {
		s += "\x1b[>0u"
	}
	return s + m.switchPrivate(false) + "\x1b[?2026l\x1b[?6l\x1b[?7h\x1b[r" + plainPen
}

// resume undoes suspend.
func (m *modes) resume() string {
	s := clearScreen + m.switchPrivate(true)
	if m.kitty[1] != (kitty{}) {
		s += "\x1b[<u"
	}
	if m.region != "" {
		s += "\x1b[" + m.region + "r"
	}
	if m.alternate {
		s += "\x1b8"
	} else {
		s += leaveAlternate
	}
	if m.insert {
		s += "\x1b[4h"
	}
	if m.drawing[0] {
		s += "\x1b(0"
	}
	if m.drawing[1] {
		s += "\x1b)0"
	}
	if m.shifted {
		s += "\x0e"
	}
	return s
}
