// Package cli holds what the three programs share: how they start, end and load a policy.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// An Exit ends the program with that status and no message.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs a program and returns its exit status, which is 2 for an error.
func Main(root *cobra.Command) int {
	root.Version, root.SilenceUsage, root.SilenceErrors = Version, true, true
	root.SetFlagErrorFunc(seeHelp)
	prepare(root)
	err := root.Execute()
	if status, ok := errors.AsType[Exit](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
		return 2
	}
	return 0
}

// prepare gives a command and those below it their completions, and a hint for wrong arguments.
func prepare(cmd *cobra.Command) {
	completePaths(cmd)
	refuseRepeats(cmd)
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error { return seeHelp(cmd, check(cmd, args)) }
	}
	for _, sub := range cmd.Commands() {
		prepare(sub)
	}
}

func seeHelp(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// UntilInterrupted returns a context that ends at the first interrupt. A second one ends the program.
func UntilInterrupted(parent context.Context) context.Context {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// Load parses a text file, and names it in any error.
func Load[T any](name string, parse func(string) (T, error)) (T, error) {
	return loadUpTo(name, textfile.MaxSize, parse)
}

// LoadYAML is [Load] for a file that is held to YAML's lower size limit.
func LoadYAML[T any](name string, parse func(string) (T, error)) (T, error) {
	return loadUpTo(name, yamlfile.MaxSize, parse)
}

func loadUpTo[T any](name string, limit int, parse func(string) (T, error)) (T, error) {
	var parsed T
	text, err := textfile.ReadUpTo(name, limit)
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(text)
	if err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}

// LoadPolicy reads a policy file, or returns nil for no name. A file in the
// current folder is never picked up unasked: someone else may have put it there.
func LoadPolicy(name string) (*core.Policy, error) {
	if name == "" {
		if _, err := os.Stat("argfence.yaml"); err == nil {
			fmt.Fprintln(os.Stderr, "note: running with no policy; pass --policy argfence.yaml to use the one here")
		}
		return nil, nil
	}
	return LoadYAML(name, func(text string) (*core.Policy, error) { return core.ParsePolicy([]byte(text)) })
}

// Terminal reports whether standard output is a terminal.
func Terminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// Colour reports whether standard output wants colours.
func Colour() bool { return os.Getenv("NO_COLOR") == "" && Terminal() }

// ParseTime reads the value of a flag such as --now, or returns otherwise for an empty one.
func ParseTime(text string, otherwise time.Time) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read %q as a time; write it like 2027-05-10 or 2027-05-10T09:00:00", text)
}
