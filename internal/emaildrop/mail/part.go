package mail

import (
	"bytes"
	"path"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/argfence/argfence/internal/emaildrop/tnef"
)

// add adds a part that has no parts of its own.
func (c *content) add(p *enmime.Part, shown bool) error {
	kind, params := contentType(p.Header.Get("Content-Type"))
	ext := strings.ToLower(path.Ext(p.FileName))
	text := func(label string) string { return decode(bytes.TrimPrefix(p.Content, []byte("\ufeff")), label) }
	switch {
	case kind == "text/calendar", kind == "application/ics", ext == ".ics":
		p.Content = []byte(unfolder.Replace(string(p.Content))) // first, since a fold may cut a character in two
		c.calendars = append(c.calendars, text(params["charset"]))
	case isPDF(p.Content): // Apple Mail puts files into an alternative, and every program lists them.
		c.pdfs = append(c.pdfs, p.Content)
	case tnef.Is(p.Content):
		c.winmails = append(c.winmails, p.Content)
	case isFile(p, kind) && ext != ".eml":
		c.unread = append(c.unread, unreadReport(p, kind, ext)...)
	case !shown, len(p.Content) == 0:
	case kind == "message/rfc822", kind == "message/global", ext == ".eml",
		kind == "" && p.Parent != nil && p.Parent.ContentType == "multipart/digest":
		c.attached = append(c.attached, p.Content)
	case p.Disposition == "attachment" && p.Parent != nil:
		c.unread = append(c.unread, unreadReport(p, kind, ext)...)
	case kind == "text/html":
		source := text(htmlCharset(p.Content, params["charset"]))
		c.markup = append(c.markup, source)
		page, err := readHTML(source, c.reply)
		if err != nil {
			return err
		}
		c.texts = append(c.texts, page.text)
		c.linked = append(c.linked, page.linked...)
		c.inDoubt = c.inDoubt || page.inDoubt
	case kind == "text/plain", kind == "", kind == "text", strings.HasPrefix(kind, "multipart/"):
		body := clean(text(params["charset"]))
		if strings.EqualFold(params["format"], "flowed") {
			body = unflow(body, strings.EqualFold(params["delsp"], "yes"))
		}
		c.texts = append(c.texts, body)
	}
	return nil
}

func htmlCharset(data []byte, declared string) string {
	if declared == "" {
		if m := metaCharset.FindSubmatch(data[:min(len(data), 2048)]); m != nil {
			return string(m[1])
		}
	}
	return declared
}
