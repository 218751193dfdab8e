package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
)

func switchCommand(use, short string, paused bool) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: "  argfence " + use + "\n  argfence " + use + " --app billing", Args: cobra.NoArgs}
	app := appFlag(cmd)
	return onStore(cmd, func(st *store.Store, _ []string) error {
		if err := checkApp(cmd, st, *app); err != nil {
			return err
		}
		var err error
		changed := true
		if paused {
			err = st.SetPaused(*app, true, operator.User())
		} else {
			changed, err = st.Resume(*app, operator.User())
		}
		if err != nil {
			return err
		}
		state, err := st.CurrentState(cmd.Context())
		if err != nil {
			return err
		}
		if !changed {
			fmt.Fprintln(cmd.OutOrStdout(), nothingToResume(*app)+stillPaused(*app, state))
			return nil
		}
		fmt.Fprintln(cmd.OutOrStdout(), switched(*app, paused, state))
		return nil
	})
}

func nothingToResume(app string) string {
	if app == "" {
		return "Nothing changed: there is no pause of everything."
	}
	return fmt.Sprintf("Nothing changed: %s has no pause of its own.", app)
}

// switched says what a switch has done, and what another one still holds back.
func switched(app string, paused bool, state *store.State) string {
	switch {
	case paused && app == "":
		return "Paused: only reading tools run, until argfence resume."
	case paused:
		return fmt.Sprintf("Paused %s: only its reading tools run, until argfence resume --app %[1]s.", app)
	case app == "":
		return "Resumed." + stillPaused(app, state)
	case state.Paused:
		return fmt.Sprintf("Ended the pause of %s.", app) + stillPaused(app, state)
	}
	return fmt.Sprintf("Resumed %s.", app)
}

// stillPaused returns a further sentence about the pauses that a resume leaves in its way, if there are any.
func stillPaused(app string, state *store.State) string {
	switch {
	case state.Paused:
		return " Everything is still paused, until argfence resume."
	case app == "" && len(state.PausedApps) > 0:
		return fmt.Sprintf(" Still paused by name, until argfence resume --app NAME: %s.", strings.Join(state.PausedApps, ", "))
	}
	return ""
}

// checkNotPaused refuses an approval that a pause stands against, and names each command that must come first.
func checkNotPaused(cmd *cobra.Command, st *store.Store, request *store.Request) error {
	state, err := st.CurrentState(cmd.Context())
	if err != nil || !state.IsPaused(request.App) {
		return err
	}
	var commands []string
	if state.Paused {
		commands = append(commands, "argfence resume")
	}
	if slices.Contains(state.PausedApps, request.App) {
		commands = append(commands, "argfence resume --app "+request.App)
	}
	return fmt.Errorf("%w, so call %d cannot be approved until %s", store.ErrPaused, request.Seq, strings.Join(commands, " and "))
}
