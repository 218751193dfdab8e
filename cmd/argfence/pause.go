package main

import (
	"fmt"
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
		if err := st.SetPaused(*app, paused, operator.User()); err != nil {
			return err
		}
		state, err := st.CurrentState(cmd.Context())
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), switched(*app, paused, state))
		return nil
	})
}

// switched says what a switch has done, and what another one still holds back.
func switched(app string, paused bool, state *store.State) string {
	switch {
	case paused && app == "":
		return "Paused: only reading tools run, until argfence resume."
	case paused:
		return fmt.Sprintf("Paused %s: only its reading tools run, until argfence resume --app %[1]s.", app)
	case app != "" && state.Paused:
		return fmt.Sprintf("Ended the pause of %s, but everything is still paused, until argfence resume.", app)
	case app != "":
		return fmt.Sprintf("Resumed %s.", app)
	case len(state.PausedApps) > 0:
		return fmt.Sprintf("Resumed. Still paused by name, until argfence resume --app NAME: %s.", strings.Join(state.PausedApps, ", "))
	}
	return "Resumed."
}
