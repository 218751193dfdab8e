package words

import (
	"slices"
	"strings"
)

// A Set is some words.
type Set map[string]bool

// SetOf returns the words of a list. A "#" begins a comment, which ends with its line.
func SetOf(list string) Set {
	set := make(Set, strings.Count(list, " ")+1)
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			set[word] = true
		}
	}
	return set
}

// Any reports whether the set has one of the words.
func (set Set) Any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// All reports whether the set has each of the words.
func (set Set) All(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !set[word] })
}
