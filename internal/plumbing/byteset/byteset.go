// Package byteset has sets of bytes, for scanners that look at every byte of a long text.
package byteset

// A Set says of each byte whether it is a member.
type Set [256]bool

// Of returns the set of a string's bytes.
func Of(members string) (c Set) {
	for i := range len(members) {
		c[members[i]] = true
	}
	return c
}

// At reports whether s[i] exists and is in c.
func (c *Set) At(s string, i int) bool { return uint(i) < uint(len(s)) && c[s[i]] }

// End returns the end of the run of c that starts at i.
func (c *Set) End(s string, i int) int {
	for c.At(s, i) {
		i++
	}
	return i
}

// Start returns the start of the run of c that ends at i.
func (c *Set) Start(s string, i int) int {
	for c.At(s, i-1) {
		i--
	}
	return i
}

// NextRun returns the start of the first run of c, from i on, that has least bytes or more, or
// else the length of s. It reads each stretch from its end, and so skips most bytes of prose.
func (c *Set) NextRun(s string, i, least int) int {
	for i+least <= len(s) {
		start := i + least
		for start > i && c[s[start-1]] {
			start--
		}
		if start == i {
			return i
		}
		i = start
	}
	return len(s)
}
