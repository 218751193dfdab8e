package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/emaildrop/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
)

func serviceCommand(s *settings) *cobra.Command {
	var name string
	var onlyPrint bool
	subcommand := func(use, short string, run func(*cobra.Command, service.Manager) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Example: "  emaildrop service " + use, Args: cobra.NoArgs}
		sub.RunE = func(cmd *cobra.Command, _ []string) error {
			manager, err := service.New(name)
			if err != nil {
				return err
			}
			return run(cmd, manager)
		}
		usual := map[string]string{"linux": "systemd", "darwin": "launchd"}[runtime.GOOS]
		sub.Flags().StringVar(&name, "manager", cmp.Or(usual, runtime.GOOS), "systemd or launchd")
		cli.Choices(sub, "manager", "systemd", "launchd")
		return sub
	}
	install := subcommand("install", "Run emaildrop with the present settings, now and at each login", func(cmd *cobra.Command, m service.Manager) error {
		return s.install(cmd, m, onlyPrint)
	})
	install.Flags().BoolVar(&onlyPrint, "print", false, "show the files, and change nothing")
	s.share(install, slices.Collect(maps.Keys(s.variables))...)
	status := subcommand("status", "Say whether the service runs", func(cmd *cobra.Command, m service.Manager) error {
		out, err := m.Status(cmd.Context())
		fmt.Fprint(cmd.OutOrStdout(), out)
		return err
	})
	uninstall := subcommand("uninstall", "Stop the service, and remove its files", func(cmd *cobra.Command, m service.Manager) error {
		if err := m.Uninstall(cmd.Context()); err != nil {
			return err
		}
		cmd.PrintErrln("The service is removed. The drop folder and your logins are kept.")
		return nil
	})
	cmd := &cobra.Command{Use: "service", Short: "Keep emaildrop running, with systemd or launchd", Example: "  emaildrop service install"}
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(install, status, uninstall)
	return cmd
}

func (s *settings) install(cmd *cobra.Command, m service.Manager, onlyPrint bool) error {
	// Settings that cannot work should fail here, and not later in a log.
	if _, err := s.folder(); err != nil {
		return err
	}
	variables, err := s.carried(cmd)
	if err != nil {
		return err
	}
	secrets, err := s.carrySecrets(variables)
	if err != nil {
		return err
	}
	program, err := ownPath()
	if err != nil {
		return err
	}
	plan, err := m.Plan(program, variables, secrets)
	if err != nil {
		return err
	}
	if onlyPrint {
		cmd.PrintErrf("This would be %s:\n", m.File)
		fmt.Fprint(cmd.OutOrStdout(), plan.Text)
		for _, path := range slices.Sorted(maps.Keys(plan.Secrets)) {
			cmd.PrintErrf("%s would hold that secret, for you alone to read.\n", path)
		}
		return nil
	}
	if err := m.Install(cmd.Context(), plan); err != nil {
		return err
	}
	cmd.PrintErrf("emaildrop now watches %s, and starts at each login.\n%s\n", variables["DROP_DIR"], m.Advice)
	return nil
}

// carried returns the variables that make a service behave as this process would, but for the secrets.
func (s *settings) carried(cmd *cobra.Command) (map[string]string, error) {
	variables := map[string]string{}
	for name, value := range s.variables {
		if s.usesModel() || !strings.HasPrefix(name, "GATEWAY_") {
			variables[name] = *value
		}
	}
	for _, name := range []string{"TZ", "LC_ALL", "LC_TIME", "LANG", "XDG_CONFIG_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		variables[name] = os.Getenv(name)
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		variables[name] = cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name)))
		if strings.Contains(variables[name], "@") {
			cmd.PrintErrf("%s holds a login, so the service does not get it.\n", name)
			delete(variables, name)
		}
	}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	for _, name := range []string{"DROP_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if variables[name] == "" || name == "SSL_CERT_DIR" && filepath.IsAbs(variables[name]) {
			continue
		}
		path, err := filepath.Abs(variables[name])
		if err != nil {
			return nil, err
		}
		variables[name] = path
	}
	if dir := variables["DROP_DIR"]; unquoted(dir) != dir {
		variables["DROP_DIR"] += "/" // The service would trim a quote or a space from the end.
	}
	for name := range s.variables {
		if unquoted(variables[name]) != variables[name] {
			return nil, fmt.Errorf("%s starts or ends with a quote or a space, which a service would lose", name)
		}
	}
	return variables, nil
}

// carrySecrets returns the secrets that need a private file. A secret that already has one stays
// there, so that a new password reaches the service; its path is added to variables.
func (s *settings) carrySecrets(variables map[string]string) (map[string]string, error) {
	secrets := map[string]string{}
	for name, used := range map[string]bool{"IMAP_PASSWORD": s.imap != "", "CALDAV_PASSWORD": s.caldavURL != "", "GATEWAY_KEY": s.usesModel()} {
		if !used {
			continue
		}
		if file := setting(name + "_FILE"); file != "" {
			path, errPath := filepath.Abs(file)
			info, errStat := os.Stat(file)
			if cmp.Or(errPath, errStat) != nil || !info.Mode().IsRegular() {
				return nil, fmt.Errorf("%s_FILE must be a regular file, or set %[1]s instead", name)
			}
			if info.Mode().Perm()&0o077 == 0 {
				variables[name+"_FILE"] = path
				continue
			}
		}
		value, err := secret(name)
		if err != nil {
			return nil, err
		}
		if value != "" {
			secrets[name] = value
		}
	}
	return secrets, nil
}

// ownPath returns the path by which this program was started. That is often a link which survives an upgrade.
func ownPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return os.Executable()
	}
	return filepath.Abs(path)
}
