//go:build linux

package terminal

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math/big"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

const (
	// A code is a letter and a digit, in either order, which prose seldom has
	// alone on a line. B and N are commands, and I, L, O, 0 and 1 look alike.
	codeLetters = "ACDEFGHJKMPQRSTUVWXYZ"
	codeDigits  = "23456789"

	maxTries = 3
	maxEntry = 8

	// The question's text stands behind a margin, so it cannot pass for our own lines.
	margin = "| "

	// ownLines and ownWidth bound what we draw around the text.
	ownLines = 7
	ownWidth = 50
)

// A dialogue is the state of one question. It does no I/O.
type dialogue struct {
	question Question
	rows     []string
	perPage  int
	page     int

	listening    bool // The keyboard has been still since the screen changed.
	once, forRun string
	entry        string
	tries        int

	done   bool
	answer Answer
}

func newDialogue(q Question, width, height int) *dialogue {
	d := &dialogue{question: q}
	d.layOut(width, height)
	return d
}

// layOut starts again from the first page, on a screen of this size.
func (d *dialogue) layOut(width, height int) {
	width = cmp.Or(width, 80)
	height = cmp.Or(height, 24)
	d.rows = wrap(d.question.Text, margin, width)
	if d.question.Lasting != "" {
		d.rows = append(d.rows, wrap("An approval for this run covers:", "", width)...)
		d.rows = append(d.rows, wrap(d.question.Lasting, margin, width)...)
	}
	d.perPage = max(1, height-ownLines*((ownWidth+width-1)/width))
	d.page = 0
	d.wait()
}

// wrap breaks text into inert rows that fit the screen. Terminals disagree
// about widths, so it allows two cells for every character beyond ASCII.
func wrap(text, prefix string, width int) []string {
	var rows []string
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		line = inert.Visible(strings.ReplaceAll(line, "\t", "    "))
		start, used := 0, len(prefix)
		for i, r := range line {
			cells := 1
			if r > unicode.MaxASCII {
				cells = 2
			}
			if used+cells > width && i > start {
				rows = append(rows, prefix+line[start:i])
				start, used = i, len(prefix)
			}
			used += cells
		}
		rows = append(rows, prefix+line[start:])
	}
	return rows
}

func (d *dialogue) lastPage() int { return (len(d.rows) - 1) / d.perPage }

// wait withdraws the codes until the keyboard is still.
func (d *dialogue) wait() {
	d.listening = false
	d.once, d.forRun, d.entry = "", "", ""
}

// settled tells the dialogue that the keyboard has been still.
func (d *dialogue) settled() {
	if d.listening {
		return
	}
	d.listening = true
	d.once = newCode()
	for d.question.Lasting != "" && (d.forRun == "" || d.forRun == d.once) {
		d.forRun = newCode()
	}
}

func newCode() string {
	letter, digit := codeLetters[random(len(codeLetters))], codeDigits[random(len(codeDigits))]
	if random(2) == 0 {
		return string([]byte{letter, digit})
	}
	return string([]byte{digit, letter})
}

func random(limit int) int64 {
	n, _ := rand.Int(rand.Reader, big.NewInt(int64(limit))) // The system's reader never fails.
	return n.Int64()
}

func isLetter(k key, letter rune) bool { return k.kind == keyText && unicode.ToUpper(k.text) == letter }

func (d *dialogue) press(k key) {
	switch {
	case k.kind == keyEscape || k.kind == keyInterrupt:
		d.done = true
	case !d.listening:
	case d.entry == "" && isLetter(k, 'N'):
		d.done = true
	case d.entry == "" && isLetter(k, 'B'):
		d.page = max(0, d.page-1)
	case d.page < d.lastPage():
		if k.kind == keyEnter || isLetter(k, ' ') {
			d.turnPage()
		}
	case k.kind == keyEnter && d.entry != "":
		d.submit()
	case k.kind == keyBackspace:
		d.entry = d.entry[:max(0, len(d.entry)-1)]
	case k.kind != keyText || len(d.entry) == maxEntry || d.entry == "" && k.text == ' ':
	case k.text > unicode.MaxASCII:
		d.entry += "?"
	default:
		d.entry += string(unicode.ToUpper(k.text))
	}
}

func (d *dialogue) turnPage() {
	d.page++
	if d.page == d.lastPage() {
		d.wait()
	}
}

func (d *dialogue) submit() {
	switch d.entry {
	case d.once:
		d.answer = Once
	case d.forRun:
		d.answer = ForRun
	}
	d.tries++
	d.done = d.answer != No || d.tries == maxTries
	d.wait()
}

// picture returns the whole screen. The codes are only on the last page.
func (d *dialogue) picture() string {
	title := "argfence asks"
	if d.lastPage() > 0 {
		title += fmt.Sprintf(" (page %d of %d)", d.page+1, d.lastPage()+1)
	}
	lines := []string{"\x1b[1;7m " + title + " \x1b[0m"}
	first := d.page * d.perPage
	lines = append(lines, d.rows[first:min(first+d.perPage, len(d.rows))]...)
	lines = append(lines, "")
	if d.tries > 0 {
		lines = append(lines, "That was not the code. Read the question again.")
	}
	switch {
	case !d.listening:
		lines = append(lines, "")
	case d.page < d.lastPage():
		lines = append(lines, "Press Space for more, b to go back, n to refuse")
	default:
		lines = append(lines, "Type "+d.once+" and Enter to allow it once")
		if d.forRun != "" {
			lines = append(lines, "Type "+d.forRun+" and Enter to allow it for this run")
		}
		lines = append(lines, "Press n to refuse", "> "+d.entry)
	}
	return strings.Join(lines, "\r\n")
}

// repaint returns what turns one picture into the next.
func repaint(shown, next string) string {
	added, grew := strings.CutPrefix(next, shown)
	if grew && shown != "" {
		return added
	}
	return clearScreen + next
}
