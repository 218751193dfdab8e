// Package clients prepares a box's home and environment for the program that runs there.
package clients

// Host describes the user's real surroundings, outside the box.
type Host struct {
	Home, Workspace string
	Environ         []string
}

// Setup says how to start a command in the box.
type Setup struct {
	// Command is the command to run, and Env holds the NAME=value pairs to add to its environment.
	Command, Env []string
}

// Prepare readies boxHome for command.
func Prepare(command []string, host Host, boxHome, briefing string) (*Setup, error) {
	return &Setup{Command: command}, nil
}

// UseMCP points a known client at argfence's gateway. Call it before reading Command and Env.
func (s *Setup) UseMCP(url string) error { return nil }
