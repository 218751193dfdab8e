package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/store"
)

func appFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("app", "", "only the application of this `NAME`, from serve --apps")
}

// checkApp refuses an --app that the store does not know. A mistyped pause would seem to work, and stop nothing.
func checkApp(cmd *cobra.Command, st *store.Store, app string) error {
	if !cmd.Flags().Changed("app") {
		return nil
	}
	published, err := st.Apps(cmd.Context())
	if err != nil {
		return err
	}
	state, err := st.CurrentState(cmd.Context())
	if err != nil {
		return err
	}
	// An application that was removed may have left a pause or approvals behind.
	known := slices.Clone(state.PausedApps)
	for _, a := range published {
		known = append(known, a.Name)
	}
	for _, r := range state.Remembered {
		known = append(known, r.App)
	}
	slices.Sort(known)
	known = slices.DeleteFunc(slices.Compact(known), func(name string) bool { return name == "" })
	switch {
	case len(known) == 0:
		return errors.New("this store knows no applications; argfence serve --apps FILE makes them known")
	case !slices.Contains(known, app):
		return fmt.Errorf("there is no application %.64q; %s", app, yamlfile.Hint(app, known))
	}
	return nil
}

// checkOneApp is checkApp for a command that writes policy lines. With no --app it reads no application, and says so.
func checkOneApp(cmd *cobra.Command, st *store.Store, app string) error {
	if cmd.Flags().Changed("app") {
		return checkApp(cmd, st, app)
	}
	published, err := st.Apps(cmd.Context())
	if len(published) > 0 {
		cmd.PrintErrln("note: each application has its own policy, so their calls are left out; choose one with --app NAME")
	}
	return err
}

// only returns the list of applications that --app stands for, which is nil for all.
func only(app string) []string {
	if app == "" {
		return nil
	}
	return []string{app}
}
