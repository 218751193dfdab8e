// Package launder recognises text that a model wrote, when it comes back in a
// place that would otherwise be trusted: a summary, a trimmed history, a
// sub-agent's prompt. It keeps only hashes.
package launder

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Print is the hash of a run of words. Letter case, punctuation and JSON
// escapes do not count, so a text keeps its prints when an application rewraps it.
type Print = uint64

// Runs are measured in the bytes of their letters.
const (
	// long is a run that a user would not type by chance: about ten English
	// words, or sixteen Japanese characters. It is recognised anywhere.
	long = 48
	// A shorter text, of at least short bytes, is recognised only as a whole, and only between line ends,
	// quotes, tags or other punctuation. An address may be shorter still.
	short, shortAddress = 12, 5
	heaviestWord        = 12
)

// delimiters set a text apart by themselves. Other marks, which also join the
// words of an address, do so beside a space.
const delimiters = "\n\r\t\"'`:<>[](){}=|*“”「」『』【】（）：。、"

// A word is a run of letters and digits, or one character of a script without spaces.
type word struct {
	start, end int
	apart      bool   // a delimiter stands before it
	before     uint64 // the rolling hash of all words before it
	weight     int    // of all words before it
}

const (
	base = 0x9e3779b97f4a7c15
	ring = 128 // a run has at most long words, and a text's head as many again
)

var powers = func() (p [ring]uint64) {
	p[0] = 1
	for i := 1; i < ring; i++ {
		p[i] = p[i-1] * base
	}
	return p
}()

// A cursor has just read a word, and remembers those before it.
type cursor struct {
	scope  uint64
	words  [ring]word
	n      int // words so far
	first  int // where the shortest long run that ends here starts; -1 if there is none yet
	hash   uint64
	weight int
}

var cursors = sync.Pool{New: func() any { return new(cursor) }}

func (c *cursor) at(i int) *word { return &c.words[uint(i)%ring] }

// print returns the print of the run from word i to here.
func (c *cursor) print(i int) Print { return (c.hash - c.at(i).before*powers[c.n-i]) ^ c.scope }

// add appends a word, whose letters have a hash and a size in bytes.
func (c *cursor) add(w word, hash uint64, size int) {
	w.before, w.weight = c.hash, c.weight
	*c.at(c.n) = w
	c.n++
	c.hash = c.hash*base + (hash ^ hash>>29)
	c.weight += min(size, heaviestWord)
	for c.first+1 < c.n && c.weight-c.at(c.first+1).weight >= long {
		c.first++
	}
}

// walk calls visit after each word of text, saying whether a delimiter or the end follows.
func walk(scope uint64, text string, visit func(c *cursor, apart bool)) {
	c := cursors.Get().(*cursor)
	defer cursors.Put(c)
	c.scope, c.n, c.first, c.hash, c.weight = scope, 0, -1, 0, 0 // each word is written before it is read
	start, _ := skipGap(text, 0)
	for apart := true; start < len(text); {
		end, hash, size := readWord(text, start)
		c.add(word{start: start, end: end, apart: apart}, hash, size)
		start, apart = skipGap(text, end)
		visit(c, apart || start == len(text))
	}
}

// skipGap returns where the next word starts, and whether what it skipped sets that word apart.
func skipGap(text string, at int) (start int, apart bool) {
	var space, mark bool
	for at < len(text) {
		if text[at] == ' ' {
			space = true
			at++
			continue
		}
		if asciiLower[text[at]] != 0 {
			break
		}
		r, n := runeAt(text, at)
		if letter, _ := classify(r); letter {
			break
		}
		space = space || r == ' '
		mark = mark || r != ' '
		apart = apart || strings.ContainsRune(delimiters, r)
		at += n
	}
	return at, apart || space && mark
}

// asciiLower has each ASCII letter and digit in lower case, and zero for any other byte.
var asciiLower = func() (lower [256]byte) {
	for r := range rune(utf8.RuneSelf) {
		if letter, _ := classify(r); letter {
			lower[r] = byte(unicode.ToLower(r))
		}
	}
	return lower
}()

// readWord returns where the word at start ends, its FNV-1a hash in lower case, and its size in bytes.
func readWord(text string, start int) (end int, hash uint64, size int) {
	const prime = 0x100000001b3
	hash = 0xcbf29ce484222325
	for end = start; end < len(text) && text[end] != ' '; {
		if c := asciiLower[text[end]]; c != 0 { // Most letters need no decoding.
			hash = (hash ^ uint64(c)) * prime
			size++
			end++
			continue
		}
		r, n := runeAt(text, end)
		letter, alone := classify(r)
		switch {
		case !letter, alone && end > start:
			return end, hash, size
		case alone: // Scripts without spaces have no case.
			return end + n, (hash ^ uint64(r)) * prime, utf8.RuneLen(r)
		}
		hash = (hash ^ uint64(unicode.ToLower(r))) * prime
		size += utf8.RuneLen(r)
		end += n
	}
	return end, hash, size
}

// runeAt decodes a character, which may be written as a JSON escape, and returns its length in text.
func runeAt(text string, at int) (rune, int) {
	if text[at] == '\\' {
		return rawjson.EscapeAt(text[at:])
	}
	return utf8.DecodeRuneInString(text[at:])
}

func classify(r rune) (letter, alone bool) {
	if r < utf8.RuneSelf {
		return uint32((r|0x20)-'a') < 26 || uint32(r-'0') < 10, false
	}
	if '一' <= r && r <= '龥' || 'ぁ' <= r && r <= 'ゖ' { // This covers most such characters without a table look-up.
		return true, true
	}
	letter = unicode.IsLetter(r) || unicode.IsDigit(r)
	return letter, letter && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Prints appends the prints of a text. Those of different scopes never match.
func Prints(prints []Print, scope uint64, text string) []Print {
	var whole Print
	weight := 0
	walk(scope, text, func(c *cursor, _ bool) {
		if weight < long { // The start of the text needs prints of its own, because no later run covers its first word.
			whole, weight = c.print(0), c.weight
		}
		if c.first >= 0 {
			prints = append(prints, c.print(c.first))
		}
	})
	if weight >= short || weight >= shortAddress && strings.ContainsAny(text, "@/") {
		prints = append(prints, whole)
	}
	return prints
}

// Find calls known with the prints that a text may hold, and returns the part
// of the text from the first that it accepts to the last.
func Find(scope uint64, text string, known func(Print) bool) (start, end int, found bool) {
	start = len(text)
	walk(scope, text, func(c *cursor, apart bool) {
		try := func(i int) bool {
			if !known(c.print(i)) {
				return false
			}
			start, end, found = min(start, c.at(i).start), c.at(c.n-1).end, true
			return true
		}
		if c.first >= 0 && try(c.first) {
			for i := c.first - 1; i >= max(0, c.n-ring+1, c.first-heaviestWord); i-- {
				try(i)
			}
		}
		for i := c.n - 1; apart && i > c.first; i-- {
			if c.at(i).apart && c.weight-c.at(i).weight >= shortAddress {
				try(i)
			}
		}
	})
	return start, end, found
}
