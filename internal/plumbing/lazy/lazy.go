// Package lazy puts off work that most runs of a program never need.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a function that compiles a pattern on first use. Compiling
// every pattern at once would take as long as the rest of a command's start.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() { // A slip in a pattern must fail every test, and not wait for its first use.
		compiled()
	}
	return compiled
}
