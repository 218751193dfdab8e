package document

import (
	"strings"
	"unicode/utf8"
)

// The YAML library reads about ten megabytes a second, and builds a tree of fifty times
// the text. This file reads the part of YAML that programs usually write, without a tree.
//
// It decides nothing. At anything else, such as a comment, an anchor, a tag or a fault, it gives
// up, and the library reads the whole result. FuzzUsualYAML checks that the two agree on the rest.

// A yamlReader drops the rest of its text when it gives up, which ends every loop.
type yamlReader struct {
	writer
	text      string
	at        int
	lineStart int
}

func readUsualYAML(text string, memory *Allowance) (Document, bool) {
	if !hasUsualCharacters(text) {
		return Document{}, false
	}
	r := &yamlReader{writer: writer{memory: memory, expected: len(text)}, text: text}
	r.skipBlankLines()
	r.block(-1)
	if r.at < len(text) {
		r.giveUp()
	}
	return r.finish()
}

// hasUsualCharacters reports whether a text has only printable characters, and lines that end in a line feed.
func hasUsualCharacters(text string) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c-' ' <= '~'-' ' || c == '\n' {
			continue
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		if c < 0xa0 || c == '\u2028' || c == '\u2029' || c == '\ufeff' || 0xfffd <= c && c <= 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}

func (r *yamlReader) giveUp() {
	r.hasFailed = true
	r.at = len(r.text)
}

// peek returns a byte ahead. The text seems to go on with line feeds.
func (r *yamlReader) peek(ahead int) byte {
	if r.at+ahead >= len(r.text) {
		return '\n'
	}
	return r.text[r.at+ahead]
}

// isAt reports whether an indicator comes next, with white space after it.
func (r *yamlReader) isAt(indicator byte) bool {
	return r.peek(0) == indicator && (r.peek(1) == ' ' || r.peek(1) == '\n')
}

// column returns how far the reader is into its line, or -1 if there is no more to read.
func (r *yamlReader) column() int {
	if r.at >= len(r.text) || r.hasFailed {
		return -1
	}
	return r.at - r.lineStart
}

func (r *yamlReader) skipSpaces() {
	for r.peek(0) == ' ' {
		r.at++
	}
}

// skipBlankLines passes over white space, and returns how many lines ended in it.
func (r *yamlReader) skipBlankLines() (breaks int) {
	for r.skipSpaces(); r.at < len(r.text) && r.text[r.at] == '\n'; r.skipSpaces() {
		r.at++
		r.lineStart = r.at
		breaks++
	}
	return breaks
}

// endLine goes on to the next line that has text. There must be no more on this one.
func (r *yamlReader) endLine() {
	if r.skipBlankLines() == 0 && r.at < len(r.text) {
		r.giveUp()
	}
}

// block reads a value that begins its line, or follows a dash. Indent is the column of the
// list or mapping that holds it. Like all that read a block, it stops at the next line's text.
func (r *yamlReader) block(indent int) {
	column, start := r.column(), r.at
	switch {
	case r.isAt('-'):
		r.list(column)
	case strings.IndexByte("[{|>", r.peek(0)) >= 0:
		r.inline(indent)
	default:
		first := r.scalar(indent, false)
		if r.isAt(':') {
			r.mapping(column, first, start)
			return
		}
		if indent < 0 {
			r.giveUp() // A document that is one scalar has rules of its own.
		}
		r.yamlValue(first)
		r.endLine()
	}
}

func (r *yamlReader) list(column int) {
	r.open('[')
	for r.column() == column && r.isAt('-') {
		r.at++
		r.skipBlankLines()
		r.blockOrNull(column)
	}
	r.close(']')
}

func (r *yamlReader) blockOrNull(indent int) {
	if r.column() > indent {
		r.block(indent)
	} else {
		r.yamlValue(yamlScalar{kind: Null})
	}
}

// mapping reads a mapping whose first key, which began at start, has been read.
func (r *yamlReader) mapping(column int, key yamlScalar, start int) {
	r.open('{')
	for {
		if !r.isAt(':') {
			r.giveUp()
		}
		r.endKey(key, start)
		switch isOnNextLine := r.skipBlankLines() > 0 || r.at == len(r.text); {
		case !isOnNextLine:
			r.inline(column)
		case r.column() == column && r.isAt('-'):
			r.list(column)
		default:
			r.blockOrNull(column)
		}
		if r.column() != column || r.hasFailed {
			break
		}
		start = r.at
		key = r.scalar(column, false)
	}
	r.close('}')
}

// endKey writes a key and passes over its colon. A key must stand on one line, and be short.
func (r *yamlReader) endKey(key yamlScalar, start int) {
	const longest = 512
	if r.peek(0) != ':' || start < r.lineStart || r.at-start > longest {
		r.giveUp()
		return
	}
	r.yamlKey(key)
	r.at++
}

// inline reads a value that is no list or mapping of the block style.
func (r *yamlReader) inline(indent int) {
	switch r.peek(0) {
	case '|', '>':
		r.yamlValue(yamlScalar{text: r.blockScalar(indent)})
		r.skipBlankLines()
		return
	case '[', '{':
		r.flow()
	default:
		r.yamlValue(r.scalar(indent, false))
	}
	r.endLine()
}

// flow reads a value inside brackets, which must end on its line.
func (r *yamlReader) flow() {
	const noOtherLine = 1 << 30 // as an indent
	opening := r.peek(0)
	if opening != '[' && opening != '{' {
		r.yamlValue(r.scalar(noOtherLine, true))
		return
	}
	closing := opening + (']' - '[')
	r.open(opening)
	r.at++
	r.skipSpaces()
	for more := r.peek(0) != closing; more && !r.hasFailed; {
		r.skipSpaces()
		if opening == '{' {
			start := r.at
			r.endKey(r.scalar(noOtherLine, true), start)
			r.skipSpaces()
		}
		r.flow()
		r.skipSpaces()
		more = r.peek(0) == ','
		if more {
			r.at++
		}
	}
	if r.peek(0) == closing {
		r.at++
	} else {
		r.giveUp()
	}
	r.close(closing)
}
