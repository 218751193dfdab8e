package value

import (
	"strings"
)

// A linkTable lists where each word of a link's path or query stands. It reads only from a slash to
// the next white space, so it is much quicker to make than a [textTable].
//
// A word is a run of ASCII letters and digits. Wherever a link stands whole, so does each word after its host.
type linkTable struct {
	postings []linkPosting // in the order of the text; the first is none
	chains   *[1 << termBits]linkChain
	read     int // how many passages have been indexed
}

type linkPosting struct{ passage, offset, next uint32 }

type linkChain struct{ first, last, length uint32 }

// tailOf returns what follows a link's host.
func tailOf(link Value) string {
	_, tail := splitHost(link.Key)
	return tail
}

// hasLinkTerms reports whether v is a link with a word after its host, in each spelling that is searched for.
func hasLinkTerms(v Value) bool {
	if v.Kind != URL {
		return false
	}
	tail := tailOf(v)
	isWrittenAlike := v.scheme == "" || strings.HasSuffix(v.Raw, strings.TrimPrefix(tail, "/")) && strings.Contains(v.Raw, "://")
	return isWrittenAlike && strings.ContainsFunc(tail, func(r rune) bool { return r < 0x80 && isAlnum(byte(r)) })
}

// eachLinkTerm visits the offset and a hash of each word that follows a slash, with no white space between.
func eachLinkTerm(text string, visit func(offset int, term uint16)) {
	for at := 0; ; {
		n := strings.IndexByte(text[at:], '/')
		if n < 0 {
			return
		}
		for at += n; at < len(text) && text[at] > ' '; {
			start, hash := at, uint32(0)
			for ; at < len(text) && isAlnum(text[at]); at++ {
				hash = (hash ^ uint32(text[at]|0x20)) * 0x9e3779b1
			}
			if at > start {
				visit(start, uint16(hash>>(32-termBits)))
			} else {
				at++
			}
		}
	}
}

func (t *linkTable) extend(passages []*Passage) {
	if t.chains == nil {
		*t = linkTable{postings: make([]linkPosting, 1), chains: new([1 << termBits]linkChain)}
	}
	for ; t.read < len(passages); t.read++ {
		eachLinkTerm(passages[t.read].Text, t.add)
	}
}

func (t *linkTable) add(offset int, term uint16) {
	c, n := &t.chains[term], uint32(len(t.postings))
	t.postings = append(withRoom(t.postings, 1), linkPosting{passage: uint32(t.read), offset: uint32(offset)})
	if c.length == 0 {
		c.first = n
	} else {
		t.postings[c.last].next = n
	}
	c.last = n
	c.length++
}

// eachPlace visits, in order, parts of the passages such that each occurrence of a link lies within
// one. If even its rarest word is common, it stops early and reports false.
func (t *linkTable) eachPlace(link Value, passages []*Passage, from, to int, visit func(Hit) (more bool)) bool {
	const mostPlaces = 64
	var rarest *linkChain
	eachLinkTerm(tailOf(link), func(_ int, term uint16) {
		if c := &t.chains[term]; rarest == nil || c.length < rarest.length {
			rarest = c
		}
	})
	reach := max(len(link.Key), len(link.Raw))
	n := rarest.first
	for range mostPlaces {
		posting := t.postings[n]
		passage, offset := int(posting.passage), int(posting.offset)
		if n == 0 || passage >= to {
			return true
		}
		text := passages[passage].Text
		if passage >= from && !visit(Hit{passage, text, Span{max(0, offset-reach), min(len(text), offset+reach)}}) {
			return true
		}
		n = posting.next
	}
	return false
}
