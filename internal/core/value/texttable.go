package value

import (
	"math"
	"slices"
	"sort"
	"strings"
)

// A textTable cuts passages into blocks, and lists the blocks in which each term ends.
//
// Few terms are ever looked up, so a term's list is made only then. Until then its
// postings, one for each block, form a chain from the latest back to the first.
type textTable struct {
	blocks   []block
	first    []int // each passage's first block, and then the number of blocks
	chains   *[1 << termBits]chain
	previous []uint32 // for each posting, the one before it of the same term; posting 0 is none
	lists    map[uint16][]uint32
}

type block struct {
	passage, start int
	firstPosting   uint32
}

type chain struct{ latest, length uint32 }

const (
	termBits  = 16
	blockSize = 64 // in bytes that are not white space
)

func (t *textTable) extend(passages []*Passage) {
	if t.chains == nil {
		*t = textTable{first: []int{0}, chains: new([1 << termBits]chain), previous: []uint32{0}, lists: map[uint16][]uint32{}}
	}
	size := 0
	for _, p := range passages[len(t.first)-1:] {
		size += len(p.Text)
	}
	t.previous = withRoom(t.previous, size+size/4) // Most texts have no more terms than this.
	t.blocks = withRoom(t.blocks, size/blockSize+1)
	for n := len(t.first) - 1; n < len(passages); n++ {
		t.add(n, passages[n].Text)
	}
}

// withRoom is [slices.Grow] for a list that may get very long. That would grow
// it by a quarter at a time, and so copy it five times over.
func withRoom[T any](list []T, n int) []T {
	if len(list)+n <= cap(list) {
		return list
	}
	return slices.Grow(list, max(n, cap(list)))
}

func (t *textTable) add(passage int, text string) {
	var firstPosting uint32
	begin := func(start int) {
		firstPosting = uint32(len(t.previous))
		t.blocks = append(t.blocks, block{passage, start, firstPosting})
	}
	eachTerm(text, begin, func(term uint16, _ bool) {
		if c := &t.chains[term]; c.latest < firstPosting {
			t.previous = append(t.previous, c.latest)
			*c = chain{uint32(len(t.previous) - 1), c.length + 1}
		}
	})
	t.first = append(t.first, len(t.blocks))
}

// blocksWith returns, in order, the blocks in which a term ends.
func (t *textTable) blocksWith(term uint16) []uint32 {
	list, c := t.lists[term], t.chains[term]
	listed := len(list)
	for posting := c.latest; len(list) < int(c.length); posting = t.previous[posting] {
		after := sort.Search(len(t.blocks), func(b int) bool { return t.blocks[b].firstPosting > posting })
		list = append(list, uint32(after-1))
	}
	slices.Reverse(list[listed:])
	t.lists[term] = list
	return list
}

// eachTerm calls begin with the offset of each block of a text, and visit with a hash of each term.
// The terms are every run of four bytes, a sample of the runs of eight bytes, and every word of up to
// three bytes, which lets short values be found. Terms ignore letter case and white space, so a value
// has the same terms however it is wrapped.
func eachTerm(text string, begin func(int), visit func(term uint16, isWord bool)) {
	hash := func(bytes uint64) uint64 { return bytes * 0x9e3779b97f4a7c15 >> (64 - termBits - 2) }
	var latest uint64 // the latest eight bytes
	n, word := 0, 0
	for i := range len(text) {
		c := text[i]
		if isBlank(c) {
			continue
		}
		if n%blockSize == 0 {
			begin(i)
		}
		n++
		latest = latest<<8 | uint64(c|0x20)
		if n >= 4 {
			visit(uint16(hash(latest&math.MaxUint32)>>2), false)
		}
		if h := hash(latest); n >= 8 && h%4 == 0 {
			visit(uint16(h>>2), false)
		}
		if !isAlnum(c) {
			continue
		}
		word++
		if i+1 == len(text) || !isAlnum(text[i+1]) {
			if word < 4 {
				visit(uint16(hash(latest&(1<<(8*word)-1))>>2), true)
			}
			word = 0
		}
	}
}

// rarest returns the list of blocks for the rarest term of text. It reports false if text has no usable term.
func (t *textTable) rarest(text string, whole bool) (blocks []uint32, ok bool) {
	const reach = 1024 // enough to tell texts apart
	whole = whole && len(text) < 8
	var best uint16
	eachTerm(text[:min(len(text), reach)], func(int) {}, func(term uint16, isWord bool) {
		if (whole || !isWord) && (!ok || t.chains[term].length < t.chains[best].length) {
			best, ok = term, true
		}
	})
	if !ok {
		return nil, false
	}
	return t.blocksWith(best), true
}

// candidates returns a sorted list of blocks such that every occurrence of v touches one of them. It
// reports false if the index cannot narrow the search.
func (t *textTable) candidates(v Value) ([]uint32, bool) {
	key := strings.TrimPrefix(strings.TrimSuffix(v.Key, "/"), "#")
	list, ok := t.rarest(key, v.Kind != Fragment)
	if ok && (v.Kind == URL || v.Kind == Path) && !strings.Contains(lower(v.Raw), lower(key)) {
		asWritten, ok := t.rarest(v.Raw, false)
		list = slices.Concat(list, asWritten)
		slices.Sort(list)
		return list, ok
	}
	return list, ok
}

// eachPlace visits, in order, parts of the passages such that each occurrence of v lies within one.
func (t *textTable) eachPlace(v Value, passages []*Passage, from, to int, visit func(Hit) (more bool)) {
	list, ok := t.candidates(v)
	if !ok {
		eachPassage(passages, from, to, visit)
		return
	}
	reach := max(len(v.Key), len(v.Raw))/blockSize + 1 // in blocks
	next := t.first[from]
	at, _ := slices.BinarySearch(list, uint32(next))
	for ; at < len(list) && int(list[at]) < t.first[to]; at++ {
		b := int(list[at])
		if b < next {
			continue
		}
		n := t.blocks[b].passage
		place := Hit{n, passages[n].Text, Span{0, len(passages[n].Text)}}
		if b-reach > t.first[n] {
			place.Start = t.blocks[b-reach].start
		}
		next = min(b+reach, t.first[n+1])
		if next+reach < t.first[n+1] {
			place.End = t.blocks[next+reach].start
		}
		if !visit(place) {
			return
		}
	}
}
