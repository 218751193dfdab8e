package value

import (
	"cmp"
	"html"
	"net/url"
	"regexp"
	"strings"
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

// FindOnPage returns where the page at a URL links to v, absolutely or
// relatively. A page that came over http has shown its links to the network
// already, so they may be followed over http too.
func (v Value) FindOnPage(p *Passage, page Value) (Span, bool) {
	if page.scheme == "http" && v.scheme == "http" {
		v.scheme = "https"
	}
	if at, ok := v.findURL(p); ok {
		return at, true
	}
	base, err := url.Parse(cmp.Or(page.scheme, "http") + "://" + page.Key)
	if err != nil {
		return Span{}, false
	}
	for _, match := range reference.FindAllStringSubmatchIndex(p.Text, -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		at := Span{match[len(match)-2], match[len(match)-1]}
		if target, err := base.Parse(html.UnescapeString(p.Text[at.Start:at.End])); err == nil {
			if link := Link(target.String()); link.Key == v.Key && schemeServes(link.scheme, v.scheme) {
				return at, true
			}
		}
	}
	return Span{}, false
}
