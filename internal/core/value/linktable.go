package value

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// A linkTable lists where each term of a link stands. It reads only around the dots
// of a text, so it is much quicker to make than a [textTable].
//
// A term is ASCII letters and digits with only joints between them, such as a host with its path, or
// a value in a query. One that has a dot is a name. Wherever a link stands whole, so does each of its terms.
type linkTable struct {
	postings []linkPosting          // the first is none
	latest   *[1 << termBits]uint32 // each term's last posting
	counts   *[1 << termBits]uint8  // of each term's postings, up to commonTerm
	read     int                    // how many passages have been indexed
}

type linkPosting struct{ passage, offset, previous uint32 }

// commonTerm is how many places of one term are listed. A term with so many, such as "a.test/find", tells no links apart.
const commonTerm = 64

// hasLinkTerms reports whether v is a link that a [linkTable] may find.
func hasLinkTerms(v Value) bool { return v.Kind == URL && strings.IndexByte(v.Key, '.') >= 0 }

// hasDefaultPort reports whether a link is written with a port that its key leaves out.
func hasDefaultPort(link Value) bool {
	return strings.Count(link.Raw, ":") > len(":")+strings.Count(link.Key, ":") // One follows the scheme.
}

var (
	inTerm  = byteset.Of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" + joints)
	isJoint = byteset.Of(joints)
)

// joints continue a link or a name, so no link that stands whole has one between itself and a letter or digit.
const joints = "./-_"

// eachLinkTerm visits the offset and a hash of each term from a name to the next white space or quote.
// A link may begin at any name. The hash of any other term also covers those back to the last name, so
// that "?x=1&y=2" tells a link from others even where each of its words is common.
func eachLinkTerm(text string, visit func(offset int, term uint16)) {
	goesOn := func(at int) bool { return at < len(text) && text[at] > ' ' && text[at] != '"' }
	for at := 0; ; {
		n := strings.IndexByte(text[at:], '.')
		if n < 0 {
			return
		}
		at += n
		if !goesOn(at + 1) { // It ends a sentence.
			at++
			continue
		}
		at = inTerm.Start(text, at)
		for hash, hasBegun := uint32(0), false; goesOn(at); {
			if !isAlnum(text[at]) {
				at++
				continue
			}
			start := at
			at = inTerm.End(text, at)
			term := text[start:isJoint.Start(text, at)]
			if strings.Contains(term, ".") {
				hash, hasBegun = 0, true
			}
			if hasBegun {
				hash = addToHash(hash, term)
				visit(start, uint16(hash>>(32-termBits)))
			}
		}
	}
}

// addToHash ignores letter case.
func addToHash(hash uint32, term string) uint32 {
	for i := range len(term) {
		hash = (hash ^ uint32(term[i]|0x20)) * 0x9e3779b1
	}
	return hash
}

func (t *linkTable) extend(passages []*Passage) {
	if t.latest == nil {
		*t = linkTable{postings: make([]linkPosting, 1), latest: new([1 << termBits]uint32), counts: new([1 << termBits]uint8)}
	}
	for ; t.read < len(passages); t.read++ {
		eachLinkTerm(passages[t.read].Text, t.add)
	}
}

func (t *linkTable) add(offset int, term uint16) {
	if t.counts[term] == commonTerm {
		return
	}
	t.postings = append(withRoom(t.postings, 1), linkPosting{uint32(t.read), uint32(offset), t.latest[term]})
	t.latest[term] = uint32(len(t.postings) - 1)
	t.counts[term]++
}

// eachPlace visits, in order, parts of the passages such that each occurrence of a link lies within
// one. If even its rarest term is common, it stops early and reports false.
func (t *linkTable) eachPlace(link Value, passages []*Passage, from, to int, visit func(Hit) (more bool)) bool {
	rarest := -1
	eachLinkTerm(strings.TrimSuffix(link.Key, "/"), func(_ int, term uint16) {
		if rarest < 0 || t.counts[term] < t.counts[rarest] {
			rarest = int(term)
		}
	})
	if rarest < 0 || hasDefaultPort(link) { // Such a link has other terms where it stands as written.
		return false
	}
	places := make([]uint32, 0, commonTerm)
	for n := t.latest[rarest]; n != 0; n = t.postings[n].previous {
		places = append(places, n)
	}
	reach := max(len(link.Key), len(link.Raw))
	for _, n := range slices.Backward(places) {
		passage, offset := int(t.postings[n].passage), int(t.postings[n].offset)
		if passage >= to {
			return true
		}
		text := passages[passage].Text
		if passage >= from && !visit(Hit{passage, text, Span{max(0, offset-reach), min(len(text), offset+reach)}}) {
			return true
		}
	}
	return len(places) < commonTerm
}
