package mail

import (
	"bytes"
	"io"
)

// endsLinesWithCR reports whether the first line of data ends in a CR alone.
func endsLinesWithCR(data []byte) bool {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 {
		return false
	}
	next := bytes.TrimLeft(data[end:], "\r")
	return len(next) > 0 && next[0] != '\n'
}

// withLF returns data with LF line ends if it has CR ones, or the CR CR LF that
// Windows makes of CRLF in text mode, and else as it is.
func withLF(data []byte) []byte {
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.HasSuffix(first, []byte("\r\r")) && !endsLinesWithCR(data) {
		return bytes.ReplaceAll(data, []byte("\r\r\n"), []byte("\n"))
	}
	if !endsLinesWithCR(data) {
		return data
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// A crReader reads each CR as LF.
type crReader struct{ io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// withoutPadding drops the blanks that were added to a message's lines after it was
// written: those that the whole header shows, and any after a soft break of
// quoted-printable (RFC 2045, 6.7). Other blanks stay, since they mean something
// in format=flowed and before a fold in iCalendar.
func withoutPadding(data []byte) []byte {
	const encodingField = "content-transfer-encoding:"
	padding := headerPadding(data)
	var kept []byte
	from, at := 0, 0 // data[from:at] is yet to be kept
	quoted := false
	for line := range bytes.Lines(data) {
		text := bytes.TrimRight(line, "\r\n")
		if len(text) > len(encodingField) && bytes.EqualFold(text[:len(encodingField)], []byte(encodingField)) {
			quoted = bytes.Contains(bytes.ToLower(text), []byte("quoted-printable"))
		} else if bytes.HasPrefix(text, []byte("--")) && opensHeader(data[at+len(line):]) {
			quoted = false
		}
		bare := bytes.TrimRight(text, " \t")
		if !quoted || !bytes.HasSuffix(bare, []byte("=")) {
			bare = bytes.TrimSuffix(text, padding)
		}
		if len(bare) < len(text) {
			kept = append(kept, data[from:at+len(bare)]...)
			from = at + len(text)
		}
		at += len(line)
	}
	if from == 0 {
		return data
	}
	return append(kept, data[from:]...)
}

// opensHeader reports whether data starts with the header of a MIME part.
func opensHeader(data []byte) bool {
	name, _ := fieldName(data)
	return isTransportField(name) || name == "content-disposition"
}

// headerPadding returns the blanks that every line of a message's header ends in.
func headerPadding(data []byte) (padding []byte) {
	for line := range bytes.Lines(data) {
		text := bytes.TrimRight(line, "\r\n")
		blanks := text[len(bytes.TrimRight(text, " \t")):]
		switch {
		case len(blanks) == len(text):
			return padding
		case len(blanks) == 0:
			return nil
		case padding == nil || len(blanks) < len(padding):
			padding = blanks
		}
	}
	return padding
}
