package document

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// This file reads the scalars of usual YAML. Each further line of one must stand beyond the indent of what holds it.

func (r *yamlReader) scalar(indent int, inFlow bool) yamlScalar {
	switch first := r.peek(0); {
	case first == '"' || first == '\'':
		return yamlScalar{text: r.quoted(indent), isDoubleQuoted: first == '"'}
	case indicators[first] || r.isAt('-'), r.at == r.lineStart && (first == '-' || first == '.'): // as in "---"
		r.giveUp()
		return yamlScalar{}
	}
	switch text := r.plain(indent, inFlow); text {
	case "~", "null", "Null", "NULL":
		return yamlScalar{text: text, kind: Null}
	default:
		return yamlScalar{text: text}
	}
}

var (
	indicators = byteset.Of("?:,[]{}#&*!|>%@`\n") // no usual plain scalar begins with one
	blockStops = byteset.Of(":#\n")               // a plain scalar may end at one
	flowStops  = byteset.Of(":#\n,?[]{}")
)

// fold writes what stands for the line breaks between two lines of a scalar.
func fold(text *strings.Builder, breaks int) {
	if breaks == 1 {
		text.WriteByte(' ')
	}
	text.WriteString(strings.Repeat("\n", max(0, breaks-1)))
}

func (r *yamlReader) plain(indent int, inFlow bool) string {
	line := r.plainLine(inFlow)
	var lines strings.Builder
	for r.peek(0) == '\n' {
		end, lineStart := r.at, r.lineStart
		breaks := r.skipBlankLines()
		if r.column() <= indent || r.at == len(r.text) || r.hasFailed {
			r.at, r.lineStart = end, lineStart
			break
		}
		lines.WriteString(line)
		fold(&lines, breaks)
		line = r.plainLine(inFlow)
	}
	if lines.Len() == 0 {
		return line
	}
	lines.WriteString(line)
	return lines.String()
}

// plainLine reads as much of a plain scalar as stands on this line.
func (r *yamlReader) plainLine(inFlow bool) string {
	stops := &blockStops
	if inFlow {
		stops = &flowStops
	}
	start := r.at
	for {
		end, text := r.at, r.text
		for end < len(text) && !stops[text[end]] {
			end++
		}
		r.at = end
		isText := r.peek(0) == ':' && !r.isAt(':') || r.peek(0) == '#' && end > start && text[end-1] != ' '
		if !isText {
			return strings.TrimRight(text[start:end], " ")
		}
		r.at++
	}
}

var quotedStops = [256]*byteset.Set{'"': new(byteset.Of("\"\\\n")), '\'': new(byteset.Of("'\n"))}

func (r *yamlReader) quoted(indent int) string {
	quote := r.peek(0)
	stops := quotedStops[quote]
	var text strings.Builder
	for r.at++; r.at < len(r.text); {
		start := r.at
		for r.at < len(r.text) && !stops[r.text[r.at]] {
			r.at++
		}
		part := r.text[start:r.at]
		switch {
		case r.peek(0) == '\n':
			text.WriteString(strings.TrimRight(part, " "))
			fold(&text, r.nextQuotedLine(indent))
		case r.peek(0) == '\\':
			text.WriteString(part)
			r.escape(&text, indent)
		case quote == '\'' && r.peek(1) == '\'':
			text.WriteString(r.text[start : r.at+1])
			r.at += 2
		case text.Len() == 0:
			r.at++
			return part
		default:
			r.at++
			text.WriteString(part)
			return text.String()
		}
	}
	r.giveUp()
	return ""
}

// nextQuotedLine goes on to the next text of a quoted scalar, and returns how many lines ended before it.
func (r *yamlReader) nextQuotedLine(indent int) int {
	breaks := r.skipBlankLines()
	if r.column() <= max(indent, 0) {
		r.giveUp()
	}
	return breaks
}

// escape reads a backslash and what follows it.
func (r *yamlReader) escape(text *strings.Builder, indent int) {
	r.at++
	c := r.peek(0)
	if c == '\n' {
		text.WriteString(strings.Repeat("\n", max(0, r.nextQuotedLine(indent)-1)))
		return
	}
	if i := strings.IndexByte(`n "\tr_`, c); i >= 0 {
		text.WriteRune([]rune("\n \"\\\t\r\u00a0")[i])
		r.at++
		return
	}
	length := 1 << (1 + strings.IndexByte("xuU", c)) // of the digits; one for any other escape
	end := min(r.at+1+length, len(r.text))
	code, err := strconv.ParseUint(r.text[r.at+1:end], 16, 31)
	if length == 1 || err != nil || !utf8.ValidRune(rune(code)) {
		r.giveUp()
		return
	}
	text.WriteRune(rune(code))
	r.at = end
}

// blockScalar reads the lines below "|" or ">", or below one of those and a dash, which drops the last line break.
func (r *yamlReader) blockScalar(indent int) string {
	folds, strips := r.peek(0) == '>', r.peek(1) == '-'
	r.at++
	if strips {
		r.at++
	}
	if r.skipBlankLines() != 1 || r.column() <= indent || indent < 0 {
		r.giveUp()
		return ""
	}
	margin := r.column()
	var text strings.Builder
	breaks, mayFold := 0, false
	for r.column() == margin {
		line, _, _ := strings.Cut(r.text[r.at:], "\n")
		isProse := folds && line[0] != ' '
		if mayFold && isProse {
			fold(&text, breaks)
		} else {
			text.WriteString(strings.Repeat("\n", breaks))
		}
		text.WriteString(line)
		r.at += len(line)
		breaks, mayFold = r.skipToMargin(margin), isProse
	}
	if breaks > 0 && !strips {
		text.WriteByte('\n')
	}
	return text.String()
}

// skipToMargin is skipBlankLines for a block scalar, in which spaces beyond the margin are text.
func (r *yamlReader) skipToMargin(margin int) (breaks int) {
	for r.at < len(r.text) && r.text[r.at] == '\n' {
		r.at++
		r.lineStart = r.at
		breaks++
		for r.peek(0) == ' ' && r.column() < margin {
			r.at++
		}
	}
	return breaks
}
