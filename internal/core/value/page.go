package value

import (
	"cmp"
	"crypto/sha256"
	"html"
	"iter"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// reference matches an HTML or Markdown link at the start of a text. Its target is the last group that matched.
var reference = lazy.Regexp(`(?i)^(?:(?:href|src|action)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))|\]\(([^\s()]+)[\s)])`)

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

// A Page holds the position of each link in a text that was fetched from a URL.
type Page map[linkID]Span

type linkID struct{ scheme, digest string }

// Digest returns a hash of v's key, which takes less memory than a long key.
func (v Value) Digest() string {
	sum := sha256.Sum256([]byte(v.Key))
	return string(sum[:])
}

// Digests returns the [Value.Digest] of each link.
func (p Page) Digests() (digests []string) {
	for id := range p {
		digests = append(digests, id.digest)
	}
	return digests
}

// NewPage resolves the links of the text at a URL.
func NewPage(text string, address Value) Page {
	p := Page{}
	base, err := url.Parse(cmp.Or(address.scheme, "http") + "://" + address.Key)
	if err != nil || len(address.Key) > maxBase {
		return p
	}
	for at := range references(text) {
		if target, err := base.Parse(html.UnescapeString(text[at.Start:at.End])); err == nil {
			p[linkID{target.Scheme, Link(target.String()).Digest()}] = at
		}
	}
	return p
}

// references yields the target of each link in a text.
func references(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for at := 0; at+3 < len(text); at++ {
			if !mayOpenReference(text, at) {
				continue
			}
			match := reference().FindStringSubmatchIndex(text[at:])
			if match == nil {
				continue
			}
			for match[len(match)-1] < 0 {
				match = match[:len(match)-2]
			}
			if !yield(Span{at + match[len(match)-2], at + match[len(match)-1]}) {
				return
			}
			at += match[1] - 1
		}
	}
}

// mayOpenReference is a quick test of whether a link may start at text[at]. It saves running the slow
// regular expression at most offsets.
func mayOpenReference(text string, at int) bool {
	switch string([]byte{text[at] | 0x20, text[at+1] | 0x20, text[at+2] | 0x20}) {
	case "hre", "src", "act":
		return at == 0 || !isAlnum(text[at-1]) && text[at-1] != '_'
	}
	return text[at] == ']' && text[at+1] == '('
}

// Find returns where the page links to v.
func (p Page) Find(v Value) (Span, bool) {
	for _, scheme := range []string{"http", "https"} {
		if at, ok := p[linkID{scheme, v.Digest()}]; ok && schemeServes(scheme, v.scheme) {
			return at, true
		}
	}
	return Span{}, false
}

// SeenFrom returns the form of v to look for in a page. A page that came over plain http has already
// shown its links to the network, so its https links may be followed over http too.
func (v Value) SeenFrom(page Value) Value {
	if page.scheme == "http" && v.scheme == "http" {
		v.scheme = "https"
	}
	return v
}
