package mail

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	xunicode "golang.org/x/text/encoding/unicode"
)

// withoutBOM drops a byte order mark, and turns UTF-16 into UTF-8.
func withoutBOM(data []byte) []byte {
	order := xunicode.LittleEndian
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")), isWideASCII(data, 0):
	case isWideASCII(data, 1):
		order = xunicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	return []byte(convert(xunicode.UTF16(order, xunicode.UseBOM), data))
}

// isWideASCII reports whether data starts with ASCII in UTF-16, with the low byte at index low.
func isWideASCII(data []byte, low int) bool {
	for i := 0; i < 16; i += 2 {
		if i+1 >= len(data) || data[i+low] < '\n' || data[i+low] > '~' || data[i+1-low] != 0 {
			return false
		}
	}
	return true
}

// decode returns data as UTF-8. label is its declared charset, which is often missing or wrong.
func decode(data []byte, label string) string {
	label = strings.ToLower(label)
	enc := charset(label)
	western := enc == nil || enc == charmap.Windows1252 || enc == xunicode.UTF8
	switch {
	case !western:
		return convert(enc, data)
	case bytes.Contains(data, []byte("\x1b$B")), bytes.Contains(data, []byte("\x1b$@")):
		return convert(japanese.ISO2022JP, data)
	case utf8.Valid(data), enc == xunicode.UTF8 && isMostlyUTF8(data):
		return string(data)
	}
	for _, guess := range []encoding.Encoding{japanese.EUCJP, japanese.ShiftJIS} {
		if text := convert(guess, data); isJapanese(text) {
			return text
		}
	}
	return convert(charmap.Windows1252, data)
}

func charset(label string) encoding.Encoding {
	switch {
	case label == "":
		return nil
	case label == "cp932":
		return japanese.ShiftJIS
	case strings.HasPrefix(label, "iso-2022-jp"), label == "cp50220", label == "cp50221":
		return japanese.ISO2022JP
	}
	if enc, err := htmlindex.Get(label); err == nil && enc != encoding.Replacement {
		return enc
	}
	enc, _ := ianaindex.MIME.Encoding(label) // nil if unknown
	return enc
}

func convert(enc encoding.Encoding, data []byte) string {
	out, _ := enc.NewDecoder().Bytes(data) // decoders replace what they cannot read
	return string(out)
}

func isMostlyUTF8(data []byte) bool {
	balance := 0
	for _, r := range string(data) {
		if r == utf8.RuneError {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	return balance > 0
}

// isJapanese reports whether a guess at a charset gave sound text with kana or a date in it.
func isJapanese(text string) bool {
	return !strings.ContainsRune(text, utf8.RuneError) &&
		strings.ContainsFunc(text, func(r rune) bool { return r >= 'ぁ' && r <= 'ヶ' || r == '月' })
}

// isBinary reports whether data starts with more control bytes than text has.
func isBinary(data []byte) bool {
	data = data[:min(len(data), 4096)]
	controls := 0
	for _, c := range data {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls*50 > len(data) || bytes.HasPrefix(data, []byte(`{\rtf`))
}

// clean ends lines with \n, and drops the characters that do not show.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t', r == '\u200d': // the joiner builds emoji
			return r
		case r == '\r', r == '\f', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\u00a0', r == '\u2007', r == '\u202f':
			return ' '
		case unicode.IsControl(r), r == '\u034f', unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func oneLine(text string) string {
	var line strings.Builder
	line.Grow(len(text))
	for word := range strings.FieldsFuncSeq(clean(text), isSpace) { // A list of the words would take several times their size.
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

func isSpace(r rune) bool { return r == ' ' || r == '\n' || r == '\t' }

// unflow joins the lines that format=flowed (RFC 3676) broke.
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	open := -1 // the quote depth of the line being continued
	for line := range strings.SplitSeq(text, "\n") {
		body := strings.TrimLeft(line, ">")
		depth := len(line) - len(body)
		body = strings.TrimPrefix(body, " ")
		if depth != open {
			out.WriteByte('\n')
			out.WriteString(strings.Repeat("> ", depth))
		}
		open = -1
		if strings.HasSuffix(body, " ") && body != "-- " {
			open = depth
			if deleteSpace {
				body = body[:len(body)-1]
			}
		}
		out.WriteString(body)
	}
	return out.String()[1:]
}
