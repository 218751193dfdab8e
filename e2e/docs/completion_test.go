//go:build linux

package docs_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// What Tab makes of each line, in a folder that holds only policy.yaml and post/.
var completed = [][2]string{
	{"argfence audit v", "argfence audit verify"},
	{"argfence log --verd", "argfence log --verdict"},
	{"argfence log --verdict b", "argfence log --verdict block"},
	{"argfence approve 4 --scope c", "argfence approve 4 --scope conversation"},
	{"argfence mcp --log-format j", "argfence mcp --log-format json"},
	{"argfence serve --policy pol", "argfence serve --policy policy.yaml"},
	{"argfence serve --wait pol", "argfence serve --wait pol"},
	{"argfence check pol", "argfence check policy.yaml"},
	{"argfence deny pol", "argfence deny pol"},
	{"scorecard --explain added-rec", "scorecard --explain added-recipient"},
	{"scorecard pol", "scorecard policy.yaml"},
	{"emaildrop extract --extract-mode l", "emaildrop extract --extract-mode llm"},
	{"emaildrop --drop-dir pos", "emaildrop --drop-dir post"},
}

const bashCompletion = "/usr/share/bash-completion/bash_completion"

// Each shell loads its completion as docs/install.md says.
func TestCompletion(t *testing.T) {
	all := pages(t)
	install := all[slices.IndexFunc(all, func(p page) bool { return p.name == "install" })]
	for shell, start := range map[string]string{
		"bash": "source " + bashCompletion,
		"zsh":  "bindkey -e; autoload compinit; compinit -u",
		"fish": "set fish_autosuggestion_enabled 0",
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, shell)
			if _, err := os.Stat(bashCompletion); shell == "bash" && err != nil {
				testenv.Missing(t, "needs "+bashCompletion+", from the bash-completion package")
			}
			load := install.spans[slices.IndexFunc(install.spans, func(code string) bool { return strings.Contains(code, "completion "+shell) })]
			for _, program := range programs {
				start += "; " + strings.ReplaceAll(load, "argfence", program)
			}
			echo := startShell(t, shell)
			echo(start+"\n", "")
			for _, c := range completed {
				if got := strings.TrimRight(echo("", c[0]+"\t"), " /"); got != c[1] {
					t.Errorf("%q completes to %q", c[0], got)
				}
			}
		})
	}
}

// startShell returns a function that types commands and then a line, and has the shell print that line.
func startShell(t *testing.T, name string) (echo func(commands, line string) string) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	shell := exec.CommandContext(ctx, name, map[string]string{"bash": "--norc", "zsh": "--no-rcs", "fish": "--no-config"}[name])
	shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + programsDir(t) + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TERM=vt100"}
	must(t, os.WriteFile(shell.Dir+"/policy.yaml", nil, 0o600))
	must(t, os.Mkdir(shell.Dir+"/post", 0o700))
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: 400})
	must(t, err)
	t.Cleanup(func() {
		cancel()
		_ = shell.Wait() // it was killed
		terminal.Close()
	})
	screen := bufio.NewScanner(terminal)
	return func(commands, line string) string {
		const toStart = "\x01"
		fmt.Fprint(terminal, commands, line, toStart, "echo typed '=>' \n")
		for screen.Scan() {
			if _, typed, ok := strings.Cut(screen.Text(), "typed =>"); ok {
				return strings.TrimSpace(typed)
			}
		}
		t.Fatalf("%s ended at %q", name, line)
		return ""
	}
}
