package secrets

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	minKnown     = 3  // a shorter value is never found
	minDisguised = 6  // a shorter value is found only plain, as a whole token
	minUnbounded = 10 // a shorter value with separators between its letters must start and end a word
	knownKind    = "secret field"
)

// findKnown finds known values as they are written and, by comparing
// skeletons, in disguise.
func (f *Finder) findKnown(text string, decoded bool) (found []Match) {
	if len(f.known) == 0 {
		return nil
	}
	exact, disguised := f.automata(text)
	exact.search(text, func(start, end int, value string) bool {
		ok := end-start >= minDisguised || !decoded && isToken(text, start, end)
		if ok {
			found = append(found, Match{start, end, knownKind, value})
		}
		return ok
	})
	if disguised == nil {
		return found
	}
	var from []int
	disguised.search(string(skeleton(make([]byte, 0, len(text)), text, nil)), func(i, j int, value string) bool {
		if from == nil {
			skeleton(nil, text, &from)
		}
		_, size := utf8.DecodeRuneInString(text[from[j-1]:])
		start, end := from[i], from[j-1]+size
		ok := j-i >= minUnbounded || end-start == j-i || isToken(text, start, end)
		if ok {
			found = append(found, Match{start, end, knownKind, value})
		}
		return ok
	})
	return found
}

// fewTexts is how many texts get small automata of their own, built only from the values
// that each may hold. After that, it is cheaper to build automata for all values once.
const fewTexts = 32

// automata returns the automata that find known values in text, as written and in disguise.
func (f *Finder) automata(text string) (exact, disguised *automaton) {
	f.texts++
	if f.texts <= fewTexts {
		var buf [256]byte
		return automataOf(f.known, new(trigramsOf(text)), new(trigramsOf(skeleton(buf[:0], text, nil))))
	}
	if f.texts == fewTexts+1 {
		f.exact, f.disguised = automataOf(f.known, nil, nil)
	}
	return f.exact, f.disguised
}

func automataOf(known []string, inText, inBones *trigrams) (_, _ *automaton) {
	var buf [64]byte
	var exact, disguised []pattern
	for _, k := range known {
		if len(k) >= minKnown && mayHold(inText, k) {
			exact = append(exact, pattern{k, k})
		}
		form := skeleton(buf[:0], k, nil)
		if len(k) < minDisguised || len(form) < minDisguised {
			continue
		}
		try := func() {
			if mayHold(inBones, form) {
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
	return newAutomaton(exact), newAutomaton(disguised)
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
// nearly every value, so that most calls build no automaton. A nil one rules out nothing.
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
	for i := 2; t != nil && i < len(s); i++ {
		if h := trigram(s[i-2], s[i-1], s[i]); t[h/64]&(1<<(h%64)) == 0 {
			return false
		}
	}
	return true
}
