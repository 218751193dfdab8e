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

// Costs, as known values ruled out.
const (
	textCost    = 32 // of beginning on a text
	byteSpeed   = 4  // how many of its bytes are read at the cost of one
	patternCost = 32 // of putting one form of a value into an automaton, or else one for each byte of a longer form
)

// automata returns the automata that find known values in text, as written and in disguise. A text
// gets small ones of its own, from the values that it may hold, until that has cost as much as those for all values.
func (f *Finder) automata(text string) (exact, disguised *automaton) {
	if f.isComplete {
		return f.exact, f.disguised
	}
	const forms = 4
	formCost := 0 // of one form of every value
	for _, k := range f.known {
		formCost += max(patternCost, len(k))
	}
	f.rent += textCost + len(text)/byteSpeed + formCost/patternCost
	if f.rent > forms*formCost {
		f.exact, f.disguised = automataOf(f.known, nil, nil)
		f.isComplete = true
		return f.exact, f.disguised
	}
	inText := newTrigrams(new([64]uint64), len(text))
	addTrigrams(inText, text)
	exact, disguised = automataOf(f.known, inText, bonesOf(text, new([64]uint64)))
	f.rent += exact.cost() + disguised.cost()
	return exact, disguised
}

// bonesOf returns the trigrams of a text's skeleton, with each disguise undone.
func bonesOf(text string, room *[64]uint64) trigrams {
	var buf [256]byte
	form := skeleton(buf[:0], text, nil)
	bones := newTrigrams(room, 3*len(form))
	eachDisguise(form, func() { addTrigrams(bones, form) })
	return bones
}

// eachDisguise visits a skeleton as it is, in ROT13 and reversed. Each disguise undoes itself.
func eachDisguise(form []byte, visit func()) {
	visit()
	rot13(form)
	visit()
	rot13(form)
	reverse(form)
	visit()
}

func automataOf(known []string, inText, inBones trigrams) (_, _ *automaton) {
	var buf [64]byte
	var exact, disguised []pattern
	for _, k := range known {
		if len(k) >= minKnown && mayHold(inText, k) {
			exact = append(exact, pattern{k, k})
		}
		if len(k) < minDisguised || lacksStart(inBones, k) {
			continue
		}
		form := skeleton(buf[:0], k, nil)
		if len(form) >= minDisguised && mayHold(inBones, form) {
			eachDisguise(form, func() { disguised = append(disguised, pattern{string(form), k}) })
		}
	}
	return newAutomaton(exact), newAutomaton(disguised)
}

func isToken(text string, start, end int) bool {
	return !alnum.At(text, start-1) && !alnum.At(text, end)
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
