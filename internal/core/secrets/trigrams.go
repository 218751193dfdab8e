package secrets

import "math/bits"

// trigrams is a Bloom filter of a text's three-byte sequences. It rules out
// nearly every value, so that most calls build no automaton. A nil one rules out nothing.
type trigrams []uint64

// newTrigrams returns an empty filter for a text of some length, in room if the text is short. Its size is a power of two.
func newTrigrams(room *[64]uint64, length int) trigrams {
	const most = 1 << 12
	if size := min(1<<bits.Len(uint(length/8)), most); size > len(room) {
		return make(trigrams, size)
	}
	return room[:]
}

// place returns the word and the bit that stand for three bytes.
func (t trigrams) place(a, b, c byte) (int, uint64) {
	h := (uint32(a)<<16 | uint32(b)<<8 | uint32(c)) * 0x9e3779b1 >> 14
	return int(h/64) & (len(t) - 1), 1 << (h % 64)
}

func addTrigrams[T string | []byte](t trigrams, s T) {
	for i := 2; i < len(s); i++ {
		at, bit := t.place(s[i-2], s[i-1], s[i])
		t[at] |= bit
	}
}

func mayHold[T string | []byte](t trigrams, s T) bool {
	for i := 2; t != nil && i < len(s); i++ {
		if at, bit := t.place(s[i-2], s[i-1], s[i]); t[at]&bit == 0 {
			return false
		}
	}
	return true
}

// lacksStart reports whether a value's first three bytes already show that the filter lacks its skeleton.
func lacksStart(t trigrams, value string) bool {
	if t == nil || !alnum[value[0]] || !alnum[value[1]] || !alnum[value[2]] {
		return false
	}
	at, bit := t.place(value[0]|0x20, value[1]|0x20, value[2]|0x20)
	return t[at]&bit == 0
}
