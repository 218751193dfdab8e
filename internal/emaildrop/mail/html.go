package mail

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page is what an HTML part holds.
type page struct {
	text    string
	linked  []string // JSON-LD
	inDoubt bool     // some text was left out that may not be hidden
}

// readHTML returns the text that source shows, with ">" before quoted lines.
// In a reply, every blockquote is a quote.
func readHTML(source string, reply bool) (page, error) {
	if strings.Count(source, "<") > maxTags {
		return page{}, errTags
	}
	doc, err := html.ParseWithOptions(withBudget(strings.NewReader(source), maxHTMLWork+8*len(source)), html.ParseOptionEnableScripting(false))
	if errors.Is(err, ErrTooComplex) {
		return page{}, err
	} else if err != nil {
		return page{}, fmt.Errorf("%w: %w", ErrTooComplex, err)
	}
	var p page
	r := renderer{reply: reply, spans: map[*html.Node]string{}}
	for n := range doc.Descendants() {
		switch {
		case n.FirstChild == nil:
		case n.DataAtom == atom.Style && appliesOnScreen(attr(n, "media")):
			r.sheet.add(n.FirstChild.Data)
		case n.DataAtom == atom.Script && strings.EqualFold(attr(n, "type"), "application/ld+json"):
			p.linked = append(p.linked, n.FirstChild.Data)
		}
	}
	r.sheet.root, r.sheet.opaque = doc.LastChild, map[*html.Node]lifted{}
	for r.sheet.root.Type != html.ElementNode {
		r.sheet.root = r.sheet.root.PrevSibling
	}
	p.text = r.inner(doc, defaultLook)
	if len(r.sheet.opaque) > 0 {
		r.sheet.placed, r.sheet.covered = 0, covers(r.sheet.opaque)
		clear(r.spans)
		p.text = r.inner(doc, defaultLook)
	}
	p.inDoubt = r.inDoubt
	if r.work > maxHTMLWork {
		return page{}, errTangled
	}
	if r.sheet.work > maxStyleWork {
		return page{}, fmt.Errorf("%w: its style sheets have too many rules", ErrTooComplex)
	}
	return p, nil
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// A flow gathers text. Breaks and spaces are written only when the next word comes, so that they never pile up.
type flow struct {
	text   []byte
	breaks int
	space  bool
}

func (f *flow) lineBreaks(n int) { f.breaks = max(f.breaks, n) }

func (f *flow) write(s string) {
	switch {
	case s == "":
		return
	case len(f.text) == 0:
	case f.breaks > 0:
		f.text = append(f.text, "\n\n"[:min(f.breaks, 2)]...)
	case f.space:
		f.text = append(f.text, ' ')
	}
	f.text = append(f.text, s...)
	f.breaks = 0
	f.space = false
}

func (f *flow) words(s string, keepLines bool) {
	for s != "" {
		i := strings.IndexFunc(s, isSpace)
		if i < 0 {
			f.write(s)
			return
		}
		f.write(s[:i])
		if keepLines && s[i] == '\n' {
			f.breaks++
		}
		f.space = true
		s = s[i+1:]
	}
}

type renderer struct {
	sheet   sheet
	reply   bool
	inDoubt bool
	work    int                   // bytes handled, which nesting and unclosed tags multiply
	spans   map[*html.Node]string // the first cell of a row above, which reaches down to this one
}

// inner returns the text of n's children.
func (r *renderer) inner(n *html.Node, l look) string {
	var f flow
	r.children(&f, n, l)
	if !r.spend(len(f.text)) {
		return ""
	}
	return string(f.text)
}

// spend adds to the work done, and reports whether it is still within the limit.
func (r *renderer) spend(bytes int) bool {
	r.work += bytes
	return r.work <= maxHTMLWork
}

func (r *renderer) children(f *flow, n *html.Node, l look) {
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.ElementNode:
			r.element(f, c, l)
		case c.Type == html.TextNode && l.legible() && l.sure():
			f.words(clean(c.Data), l.keepLines)
		case c.Type == html.TextNode && isBlank(c.Data):
			f.space = true
		case c.Type == html.TextNode && l.legible():
			r.inDoubt = true
		}
	}
}

func (r *renderer) element(f *flow, n *html.Node, parent look) {
	for _, a := range n.Attr {
		if !r.spend(len(a.Val)) {
			return
		}
	}
	l, shown := parent.of(n, &r.sheet)
	if !shown {
		return
	}
	gap := breaksAround(n)
	f.lineBreaks(gap)
	switch {
	case n.DataAtom == atom.Br:
		f.breaks++
	case n.DataAtom == atom.Tr:
		r.row(f, n, l)
	case n.DataAtom == atom.A:
		start := len(f.text)
		r.children(f, n, l)
		href := strings.ReplaceAll(oneLine(attr(n, "href")), " ", "%20")
		if shown := f.text[start:]; len(shown) > 0 && isWebLink(href) && !bytes.Contains(shown, []byte(strings.TrimSuffix(href, "/"))) {
			f.text = append(f.text, " <"+href+">"...)
		}
	case r.isQuote(n):
		if text := r.inner(n, l); text != "" {
			f.write("> " + strings.ReplaceAll(text, "\n", "\n> "))
		}
	default:
		r.children(f, n, l)
	}
	f.lineBreaks(gap)
}

func isWebLink(s string) bool {
	return strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}

// isQuote reports whether n holds an earlier mail. Outside replies, a plain blockquote only indents.
func (r *renderer) isQuote(n *html.Node) bool {
	if n.DataAtom == atom.Div && r.reply && strings.Contains(attr(n, "class"), "gmail_quote") {
		for c := range n.ChildNodes() {
			if c.DataAtom == atom.Blockquote || strings.Contains(attr(c, "class"), "gmail_attr") {
				return false // the quote or the marker inside says what it is
			}
		}
		return true
	}
	return n.DataAtom == atom.Blockquote &&
		(r.reply || attr(n, "type") == "cite" || strings.Contains(attr(n, "class"), "_quote"))
}

// row writes a row of data as one line, and a row that lays out a page cell by cell.
func (r *renderer) row(f *flow, tr *html.Node, parent look) {
	var cells []string
	if text, ok := r.spans[tr]; ok {
		cells = append(cells, text)
	}
	for c := range tr.ChildNodes() {
		if c.Type != html.ElementNode {
			continue
		}
		if l, shown := parent.of(c, &r.sheet); shown {
			if text := r.inner(c, l); text != "" || len(cells) > 0 {
				cells = append(cells, text)
				if len(cells) == 1 {
					r.span(tr, text, number(attr(c, "rowspan")))
				}
			}
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > 1 && !slices.ContainsFunc(cells, isLayout) {
		f.write(oneLine(strings.Join(cells, " | ")))
		return
	}
	for _, cell := range cells {
		f.write(cell)
		f.lineBreaks(1)
	}
}

// span repeats a short first cell, such as a day, in the rows below tr that it covers.
func (r *renderer) span(tr *html.Node, text string, rows int) {
	for n := tr.NextSibling; n != nil && rows > 1 && len(text) < 80; n = n.NextSibling {
		if n.DataAtom == atom.Tr {
			r.spans[n] = text
			rows--
		}
	}
}

func isLayout(cell string) bool {
	lines := strings.Count(strings.ReplaceAll(cell, "\n\n", "\n"), "\n") + 1
	return lines > 4 || lines > 1 && (strings.Contains(cell, " | ") || strings.Contains(cell, "\n>"))
}

// breaksAround returns 1 for an element on its own line, and 2 for a paragraph.
func breaksAround(n *html.Node) int {
	switch n.DataAtom {
	case atom.P:
		if strings.HasPrefix(attr(n, "class"), "Mso") { // Outlook makes a paragraph of each line
			if n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Data == "o:p" {
				return 2
			}
			return 1
		}
		return 2
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Hr:
		return 2
	case atom.Div, atom.Table, atom.Tr, atom.Caption, atom.Ul, atom.Ol, atom.Li, atom.Dl, atom.Dt, atom.Dd,
		atom.Blockquote, atom.Pre, atom.Center, atom.Address, atom.Section, atom.Article, atom.Header, atom.Footer,
		atom.Main, atom.Nav, atom.Aside, atom.Figure, atom.Figcaption, atom.Form, atom.Fieldset, atom.Summary:
		return 1
	}
	return 0
}
