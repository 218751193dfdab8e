package launder

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
)

// A table is a set of prints in one array. A long call looks up thousands among hundreds of
// thousands, and here each look-up reads one line of memory, where a map reads three in turn.
type table struct {
	slots   []Print // Zero marks a free slot.
	count   int
	hasZero bool
}

// scatter is secret, so that nobody can write a text whose prints crowd into one run of slots.
var scatter = [2]uint64{rand.Uint64(), rand.Uint64() | 1}

// newTable returns a table with room for n prints.
func newTable(n int) table { return table{slots: make([]Print, 2*n+8)} }

// home returns the slot at which the search for p begins.
func (t *table) home(p Print) uint64 {
	high, low := bits.Mul64(p^scatter[0], scatter[1])
	at, _ := bits.Mul64((high^low)*base, uint64(len(t.slots)))
	return at
}

// preload brings the slots of some prints into the processor's cache. Look-ups
// wait for memory one after another, but these reads can all wait at once.
func (t *table) preload(prints []Print) {
	if t.count == 0 {
		return
	}
	var sum Print
	for _, p := range prints {
		sum += t.slots[t.home(p)]
	}
	runtime.KeepAlive(sum) // Otherwise the compiler would drop the reads.
}

// slot returns where p is, or else the free slot where it belongs.
func (t *table) slot(p Print) *Print {
	at := t.home(p)
	for t.slots[at] != p && t.slots[at] != 0 {
		at++
		if at == uint64(len(t.slots)) {
			at = 0
		}
	}
	return &t.slots[at]
}

func (t *table) has(p Print) bool {
	if p == 0 {
		return t.hasZero
	}
	return t.count > 0 && *t.slot(p) == p
}

// add reports whether p is new.
func (t *table) add(p Print) bool {
	if 2*t.count >= len(t.slots) {
		t.grow()
	}
	var isNew bool
	if p == 0 {
		isNew = !t.hasZero
		t.hasZero = true
	} else {
		slot := t.slot(p)
		isNew = *slot == 0
		*slot = p
	}
	if isNew {
		t.count++
	}
	return isNew
}

func (t *table) grow() {
	old := t.slots
	t.slots = newTable(2 * t.count).slots
	for _, p := range old {
		if p != 0 {
			*t.slot(p) = p
		}
	}
}

// Unquoted returns prints without repeats, and without those that any of the quotable texts has.
func Unquoted(prints []Print, scope uint64, quotable []string) []Print {
	// Nearly every look-up of a quotable run misses, and a miss is quickest in a table that is mostly free.
	const spare = 512
	written := newTable(len(prints) + spare)
	unique := make([]Print, 0, len(prints))
	for _, p := range prints {
		if written.add(p) {
			unique = append(unique, p)
		}
	}
	var quoted table
	for _, text := range quotable {
		Find(scope, text, func(p Print) bool { return written.has(p) && quoted.add(p) })
	}
	unquoted := slices.DeleteFunc(unique, quoted.has)
	// The order of the prints would tell how the runs follow each other in the text.
	rand.Shuffle(len(unquoted), func(i, j int) { unquoted[i], unquoted[j] = unquoted[j], unquoted[i] })
	return unquoted
}
