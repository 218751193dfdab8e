package operator_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	_ "modernc.org/sqlite"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestTranscripts(t *testing.T) {
	siteOf := func(ts *testscript.TestScript) *site { return ts.Value("site").(*site) }
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			s := newSite(t).serve()
			env.Values["site"] = s
			env.Setenv("ARGFENCE_STORE", s.dir+"/store.db")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARG... runs argfence and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := 0, ts.Exec(testenv.Build(t, "argfence"), args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					status, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
			// judge TOOL ARGUMENTS asks the server about a call.
			"judge": func(ts *testscript.TestScript, _ bool, args []string) {
				fmt.Fprint(ts.Stdout(), siteOf(ts).judge(question(args[0], args[1])))
			},
			// chat asks the model through the proxy.
			"chat": func(ts *testscript.TestScript, _ bool, _ []string) {
				fmt.Fprint(ts.Stdout(), <-siteOf(ts).later("/v1/chat/completions", "{"+conversation+"}"))
			},
			// capture VARIABLE PATTERN keeps the first group of a match in the last output.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))[1])
			},
			// sql STATEMENT changes the store behind argfence's back.
			"sql": func(ts *testscript.TestScript, _ bool, args []string) {
				db, err := sql.Open("sqlite", ts.Getenv("ARGFENCE_STORE")+"?_pragma=busy_timeout(5000)")
				ts.Check(err)
				_, err = db.Exec(args[0])
				ts.Check(errors.Join(err, db.Close()))
			},
		},
	})
}
