//go:build linux

package box_test

import (
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.MainIsolated(m) }

// builtWith returns argfence's path, if there is a network namespace, bubblewrap and some other programs.
func builtWith(t *testing.T, programs ...string) string {
	testenv.Isolated(t)
	for _, name := range append(programs, "bwrap") {
		testenv.Program(t, name)
	}
	return testenv.Build(t, "argfence")
}
