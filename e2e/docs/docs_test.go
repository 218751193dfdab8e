//go:build linux

// Package docs_test runs the commands in README.md, CONTRIBUTING.md and docs/.
//
// Each page with a shell block has a script, testdata/PAGE.txtar, which must account for
// every such block. It runs in a copy of the repository, with testdata/common and its own
// files, and a home folder of its own. Besides those of testscript, it has these commands:
//
//	block TEXT [THEN]   runs the next shell block that holds TEXT, and then THEN in the same shell
//	unrun TEXT REASON   accounts for such a block without running it
//	inline TEXT [THEN]  runs the code in prose or a table that is TEXT, or else starts with it
//	sh COMMAND...       runs commands that are not on the page
//	exits STATUS START  the page's commands that start so must exit with STATUS; others, with 0
//	omit START REASON   the page's commands that start so are left out
//	swap OLD NEW        replaces text in later commands
//	shows TEXT          the last output must match the page's other block that holds TEXT
//	save TEXT FILE      writes that block to a file
//	answer TEXT         makes the mock model say TEXT, in place of playing the demo
//	needs WHAT          provides python, with agent.py; plain python3; postgres, at $POSTGRES; or imap, at $IMAP
//
// A command that names any host but the test's own servers is not run; see [scene.localise].
package docs_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var programs = []string{"argfence", "scorecard", "emaildrop"}

// programsDir builds the programs, and returns their folder.
func programsDir(t testing.TB) (dir string) {
	for _, program := range programs {
		dir = filepath.Dir(testenv.Build(t, program))
	}
	return dir
}

func TestBlocks(t *testing.T) {
	byName := map[string]page{}
	for _, p := range pages(t) {
		byName[p.name] = p
		if _, err := os.Stat("testdata/" + p.name + ".txtar"); err != nil && p.shell != nil {
			t.Errorf("%s.md has commands, and no script runs them: %v", p.name, err)
		}
	}
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	must(t, err)
	buildCache, moduleCache, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	path := programsDir(t) + ":" + os.Getenv("PATH")
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range sceneCommands {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) < command.arguments {
				ts.Fatalf("%s takes %d arguments, and no !", name, command.arguments)
			}
			s := ts.Value("scene").(*scene)
			s.ts = ts
			command.run(s, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: commands,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			s := newScene(t, byName[filepath.Base(t.Name())])
			env.Values["scene"] = s
			t.Cleanup(s.wantAllRun)
			env.Vars = append(env.Vars, "PATH="+path, "HOME="+t.TempDir(), "MOCK="+s.mock, "REQUESTS="+s.requests,
				"OPENAI_API_KEY=test", "ANTHROPIC_API_KEY=test", "TZ=UTC", "TARGET="+runtime.GOOS+"_"+runtime.GOARCH,
				// As a release is built, so that the copies share one build cache. The other two flags save time.
				"GOCACHE="+buildCache, "GOMODCACHE="+moduleCache, "GOFLAGS=-trimpath -vet=off -ldflags=-w", "CGO_ENABLED=0", "GOPROXY=off")
			must(t, copyRepository(testenv.Path(t, "."), env.WorkDir))
			must(t, os.CopyFS(env.WorkDir, os.DirFS("testdata/common")))
			return os.WriteFile(filepath.Join(env.WorkDir, "runbook.md"), []byte(demo.Runbook), 0o600)
		},
	})
}

// copyRepository copies the folders that a clone would have, and the source at the top.
func copyRepository(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		top := filepath.Dir(name) == "."
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || top && !slices.Contains(sourceFolders, name)):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		case top && name != "LICENSE" && !slices.Contains([]string{".go", ".mod", ".sum", ".md", ".gitignore"}, filepath.Ext(name)):
			return nil
		case entry.Name() == ".env" || !entry.Type().IsRegular():
			return nil
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), data, 0o755)
	})
}

var sourceFolders = []string{"bench", "cmd", "docs", "examples", "internal", "packs"}
