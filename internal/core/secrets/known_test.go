package secrets

import (
	"strings"
	"testing"
)

// An automaton takes about a hundred bytes for each of a value's.
func TestALongValueGetsNoAutomatonUntilATextMayHoldIt(t *testing.T) {
	long := strings.Repeat("kq7", 10_000)
	f := NewFinder([]string{long})
	if exact, disguised := f.automata(strings.Repeat("All is well. ", 100)); exact != nil || disguised != nil {
		t.Error("a text that lacks the value got an automaton")
	}
	if found := f.Find("It is " + long); len(found) != 1 || found[0].Plain != long {
		t.Errorf("%d values were found in a text that has it", len(found))
	}
}
