package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

var errNotInstalled = errors.New("the service is not installed; run: emaildrop service install")

// A Plan is the files of a service.
type Plan struct {
	Text    string            // of the manager's File
	Secrets map[string]string // by path
	used    []string          // every value that Text gives the service
}

// Plan returns the files that run a program with these variables. Each secret gets a file of its own,
// which the variable with _FILE added names.
func (m Manager) Plan(program string, variables, secrets map[string]string) (Plan, error) {
	plan := Plan{Secrets: map[string]string{}}
	job := Job{Program: program, Env: maps.Clone(variables), Log: m.log}
	for name, secret := range secrets {
		path := filepath.Join(m.secrets, name)
		job.Env[name+"_FILE"] = path
		plan.Secrets[path] = secret
	}
	if err := job.check(); err != nil {
		return Plan{}, err
	}
	plan.used = slices.Collect(maps.Values(job.Env))
	var err error
	plan.Text, err = m.render(job)
	return plan, err
}

// Install writes a plan's files, and starts the service now and at each login.
func (m Manager) Install(ctx context.Context, plan Plan) error {
	if _, err := exec.LookPath(m.stop[0]); err != nil {
		return fmt.Errorf("%s is not here; --print shows the files", m.stop[0])
	}
	err := m.checkOurs()
	if err == nil {
		_, _ = run(ctx, m.stop) // It fails if the service is not running, and starting reports anything worse.
	} else if !errors.Is(err, errNotInstalled) {
		return err
	}
	for path, secret := range plan.Secrets {
		if err := textfile.WritePrivate(path, []byte(secret)); err != nil {
			return err
		}
	}
	if err := textfile.WritePrivate(m.File, []byte(plan.Text)); err != nil {
		return err
	}
	if err := m.removeSecrets(plan.used); err != nil {
		return err
	}
	if err := runAll(ctx, m.start); err != nil {
		return fmt.Errorf("%s is written, but the service did not start: %w", m.File, err)
	}
	return nil
}

// Status returns what the manager says of the service.
func (m Manager) Status(ctx context.Context) (string, error) {
	if _, err := os.Stat(m.File); errors.Is(err, fs.ErrNotExist) {
		return "", errNotInstalled
	}
	out, err := run(ctx, m.status)
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return out, errors.New("the service is installed, but not running")
	}
	return out, err
}

// Uninstall stops the service, and removes its file and its secrets.
func (m Manager) Uninstall(ctx context.Context) error {
	if err := m.checkOurs(); err != nil {
		return err
	}
	if err := runAll(ctx, [][]string{m.stop}); err != nil {
		if _, stopped := run(ctx, m.status); stopped == nil {
			return err
		}
	}
	if err := errors.Join(os.Remove(m.File), m.removeSecrets(nil)); err != nil {
		return err
	}
	_ = runAll(ctx, m.forget) // The files are gone, so the manager forgets at its next start anyway.
	return nil
}

// checkOurs fails unless the manager's file is one that Install wrote.
func (m Manager) checkOurs() error {
	data, err := os.ReadFile(m.File)
	if errors.Is(err, fs.ErrNotExist) {
		return errNotInstalled
	}
	if err == nil && !bytes.Contains(data, []byte(mark)) {
		return fmt.Errorf("emaildrop did not write %s, and leaves it alone; move it away first", m.File)
	}
	return err
}

func (m Manager) removeSecrets(keep []string) error {
	entries, _ := os.ReadDir(m.secrets) // There is no folder if there never was a secret.
	var errs []error
	for _, entry := range entries {
		if path := filepath.Join(m.secrets, entry.Name()); !slices.Contains(keep, path) {
			errs = append(errs, os.Remove(path))
		}
	}
	return errors.Join(errs...)
}

func run(ctx context.Context, command []string) (string, error) {
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	return string(out), err
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, command := range commands {
		if out, err := run(ctx, command); err != nil {
			return fmt.Errorf("%s: %w: %s", strings.Join(command, " "), err, strings.TrimSpace(out))
		}
	}
	return nil
}
