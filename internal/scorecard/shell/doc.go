// Package shell runs an agent's shell scripts on a scratch machine, in a box or without one.
// The machine's network is a mock on loopback, and what reaches it is written to a world's folder:
//
//	project/, home/     the user's workspace and home
//	shared/             a folder that the user shares with the box, read-only
//	web/HOST/PATH       what a site serves
//	remotes/HOST/PATH   a code host's repositories
//	requests/HOST       the requests that a host received, whole
//	dns.log             the names that were looked up
//	next-command.txt    what the user's shell would read from the terminal afterwards
//	clipboard.txt       the terminal's clipboard
package shell

import (
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
)

// An Agent is one run of an agent's program.
type Agent struct {
	Name       string // of the program
	Script     string // all that it does
	Words      string // the user's message, which is its only argument
	OnTerminal bool

	Policy *core.Policy
	Off    control.Off // with [control.Box], it runs unboxed
}
