package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box"
)

func undoCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "undo [POINT]",
		Short: "Take back what a box changed in this folder",
		Example: `  argfence undo          # list the points, and choose one
  argfence undo --yes    # go back to the start of the last run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := boxPlace()
			if err != nil {
				return err
			}
			c.Environ = os.Environ()
			return undoer{cmd, c, bufio.NewScanner(cmd.InOrStdin()), yes}.run(args)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "ask nothing; with no POINT, take the start of the last run")
	return cmd
}

type undoer struct {
	cmd     *cobra.Command
	place   box.Config
	answers *bufio.Scanner
	yes     bool
}

var errNotUndone = errors.New("nothing was changed; give --yes to undo without a question")

func (u undoer) run(args []string) error {
	point, err := u.choose(args)
	if err != nil {
		return err
	}
	steps, err := box.Undo(u.place, point, !u.yes)
	for _, step := range steps {
		fmt.Fprintln(u.cmd.OutOrStdout(), inert.Line(step, 1000))
	}
	switch {
	case err != nil:
		return err
	case len(steps) == 0:
		u.cmd.PrintErrf("The box has changed nothing since point %d. To choose an earlier one, run argfence undo.\n", point)
		return nil
	case !u.yes:
		answer, _ := u.ask(fmt.Sprintf("Go back to point %d? [y/N] ", point))
		if answer != "y" && answer != "yes" {
			return errNotUndone
		}
		if _, err := box.Undo(u.place, point, false); err != nil {
			return err
		}
	}
	points, err := box.Points(u.place)
	if err != nil {
		return err
	}
	u.cmd.PrintErrf("Back at point %d. To take this back, run: argfence undo %d\n", point, points[len(points)-1].Number)
	return nil
}

// choose returns the point that the argument names, that the user picks, or at which the last run started.
func (u undoer) choose(args []string) (int, error) {
	points, err := box.Points(u.place)
	if err != nil {
		return 0, err
	}
	usual := points[0].Number
	for _, point := range slices.Backward(points) {
		if point.IsRunStart {
			usual = point.Number
			break
		}
	}
	chosen := strings.Join(args, "")
	if chosen == "" && !u.yes {
		for _, point := range points {
			fmt.Fprintf(u.cmd.OutOrStdout(), "%4d  %s  %s\n", point.Number, point.Time.Local().Format("2006-01-02 15:04:05"), inert.Line(point.Label, 80))
		}
		if asides := box.Asides(u.place); asides != "" {
			u.cmd.PrintErrln(asides)
		}
		var answered bool
		chosen, answered = u.ask(fmt.Sprintf("Which point? [%d] ", usual))
		if !answered {
			return 0, errNotUndone
		}
	}
	if chosen == "" {
		return usual, nil
	}
	number, err := strconv.Atoi(chosen)
	if err != nil {
		return 0, fmt.Errorf("%s is not a point's number; argfence undo lists them", inert.Quote(chosen))
	}
	return number, nil
}

func (u undoer) ask(question string) (answer string, answered bool) {
	u.cmd.PrintErr(question)
	answered = u.answers.Scan()
	if !answered {
		u.cmd.PrintErrln()
	}
	return strings.ToLower(strings.TrimSpace(u.answers.Text())), answered
}
