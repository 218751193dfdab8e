package value

import (
	"cmp"
	"crypto/sha256"
	"html"
	"net/url"
	"regexp"
	"strings"
)

// reference matches the target of an HTML or Markdown link, in its last group that matched.
var reference = regexp.MustCompile(`(?i)\b(?:href|src|action)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))|\]\(([^\s()]+)[\s)]`)

// Site returns the host and port of a URL, without a leading "www.", and nothing for any other value.
func (v Value) Site() string {
	if v.Kind != URL {
		return ""
	}
	host, _ := splitHost(v.Key)
	return strings.TrimPrefix(host, "www.")
}

// maxBase bounds the address of a page with relative links, since each is resolved against it.
const maxBase = 2048

// A Page is the links of a text that came from a URL.
type Page struct {
	links map[linkID]Span
}

// A linkID stands for a URL, in less room than a long one takes.
type linkID struct {
	scheme string
	key    [sha256.Size]byte
}

// NewPage resolves the links of the text at a URL.
func NewPage(text string, address Value) *Page {
	p := &Page{map[linkID]Span{}}
	base, err := url.Parse(cmp.Or(address.scheme, "http") + "://" + address.Key)
	if err != nil || len(address.Key) > maxBase {
		return p
	}
	for _, match := range reference.FindAllStringSubmatchIndex(text, -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		at := Span{match[len(match)-2], match[len(match)-1]}
		if target, err := base.Parse(html.UnescapeString(text[at.Start:at.End])); err == nil {
			link := Link(target.String())
			p.links[linkID{target.Scheme, sha256.Sum256([]byte(link.Key))}] = at
		}
	}
	return p
}

// Find returns where the page links to v.
func (p *Page) Find(v Value) (Span, bool) {
	key := sha256.Sum256([]byte(v.Key))
	for _, scheme := range []string{"http", "https"} {
		if at, ok := p.links[linkID{scheme, key}]; ok && schemeServes(scheme, v.scheme) {
			return at, true
		}
	}
	return Span{}, false
}

// SeenFrom returns the link to look for in a page. One that came over http has
// shown its links to the network already, so they may be followed over http too.
func (v Value) SeenFrom(page Value) Value {
	if page.scheme == "http" && v.scheme == "http" {
		v.scheme = "https"
	}
	return v
}
