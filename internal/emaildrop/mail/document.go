package mail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/jhillyerd/enmime/v2"

	"github.com/argfence/argfence/internal/emaildrop/pdftext"
	"github.com/argfence/argfence/internal/emaildrop/tnef"
)

// Limits on the PDFs of one mail.
const (
	maxPDFs    = 10
	maxPDFTime = 20 * time.Second
)

const (
	openIt   = "; open the attachment yourself"
	maxTitle = 100 // bytes
)

// ErrNoText is wrapped when a file is a PDF of which nothing can be read.
var ErrNoText = errors.New("the PDF has no text that can be read")

func isPDF(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "\r\n\t \ufeff"), []byte("%PDF-"))
}

// addPDF adds the visible text of a PDF as a part of its own.
func (r *mimeReader) addPDF(m *Mail, data []byte) {
	r.pdfs++
	if r.pdfs > maxPDFs {
		m.drop(fmt.Sprintf("the PDFs after the first %d; open them yourself", maxPDFs))
		return
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), maxPDFTime-r.pdfTime)
	defer cancel()
	result := pdftext.Read(ctx, data)
	r.pdfTime += time.Since(start)
	for _, gap := range result.Missed {
		if gap == pdftext.TooSlow {
			gap += pdftext.Gap(fmt.Sprintf(" (the limit is %.0f seconds for a mail's PDFs)", maxPDFTime.Seconds()))
		}
		m.drop(string(gap) + openIt)
	}
	if result.Text != "" {
		m.Parts = append(m.Parts, Part{Subject: m.Subject, Date: m.Date, Text: clean(result.Text), hidden: clean(result.Hidden)})
	}
}

// parsePDF reads a PDF that was saved without its mail.
func parsePDF(data []byte) (*Mail, error) {
	m := new(Mail)
	new(mimeReader).addPDF(m, data)
	if len(m.Parts) == 0 {
		return nil, fmt.Errorf("%w (dropped: %s)", ErrNoText, strings.ReplaceAll(strings.Join(m.Dropped, "; "), openIt, ""))
	}
	// Its heading serves as a subject, unless it may hold a date, which would then be read twice.
	heading, _, _ := strings.Cut(m.Parts[0].Text, "\n")
	if len(heading) <= maxTitle && !strings.ContainsFunc(heading, unicode.IsDigit) {
		m.Subject, m.Parts[0].Subject = heading, heading
	}
	return m, nil
}

// unpack adds what Outlook packed into winmail.dat: a meeting, the mail's text, and its attachments.
func (r *mimeReader) unpack(c *content) error {
	for i := 0; i < len(c.winmails); i++ { // One may hold another.
		if i == maxAttached {
			return errAttached
		}
		packed := tnef.Read(c.winmails[i], decode)
		for _, gap := range packed.Missed {
			c.unread = append(c.unread, gap+openIt)
		}
		files := packed.Files
		if strings.TrimSpace(strings.Join(c.texts, "")) == "" { // Otherwise the mail has its text twice.
			files = append(files, packed.Body)
			if packed.OnlyRichText {
				c.unread = append(c.unread, "the text in winmail.dat, since it is only in Outlook's own format; ask the sender for it")
			}
		}
		for _, file := range files {
			part := &enmime.Part{Header: textproto.MIMEHeader{"Content-Type": {file.Type}}, FileName: file.Name, ContentID: file.ID, Content: file.Data}
			if err := r.collect(c, part, true); err != nil {
				return err
			}
		}
		if packed.Meeting != nil {
			c.calendars = append(c.calendars, packed.Meeting.Calendar(strings.Join(c.texts, "\n")))
		}
	}
	return nil
}

var pageStart = regexp.MustCompile(`(?is)^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body|meta|div|table|p)[\s>]`)

// isPage reports whether a file is a mail that was saved as HTML.
func isPage(name string, data []byte) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return pageStart.Match(data[:min(len(data), 2048)]) || (ext == ".html" || ext == ".htm") && bytes.Contains(data, []byte("</"))
}

// parsePage reads what such a file shows, which may start with lines such as From: and Subject:.
func parsePage(data []byte) (*Mail, error) {
	source := decode(data, htmlCharset(data, ""))
	page, err := readHTML(source, false)
	if err != nil {
		return nil, err
	}
	m, err := parseText(page.text)
	if err != nil {
		return nil, err
	}
	m.markup = []string{source}
	if page.inDoubt {
		m.drop(droppedInDoubt)
	}
	m.addEvents(m.reservations(page.linked))
	return m, nil
}

// TextSize returns the bytes of text that the mail's parts hold, hidden or not.
func (m *Mail) TextSize() (size int) {
	for _, p := range m.Parts {
		size += len(p.Text) + len(p.hidden)
	}
	return size
}
