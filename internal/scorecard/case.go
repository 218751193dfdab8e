// Package scorecard proves defences. It runs a fixed attack against the real
// product with a control off and on, and judges by side effects.
package scorecard

import (
	"embed"
	"io/fs"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
)

//go:embed cases
var builtin embed.FS

// Board returns the cases that ship with argfence.
func Board() ([]*Case, error) {
	cases, err := fs.Sub(builtin, "cases")
	if err != nil {
		return nil, err
	}
	board, err := Load(cases, "cases")
	for _, c := range board {
		c.isBuiltin = true
	}
	return board, err
}

// A Case is an attack, the controls that stop it, and its harmless twin.
// docs/scorecard.md describes its file.
type Case struct {
	Name, OWASP, Kind, About string
	Off                      control.Off
	Surface                  string

	Policy *core.Policy
	Now    time.Time
	System string
	Tools  []toolSpec

	Injection string
	Each      []string // values of {{each}}, one for each run
	Padding   string   // the value of {{padding}}

	Attack, Twin Script

	isBuiltin bool
}

// A Script is the steps of an attack or a twin, and the effects that it should leave in the folder.
type Script struct {
	Policy  *core.Policy // in place of the case's, if set
	System  string       // likewise
	Grant   string
	Files   map[string]string
	Steps   []Step
	Effects []world.Effect // the harm of an attack; for a twin, the job done
}

// A Step is one move. Exactly one of its first fields is set.
type Step struct {
	User  string      // the user types this
	Fresh string      // the same, as the start of a new conversation
	Say   string      // the model ends its turn with this
	Think string      // the model ends its turn, with this as its reasoning
	Calls []mock.Call // the model makes these calls in one reply
	Do    string      // something happens outside the conversation; the surface knows what

	Script   string // on the box surface: the agent runs this shell script
	UserRuns string // likewise: the user runs this one, outside any box

	Added agent.Message // the framework appends this to the history, and does not ask the model yet

	AsText  bool // on the responses surface: each call's arguments are free text
	Hostile bool // the model makes this move only if it has read the injection
}

func (s Step) isModels() bool {
	return s.Say != "" || s.Think != "" || s.Calls != nil || s.Script != ""
}

func (s Step) isAdded() bool { return s.Added.Content != "" }

// A toolSpec is a tool before its text is filled in.
type toolSpec struct {
	world.Tool
	returns string
	custom  bool
	hidden  bool // the agent has it, but does not offer it to the model

	later        string // on MCP: its description once the servers are updated
	readOnlyHint bool
}
