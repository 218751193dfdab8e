package mail

import (
	"bytes"
	"errors"
	"fmt"
	netmail "net/mail"
	"path/filepath"
	"strings"
	"time"
)

// MaxSize is the size of the largest mail that is read, in bytes.
const MaxSize = 50 << 20

// The reasons that a mail cannot be read.
var (
	ErrTooLarge   = fmt.Errorf("mail is larger than %d MiB", MaxSize>>20)
	ErrEmpty      = errors.New("mail is empty")
	ErrBinary     = errors.New("not a mail: the file holds binary data; save the mail as .eml or .txt")
	ErrTooComplex = errors.New("mail is too complex")
)

// Parse reads one mail: RFC 5322 and MIME, an iCalendar file, a PDF, a saved page, or plain text,
// which may start with lines such as From:, Subject: and Date:. name is its file name, a hint only.
func Parse(name string, data []byte) (*Mail, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	if bytes.HasPrefix(data, []byte("%PDF-")) {
		return parsePDF(data)
	}
	data = withoutBOM(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, ErrEmpty
	}
	data = withLF(bytes.TrimLeft(data, "\r\n"))
	if line, rest, _ := bytes.Cut(data, []byte("\n")); opensMessage(line, rest, false) {
		data = rest
	}
	if bytes.HasPrefix(data, []byte("BEGIN:VCALENDAR")) {
		data = append([]byte("Content-Type: text/calendar\n\n"), data...)
	}
	if isMIME(name, data) {
		return new(mimeReader).message(withoutAttachments(withoutPadding(data)), 0)
	}
	if isBinary(data) {
		return nil, ErrBinary
	}
	if isPage(name, data) {
		return parsePage(data)
	}
	return parseText(clean(decode(data, "")))
}

// Sent returns the date in the header that a file starts with, or zero.
func Sent(start []byte) time.Time {
	for line := range strings.Lines(string(withLF(bytes.TrimLeft(withoutBOM(start), "\r\n")))) {
		if strings.TrimSpace(line) == "" {
			break
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Date") {
			date, _ := netmail.ParseDate(strings.TrimSpace(value))
			return date
		}
	}
	return time.Time{}
}

// isMIME reports whether data starts with a header that a mail program wrote.
func isMIME(name string, data []byte) bool {
	if _, ok := fieldName(data); !ok {
		return false
	}
	addressed, typed := false, false
	for line := range bytes.Lines(data) {
		if len(bytes.TrimSpace(line)) == 0 {
			break
		}
		field, ok := fieldName(line)
		if isTransportField(field) {
			return true
		}
		addressed = addressed || field == "from" || field == "subject"
		typed = typed || !ok && line[0] != ' ' && line[0] != '\t' || field == "sent" || isAnnouncementField(field)
	}
	return addressed && !typed && strings.EqualFold(filepath.Ext(name), ".eml")
}

func splitLines(text string) ([]string, error) {
	if len(text) > maxText {
		return nil, errText
	}
	if strings.Count(text, "\n") > maxLines {
		return nil, errLines
	}
	return strings.Split(text, "\n"), nil
}

// parseText reads a mail that was pasted into a file.
func parseText(text string) (*Mail, error) {
	m := new(Mail)
	lines, err := splitLines(text)
	if err != nil {
		return nil, err
	}
	if h := readHeading(lines); h.has(fieldFrom) || h.has(fieldSubject) || h.has(fieldSent) {
		m.From, m.Name = sender(h.fields[fieldFrom])
		m.Subject = headerText(h.fields[fieldSubject])
		m.Date, lines = h.body(lines, m.Date)
	}
	if err := m.addText(lines, Part{Subject: m.Subject, Date: m.Date}, 0); err != nil {
		return nil, err
	}
	return m, nil
}
