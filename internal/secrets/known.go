package secrets

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	minKnown     = 3  // a shorter value is never found
	minDisguised = 6  // a shorter value is found only plain, as a whole token
	minUnbounded = 10 // a shorter value, spread out, must start and end a word
	knownKind    = "secret field"
)

// findKnown finds known values as they are written and, by comparing
// skeletons, in disguise.
func findKnown(text string, known []string, decoded bool) (found []Match) {
	if len(known) == 0 {
		return nil
	}
	var textBuf [256]byte
	var formBuf [64]byte
	bones := skeleton(textBuf[:0], text, nil)
	inText, inBones := trigramsOf(text), trigramsOf(bones)
	var exact, disguised []pattern
	for _, k := range known {
		if len(k) >= minKnown && (!decoded || len(k) >= minDisguised) && mayHold(&inText, k) {
			exact = append(exact, pattern{k, k})
		}
		form := skeleton(formBuf[:0], k, nil)
		if len(k) < minDisguised || len(form) < minDisguised {
			continue
		}
		try := func() {
			if mayHold(&inBones, form) {
				disguised = append(disguised, pattern{string(form), k})
			}
		}
		try()
		rot13(form)
		try()
		rot13(form)
		reverse(form)
		try()
	}
	if exact != nil {
		search(text, exact, func(start, end int, value string) bool {
			ok := end-start >= minDisguised || isToken(text, start, end)
			if ok {
				found = append(found, Match{start, end, knownKind, value})
			}
			return ok
		})
	}
	if disguised != nil {
		var from []int
		search(string(skeleton(nil, text, &from)), disguised, func(i, j int, value string) bool {
			_, size := utf8.DecodeRuneInString(text[from[j-1]:])
			start, end := from[i], from[j-1]+size
			ok := j-i >= minUnbounded || end-start == j-i || isToken(text, start, end)
			if ok {
				found = append(found, Match{start, end, knownKind, value})
			}
			return ok
		})
	}
	return found
}

func isToken(text string, start, end int) bool {
	return !alnum.at(text, start-1) && !alnum.at(text, end)
}

// skeleton appends the letters and digits of s to dst, in lower case and normal
// width. If from is not nil, it receives the offset in s of each byte.
func skeleton(dst []byte, s string, from *[]int) []byte {
	for i, r := range s {
		if '！' <= r && r <= '～' {
			r -= '！' - '!'
		}
		switch {
		case r < utf8.RuneSelf:
			if alnum[r] {
				dst = append(dst, byte(r)|0x20) // digits have this bit already
			}
		case s[i] == barrier:
			dst = append(dst, barrier)
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
		}
		for from != nil && len(*from) < len(dst) {
			*from = append(*from, i)
		}
	}
	return dst
}

func rot13(b []byte) {
	for i, c := range b {
		if lower[c] {
			b[i] = 'a' + (c-'a'+13)%26
		}
	}
}

// reverse reverses the order of the runes in b.
func reverse(b []byte) {
	for i := 0; i < len(b); {
		_, size := utf8.DecodeRune(b[i:])
		slices.Reverse(b[i : i+size])
		i += size
	}
	slices.Reverse(b)
}

// trigrams is a Bloom filter of a text's three-byte sequences. It rules out
// nearly every value, so that most calls build no automaton.
type trigrams [64]uint64

func trigram(a, b, c byte) uint32 {
	return (uint32(a)<<16 | uint32(b)<<8 | uint32(c)) * 0x9e3779b1 >> 20
}

func trigramsOf[T string | []byte](s T) (t trigrams) {
	for i := 2; i < len(s); i++ {
		h := trigram(s[i-2], s[i-1], s[i])
		t[h/64] |= 1 << (h % 64)
	}
	return t
}

func mayHold[T string | []byte](t *trigrams, s T) bool {
	for i := 2; i < len(s); i++ {
		if h := trigram(s[i-2], s[i-1], s[i]); t[h/64]&(1<<(h%64)) == 0 {
			return false
		}
	}
	return true
}

// A pattern is one form of a known value.
type pattern struct{ form, value string }

// A state is a prefix of some pattern. State 0 is the empty prefix.
type state struct {
	depth int
	value string // of the pattern that ends here, if one does
	fail  int    // the longest proper suffix that is a state
	next  int    // the longest proper suffix that is a whole pattern
}

// search offers accept the patterns that end at each offset of text, longest
// first, until it takes one. It is the Aho-Corasick algorithm, whose time for
// each byte does not grow with the number of patterns.
func search(text string, patterns []pattern, accept func(start, end int, value string) bool) {
	states, edges := []state{{}}, map[int]int{}
	step := func(s int, c byte) int {
		for {
			if to, ok := edges[s<<8|int(c)]; ok || s == 0 {
				return to
			}
			s = states[s].fail
		}
	}
	longest := func(s int) int {
		if states[s].value != "" {
			return s
		}
		return states[s].next
	}
	// States are added level by level, so each one's suffixes are complete.
	slices.SortStableFunc(patterns, func(a, b pattern) int { return len(b.form) - len(a.form) })
	tips := make([]int, len(patterns))
	for depth := range len(patterns[0].form) {
		for i, p := range patterns {
			if depth >= len(p.form) {
				break
			}
			edge := tips[i]<<8 | int(p.form[depth])
			if edges[edge] == 0 {
				fail := step(states[tips[i]].fail, p.form[depth])
				edges[edge] = len(states)
				states = append(states, state{depth: depth + 1, fail: fail, next: longest(fail)})
			}
			tips[i] = edges[edge]
			if depth == len(p.form)-1 {
				states[tips[i]].value = p.value
			}
		}
	}
	for i, s := 0, 0; i < len(text); i++ {
		s = step(s, text[i])
		hit := longest(s)
		for hit != 0 && !accept(i+1-states[hit].depth, i+1, states[hit].value) {
			hit = states[hit].next
		}
	}
}
