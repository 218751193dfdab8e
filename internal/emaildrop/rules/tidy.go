package rules

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// wrapWidth is the length from which a line may have been wrapped by its sender's program.
const wrapWidth = 55

// tidy returns a body without its signature and links, and with wrapped lines joined.
func tidy(body string) string {
	var out strings.Builder
	out.Grow(len(body))
	prev := ""
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line == "--" && out.Len() > 0 {
			break
		}
		if strings.HasPrefix(line, ">") {
			line = ""
		}
		switch {
		case line != "" && labelsNextLine(prev):
			out.WriteByte('\t')
		case wrapped(prev, line):
			out.WriteByte(' ')
		default:
			out.WriteByte('\n')
		}
		writeWithoutLinks(&out, line)
		prev = line
	}
	return out.String()
}

func writeWithoutLinks(out *strings.Builder, line string) {
	for {
		before, link, found := strings.Cut(line, "://")
		if !found {
			out.WriteString(line)
			return
		}
		out.WriteString(strings.TrimRight(before, "htps<"))
		end := strings.IndexFunc(link, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf })
		if end < 0 {
			return
		}
		line = link[end:]
	}
}

// labelsNextLine reports whether a line is only a label, such as "Where", for one value.
func labelsNextLine(line string) bool {
	if len(line) > longestLabel {
		return false
	}
	f := fields[lowerASCII(strings.Trim(line, separators+"【】"))]
	return f == placeField || f == titleField
}

// wrapped reports whether next goes on with the sentence of the line before it.
func wrapped(line, next string) bool {
	if line == "" || next == "" || strings.Contains(line, " | ") || strings.Contains(next, " | ") || isItem(next) {
		return false
	}
	if f, _ := label(next); f != noField {
		return false
	}
	last := line[len(line)-1]
	if last >= utf8.RuneSelf {
		return hasSuffix(line, "、", "は", "を", "に", "の", "が", "から", "より")
	}
	if len(line) < wrapWidth || strings.IndexByte(".!?:-=*_", last) >= 0 {
		return false
	}
	if f, _ := label(line); f != noField && !isLower(next[0]) {
		return false
	}
	word := line[strings.LastIndexByte(line, ' ')+1:]
	listLike := isItem(line) || isDigit(line[0]) || strings.Contains(line, " - ") || strings.Contains(line, ": ")
	return isLower(next[0]) || last == ',' || functionWords[word] || !listLike && len(line) <= 80 && strings.Count(line, "  ") < 2
}

// isItem reports whether a line opens with a bullet or a list number.
func isItem(line string) bool {
	rest := strings.TrimLeft(line, "0123456789")
	return hasPrefix(line, "- ", "* ", "•", "・", "●", "■", "◆", "○") || rest != line && hasPrefix(rest, ". ", ") ")
}

const (
	longestLabel = 32 // bytes
	bullets      = " \t\u3000-–—*•·・●■□◆◇○◎▼★☆※#=>"
	separators   = bullets + ",.:;|/@!?~〜～、。：／！？"
)

// label returns the field that a line opens with, and where its value starts.
func label(line string) (field, int) {
	rest := strings.TrimLeft(line[:min(len(line), 2*longestLabel)], bullets+"【[0123456789０１２３４５６７８９.．")
	start := min(len(line), 2*longestLabel) - len(rest)
	ends := ":：|】]\t"
	if rest != "" && rest[0] >= utf8.RuneSelf && !strings.ContainsAny(rest[:min(len(rest), longestLabel/2)], ends) {
		ends += " \u3000"
	}
	_, first := utf8.DecodeRuneInString(rest)
	first = len(rest) - len(strings.TrimLeft(rest[first:], "\u3000")) // 日　時
	end := first + strings.IndexAny(rest[first:], ends)
	if end < first || end > longestLabel {
		return noField, 0
	}
	f := fieldOf(lowerASCII(strings.ReplaceAll(strings.Trim(rest[:end], " *"), "\u3000", "")))
	if f == noField {
		return noField, 0
	}
	return f, len(line) - len(strings.TrimLeft(line[start+end:], ":：|】]*\t \u3000"))
}

// fieldOf returns the field of a label in lower case. "Appointment date" is a date, as "Date" is.
func fieldOf(label string) field {
	if f := fields[label]; f != noField {
		return f
	}
	if f := fields[strings.TrimLeft(label, "おご")]; f != noField {
		return f
	}
	kind, rest, _ := strings.Cut(label, " ")
	switch {
	case !placeholders[kind]:
		return noField
	case rest == "type" || rest == "name":
		return titleField
	}
	return fields[rest]
}

func hasPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(s, p) {
			return true
		}
	}
	return false
}

func hasSuffix(s string, suffixes ...string) bool {
	for _, p := range suffixes {
		if strings.HasSuffix(s, p) {
			return true
		}
	}
	return false
}

// cleanSubject drops a subject's "Re:", "Fwd:" and list tags, and reports whether it is a reply's.
func cleanSubject(subject string) (clean string, reply bool) {
	for {
		subject = strings.TrimSpace(subject)
		head := lowerASCII(subject[:min(len(subject), 40)])
		end := -1
		switch {
		case hasPrefix(head, "re:", "fw:", "fwd:", "reminder:", "invitation:"):
			end, reply = strings.IndexByte(head, ':'), reply || head[:3] == "re:"
		case hasPrefix(head, "[") && !strings.ContainsAny(head[:max(strings.IndexByte(head, ']'), 0)], " /"):
			end = strings.IndexByte(head, ']')
		}
		if end < 0 {
			return strings.ReplaceAll(subject, "\n", " "), reply
		}
		subject = subject[end+1:]
	}
}

func hasAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
