package mail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
)

// Limits, all far above what people send.
const (
	maxParts      = 2000     // in a mail, with those of the mails attached to it
	maxMultiparts = 50       // in one message, which bounds their nesting
	maxAttached   = 20       // mails, each inside the last
	maxText       = 16 << 20 // bytes of one message's text
	maxLines      = 1_000_000
	maxTags       = 200_000   // in one HTML part
	maxHTMLWork   = 192 << 20 // bytes built while parsing one, besides eight times its size; and as many while laying it out
	maxField      = 4000      // bytes of a subject, a sender, an id or a part's type
)

var (
	errParts      = fmt.Errorf("%w: it has more than %d parts", ErrTooComplex, maxParts)
	errMultiparts = fmt.Errorf("%w: it nests or holds more than %d multiparts", ErrTooComplex, maxMultiparts)
	errLines      = fmt.Errorf("%w: its text has more than %d lines", ErrTooComplex, maxLines)
	errText       = fmt.Errorf("%w: its text is longer than %d MiB", ErrTooComplex, maxText>>20)
	errTags       = fmt.Errorf("%w: its HTML has more than %d tags", ErrTooComplex, maxTags)
	errTangled    = fmt.Errorf("%w: its HTML nests or repeats too much", ErrTooComplex)
	errField      = fmt.Errorf("%w: a part's type or name is longer than %d bytes", ErrTooComplex, maxField)
	errZones      = fmt.Errorf("%w: its calendars have too many time zones, or over %d listed dates", ErrTooComplex, maxZoneWork/extraDateWork)
	errAttached   = fmt.Errorf("%w: attached mails nest more than %d deep", ErrTooComplex, maxAttached)

	metaCharset = regexp.MustCompile(`(?i)<meta[^>]+charset=["']?([\w-]+)`)
)

// A mimeReader reads a mail and those attached to it.
type mimeReader struct {
	parts, zoneWork int
	pdfs            int
	pdfTime         time.Duration // spent on them so far
}

// content is what the parts of one message hold.
type content struct {
	reply     bool
	inDoubt   bool // some of its HTML text was left out because it may be hidden
	texts     []string
	markup    []string
	linked    []string // JSON-LD
	calendars []string
	attached  [][]byte
	pdfs      [][]byte
	winmails  [][]byte
	unread    []string // reports of the files that are passed over
}

func (r *mimeReader) message(data []byte, depth int) (*Mail, error) {
	if depth > maxAttached {
		return nil, errAttached
	}
	root, err := readParts(data)
	if err != nil {
		return nil, err
	}
	m := fromHeader(root)
	c := content{reply: m.isReply()}
	if err := r.collect(&c, root, true); err != nil {
		return nil, err
	}
	if err := r.unpack(&c); err != nil {
		return nil, err
	}
	m.markup = c.markup
	m.drop(c.unread...)
	if c.inDoubt {
		m.drop(droppedInDoubt)
	}
	lines, err := splitLines(strings.Join(c.texts, "\n\n"))
	if err != nil {
		return nil, err
	}
	if err := m.addText(lines, Part{Subject: m.Subject, Date: m.Date}, 0); err != nil {
		return nil, err
	}
	for _, data := range c.pdfs {
		r.addPDF(m, data)
	}
	for _, text := range c.calendars {
		events, whole := invitations(text, m.Subject, m.Date.Location(), &r.zoneWork)
		if r.zoneWork > maxZoneWork {
			return nil, errZones
		}
		m.addEvents(events)
		if !whole {
			m.drop("an event in an attached calendar, since it cannot be read; open the attachment yourself")
		}
	}
	m.addEvents(m.reservations(c.linked))
	for _, data := range c.attached {
		inner, err := r.message(data, depth+1)
		if err != nil {
			return nil, err
		}
		m.addAttached(inner, c.reply)
	}
	return m, nil
}

func fromHeader(root *enmime.Part) *Mail {
	h := root.Header
	m := &Mail{
		ID:      strings.Trim(cutField(h.Get("Message-Id")), "<> "),
		Subject: headerText(h.Get("Subject")),
		Date:    sentAt(h.Get("Date"), time.Time{}),
		Thread:  messageIDs(h.Get("References")),
	}
	if ids := messageIDs(h.Get("Message-Id")); len(ids) > 0 {
		m.ID = ids[0]
	}
	if ids := messageIDs(h.Get("In-Reply-To")); len(ids) > 0 && !slices.Contains(m.Thread, ids[0]) {
		m.Thread = append(m.Thread, ids...)
	}
	m.From, m.Name = sender(h.Get("From"))
	m.Verified, m.Unauthentic = authentication(h.Values("Authentication-Results"), m.From)
	m.Marks = readMarks(h)
	return m
}

func (m *Mail) isReply() bool {
	return replyPrefix.MatchString(m.Subject) || len(m.Thread) > 0 && !forwardPrefix.MatchString(m.Subject)
}

// addAttached adds a mail that m forwards, or that m answers and attaches in place of a quote.
func (m *Mail) addAttached(inner *Mail, reply bool) {
	answered := reply && slices.Contains(m.Thread, inner.ID)
	for _, p := range inner.Parts {
		if answered {
			m.addQuoted(p.Text)
			continue
		}
		if p.Date.IsZero() {
			p.Date = m.Date
		}
		m.Parts = append(m.Parts, p)
	}
	m.addQuoted(inner.Quoted)
	if !answered {
		m.Unauthentic = m.Unauthentic || inner.Unauthentic
		m.noteForward(inner.From)
		m.noteForward(inner.Origin)
		m.addEvents(inner.Events)
		m.drop(inner.Dropped...)
	}
}

// readParts parses a message's tree and undoes transfer encodings. It leaves
// charsets alone, by calling every part UTF-8: enmime's guess at one costs more
// than all the rest of reading a mail.
func readParts(data []byte) (*enmime.Part, error) {
	boundaries, tooLong := map[string]bool{}, false
	mediaType := func(value string) (string, map[string]string, []string, error) {
		tooLong = tooLong || len(value) > maxField
		if tooLong {
			return "", nil, nil, errField
		}
		kind, params := contentType(value)
		if b := params["boundary"]; b != "" {
			boundaries[b] = true
			if len(boundaries) > maxMultiparts {
				return "", nil, nil, errMultiparts
			}
		}
		params["charset"] = "utf-8"
		return kind, params, nil, nil
	}
	root, err := enmime.NewParser(
		enmime.SetCustomParseMediaType(mediaType),
		enmime.DisableCharacterDetection(true),
		enmime.MaxMIMEParts(maxParts),
		enmime.MultipartWOBoundaryAsSinglePart(true),
		enmime.SkipMalformedParts(true),
		enmime.SetReadPartErrorPolicy(func(*enmime.Part, error) bool { return true }), // keep what precedes damage
	).ReadParts(bytes.NewReader(data))
	if _, tooMany := errors.AsType[*enmime.TooManyPartsError](err); tooMany {
		return nil, errParts
	}
	switch {
	case tooLong:
		return nil, errField
	case len(boundaries) > maxMultiparts:
		return nil, errMultiparts
	case err != nil:
		return nil, fmt.Errorf("malformed mail: %w", err)
	case root.Boundary != "" && root.FirstChild == nil && len(root.Content) == 0:
		return nil, errors.New("malformed mail: its body has none of the parts that its header announces")
	}
	return root, nil
}

// contentType reads a Content-Type. One beyond repair keeps its type and loses its parameters.
func contentType(value string) (string, map[string]string) {
	if value != "" {
		if kind, params, _, err := mediatype.Parse(value); err == nil && params != nil {
			return kind, params
		}
	}
	kind, _, _ := strings.Cut(value, ";")
	return strings.ToLower(strings.TrimSpace(kind)), map[string]string{}
}

// collect adds p to c. shown is false in an alternative that the reader's program passes over.
func (r *mimeReader) collect(c *content, p *enmime.Part, shown bool) error {
	r.parts++
	if r.parts > maxParts {
		return errParts
	}
	if p.FirstChild == nil {
		return c.add(p, shown)
	}
	var only *enmime.Part
	if p.ContentType == "multipart/alternative" {
		only = shownAlternative(p)
	}
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		if err := r.collect(c, child, shown && (only == nil || child == only)); err != nil {
			return err
		}
	}
	return nil
}

// shownAlternative returns the alternative that mail programs show: the last with HTML, or else the
// last with text. The reader never sees the others, so an attacker could put anything in them.
func shownAlternative(p *enmime.Part) *enmime.Part {
	var rich, plain *enmime.Part
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		if holds(child, "text/html") {
			rich = child
		} else if holds(child, "text/plain") {
			plain = child
		}
	}
	return cmp.Or(rich, plain)
}

func holds(p *enmime.Part, kind string) bool {
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		if holds(child, kind) {
			return true
		}
	}
	return p.ContentType == kind && len(bytes.TrimSpace(p.Content)) > 0
}
