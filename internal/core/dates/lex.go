package dates

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a number, a symbol or a line break.
type token struct {
	lexeme
	from, to int
	digits   int  // of a number in figures; 0 if it is spelled out
	spaced   bool // white space comes before it
	capital  bool
}

// maxNumber caps a number's value, so that no arithmetic on it overflows.
const maxNumber = 99_999_999

// fold returns the character at text[at:] in lower case and normal width, and
// its size, which is 0 at the end of the text. It reads JSON's escapes, because
// tool results often arrive encoded.
func fold(text string, at int) (r rune, size int) {
	if at >= len(text) {
		return 0, 0
	}
	r, size = rune(text[at]), 1
	if 'a' <= r && r <= 'z' || r <= '@' {
		return r, size
	}
	if r == '\\' {
		r, size = unescape(text[at:])
	} else if r >= utf8.RuneSelf {
		r, size = utf8.DecodeRuneInString(text[at:])
	}
	if r >= utf8.RuneSelf {
		r = narrow(r)
	}
	if 'A' <= r && r <= 'Z' {
		r += 'a' - 'A'
	}
	return r, size
}

func unescape(s string) (rune, int) {
	if len(s) >= 6 && s[1] == 'u' {
		if n, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return rune(n), 6
		}
	}
	if len(s) >= 2 {
		if i := strings.IndexByte(`nrt/"\`, s[1]); i >= 0 {
			return rune("\n\r\t/\"\\"[i]), 2
		}
	}
	return '\\', 1
}

// narrow maps wide and typographic characters to the ASCII that does their job.
func narrow(r rune) rune {
	switch r {
	case '\u00a0', '\u2009', '\u202f', '\u3000':
		return ' '
	case '‐', '‑', '‒', '–', '—', '―', '−':
		return '-'
	case '•', '·':
		return '|'
	case '〜':
		return '~'
	case '、':
		return ','
	case '。':
		return '!' // unlike ".", it always ends a sentence
	case '’':
		return '\''
	}
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isLetter reports whether a folded character belongs to a script that puts spaces between words.
func isLetter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'À' <= r && r < '\u2000' && unicode.IsLetter(r)
}

// lex reads the token that follows prev into t.
func lex(text string, prev, t *token) {
	at, breaks := skipSpace(text, prev.to)
	*t = token{from: at, to: at, spaced: at > prev.to}
	if at == len(text) || breaks > 1 || breaks == 1 && !wraps(text, prev, at) {
		t.from = prev.to
		return
	}
	r, size := fold(text, at)
	t.capital = 'A' <= text[at] && text[at] <= 'Z'
	switch l, end := lexicon().longest(text, at); {
	case end > 0:
		t.lexeme, t.to = *l, end
		if t.has(short) && strings.HasPrefix(text[end:], ".") {
			t.to++
		}
	case isLetter(r):
		t.kind, t.to = kindOther, skipLetters(text, at)
	case isDigit(r):
		t.readFigures(text)
	case r < utf8.RuneSelf:
		t.kind, t.word, t.to = kindPunct, symbol(r), at+size
	case !t.readKanji(text):
		t.kind, t.to = kindScript, at+size
	}
}

// symbol returns r as a string, without allocating.
func symbol(r rune) string {
	const symbols = `,.:-/()'"!?;~&@+#%$*{}|_`
	if i := strings.IndexByte(symbols, byte(r)); i >= 0 {
		return symbols[i : i+1]
	}
	return ""
}

func skipSpace(text string, at int) (end, breaks int) {
	for {
		r, size := fold(text, at)
		if r == '\n' {
			breaks++
		} else if r != ' ' && r != '\t' && r != '\r' {
			return at, breaks
		}
		at += size
	}
}

func skipLetters(text string, at int) int {
	for {
		for at < len(text) && text[at]-'a' < 26 { // most letters need no folding
			at++
		}
		r, size := fold(text, at)
		if !isLetter(r) {
			return at
		}
		at += size
	}
}

// wraps reports whether the line break between prev and text[at:] only wraps a sentence.
func wraps(text string, prev *token, at int) bool {
	if prev.has(joins) || prev.kind == kindMonth && !prev.has(common) && !startsItem(text, at) {
		return true
	}
	l, end := lexicon().longest(text, at)
	return end > 0 && l.has(joins) && 'a' <= text[at] && strings.HasPrefix(text[end:], " ")
}

// startsItem reports whether text[at:] opens like an item of a list or a timetable: "1." or "9:".
func startsItem(text string, at int) bool {
	rest := strings.TrimLeft(text[at:min(at+3, len(text))], "0123456789")
	return strings.IndexAny(rest, ".:)-*") == 0
}

// readFigures reads a run of digits and its ordinal suffix.
func (t *token) readFigures(text string) {
	t.kind = kindNumber
	for r, size := fold(text, t.to); isDigit(r); r, size = fold(text, t.to) {
		t.val = min(t.val*10+int(r-'0'), maxNumber)
		t.digits++
		t.to += size
	}
	end := skipLetters(text, t.to)
	switch text[t.to:end] {
	case "st", "nd", "rd", "th", "ST", "ND", "RD", "TH":
		t.traits, t.to = ordinal, end
	case "":
		// A suffix after a space must be in lower case, since "22 St" and "22 Rd" are addresses.
		if t.digits <= 2 && strings.HasPrefix(text[end:], " ") {
			switch text[end+1 : skipLetters(text, end+1)] {
			case "st", "nd", "rd", "th":
				t.traits, t.to = ordinal, end+len(" th")
			}
		}
	}
}

// readKanji reads a kanji numeral, positional (二〇三一) or not (二十五).
func (t *token) readKanji(text string) bool {
	const digits, powers, width = "〇一二三四五六七八九", "十百千", len("一")
	total, run := 0, 0
	for {
		r, size := fold(text, t.to)
		if i := strings.IndexRune(digits, r); i >= 0 {
			run = min(run*10+i/width, 9999)
		} else if i := strings.IndexRune(powers, r); i >= 0 {
			total, run = min(total+max(run, 1)*[]int{10, 100, 1000}[i/width], maxNumber), 0
		} else if r != '零' {
			break
		}
		t.to += size
	}
	t.kind, t.val = kindNumber, total+run
	return t.to > t.from
}
