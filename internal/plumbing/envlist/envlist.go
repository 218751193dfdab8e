// Package envlist reads an environment that is a list of NAME=value entries.
package envlist

import (
	"slices"
	"strings"
)

// Get returns a variable's value, or nothing. Of two entries with one name
// the later counts, as it does for a program that package exec starts.
func Get(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		value, isNamed := strings.CutPrefix(entry, name+"=")
		if isNamed {
			return value
		}
	}
	return ""
}
