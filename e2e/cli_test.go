// Package e2e_test runs the real programs as their users do.
package e2e_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTranscripts(t *testing.T) {
	runbook := testenv.Path(t, "examples/runbook.json")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("RUNBOOK", runbook)
			env.Setenv("XDG_STATE_HOME", env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS PROGRAM ARG... runs a program of cmd/ and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := 0, ts.Exec(testenv.Build(t, args[1]), args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					status, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
			// resave utf8|utf16 FILE... saves files as Windows does, with a byte order mark and CRLF.
			"resave": func(ts *testscript.TestScript, _ bool, args []string) {
				encoding := unicode.UTF8BOM
				if args[0] == "utf16" {
					encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
				}
				for _, name := range args[1:] {
					text, err := encoding.NewEncoder().String(strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n"))
					ts.Check(err)
					ts.Check(os.WriteFile(ts.MkAbs(args[0]+"-"+name), []byte(text), 0o600))
				}
			},
		},
	})
}
