package value

import (
	"cmp"
	"crypto/sha256"
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// reference matches the target of an HTML or Markdown link, in its last group that matched.
var reference = regexp.MustCompile(`(?i)\b(?:href|src|action)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))|\]\(([^\s()]+)[\s)]`)

// SameSite reports whether two URLs have the same host and port, apart from a leading "www.".
func (v Value) SameSite(other Value) bool {
	site := func(v Value) string {
		host, _ := splitHost(v.Key)
		return strings.TrimPrefix(host, "www.")
	}
	return v.Kind == URL && other.Kind == URL && site(v) == site(other)
}

// maxBase bounds the address of a page with relative links, since each is resolved against it.
const maxBase = 2048

// A Page is the text that came from a URL.
type Page struct {
	text     *Passage
	url      Value
	relative func() map[linkID]Span
}

// A linkID stands for a URL, in less room than a long one takes.
type linkID struct {
	scheme string
	key    [sha256.Size]byte
}

// NewPage returns the page at a URL. Its links are resolved once, when first needed.
func NewPage(text *Passage, url Value) *Page {
	p := &Page{text: text, url: url}
	p.relative = sync.OnceValue(p.resolve)
	return p
}

// Find returns where the page links to v, absolutely or relatively. A page that
// came over http has shown its links to the network already, so they may be
// followed over http too.
func (p *Page) Find(v Value) (Span, bool) {
	if p.url.scheme == "http" && v.scheme == "http" {
		v.scheme = "https"
	}
	if at, ok := v.findURL(p.text); ok {
		return at, true
	}
	for _, scheme := range []string{"http", "https"} {
		if at, ok := p.relative()[linkID{scheme, sha256.Sum256([]byte(v.Key))}]; ok && schemeServes(scheme, v.scheme) {
			return at, true
		}
	}
	return Span{}, false
}

func (p *Page) resolve() map[linkID]Span {
	base, err := url.Parse(cmp.Or(p.url.scheme, "http") + "://" + p.url.Key)
	if err != nil || len(p.url.Key) > maxBase {
		return nil
	}
	links := map[linkID]Span{}
	for _, match := range reference.FindAllStringSubmatchIndex(p.text.Text, -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		at := Span{match[len(match)-2], match[len(match)-1]}
		if target, err := base.Parse(html.UnescapeString(p.text.Text[at.Start:at.End])); err == nil {
			link := Link(target.String())
			links[linkID{target.Scheme, sha256.Sum256([]byte(link.Key))}] = at
		}
	}
	return links
}
