//go:build linux

package docs_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
)

// A scene is the state of one page's script.
type scene struct {
	t    testing.TB
	ts   *testscript.TestScript
	page page

	left     []string          // the shell blocks that are not yet accounted for
	statuses map[string]string // by a command's start; omitted for one that is left out
	swaps    []string

	mock     string   // the address of the model, webhook and calendar
	requests string   // the file that lists what it was asked
	servers  []string // every address that a command may name
	answer   atomic.Pointer[string]
}

const omitted = "omitted"

var sceneCommands = map[string]struct {
	arguments int
	run       func(s *scene, args []string)
}{
	"block":  {1, func(s *scene, args []string) { s.play(s.take(args[0]), args[1:]) }},
	"unrun":  {2, func(s *scene, args []string) { s.take(args[0]) }},
	"inline": {1, func(s *scene, args []string) { s.play(s.span(args[0]), args[1:]) }},
	"sh":     {1, func(s *scene, args []string) { s.play("", args) }},
	"exits":  {2, func(s *scene, args []string) { s.expect(args[1], args[0]) }},
	"omit":   {2, func(s *scene, args []string) { s.expect(args[0], omitted) }},
	"swap":   {2, func(s *scene, args []string) { s.swaps = append(s.swaps, args[0], args[1]) }},
	"shows":  {1, func(s *scene, args []string) { s.wantShown(s.ts.ReadFile("stdout"), s.find(s.page.others, args[0])) }},
	"save": {2, func(s *scene, args []string) {
		s.ts.Check(os.WriteFile(s.ts.MkAbs(args[1]), []byte(s.find(s.page.others, args[0])), 0o600))
	}},
	"answer": {1, func(s *scene, args []string) { s.answer.Store(&args[0]) }},
	"needs":  {1, func(s *scene, args []string) { s.provide(args[0]) }},
}

func newScene(t testing.TB, p page) *scene {
	if p.name == "" {
		t.Fatal("no page has this script's name")
	}
	s := &scene{t: t, page: p, left: slices.Clone(p.shell), statuses: map[string]string{}}
	s.startMock()
	return s
}

func (s *scene) wantAllRun() {
	if len(s.left) > 0 && !s.t.Failed() && !s.t.Skipped() {
		s.t.Errorf("testdata/%s.txtar needs a line \"block TEXT\" for each of these:\n\n%s", s.page.name, strings.Join(s.left, "\n"))
	}
}

func (s *scene) find(among []string, text string) string {
	at := slices.IndexFunc(among, func(code string) bool { return strings.Contains(code, text) })
	if at < 0 {
		s.ts.Fatalf("%s.md has no further code with %q", s.page.name, text)
	}
	return among[at]
}

func (s *scene) take(text string) string {
	block := s.find(s.left, text)
	at := slices.Index(s.left, block)
	s.left = slices.Delete(s.left, at, at+1)
	return block
}

func (s *scene) span(text string) string {
	if slices.Contains(s.page.spans, text) {
		return text
	}
	return s.find(slices.DeleteFunc(slices.Clone(s.page.spans), func(code string) bool { return !strings.HasPrefix(code, text) }), text)
}

func (s *scene) expect(start, status string) {
	s.find(slices.Concat(s.page.shell, s.page.spans), start)
	s.statuses[start] = status
}

// statusOf returns the status that a command must exit with. Where several starts fit, the longest decides.
func (s *scene) statusOf(command string) string {
	status, longest := "0", ""
	for start, other := range s.statuses {
		if strings.HasPrefix(command, start) && len(start) > len(longest) {
			status, longest = other, start
		}
	}
	return status
}

func (s *scene) wantShown(output, shown string) {
	if !shows(output, shown) {
		s.ts.Fatalf("the output is not what the page shows:\n%s", shown)
	}
}

// play runs a page's code and then further commands in one shell, whose input is the demo's task.
func (s *scene) play(code string, then []string) {
	commands, shown := split(code)
	fence, console := testenv.FreeAddress(s.t), testenv.FreeAddress(s.t)
	script := prelude
	for _, command := range append(commands, then...) {
		status := s.statusOf(command)
		if status != omitted {
			command = s.localise(command, fence, console)
			script += fmt.Sprintf("%s\nwant_status $? %s '%s'\n", command, status, strings.ReplaceAll(command, "'", `'\''`))
		}
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 8*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, testenv.Program(s.t, "bash"), "-c", script)
	shell.Dir, shell.Stdin, shell.SysProcAttr = s.ts.MkAbs("."), strings.NewReader(demo.Task+"\n"), &syscall.SysProcAttr{Setsid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	for _, name := range strings.Fields("PATH HOME TMPDIR TZ WORK MOCK REQUESTS POSTGRES OPENAI_API_KEY ANTHROPIC_API_KEY GOCACHE GOMODCACHE GOFLAGS CGO_ENABLED GOPROXY") {
		shell.Env = append(shell.Env, name+"="+s.ts.Getenv(name))
	}
	shell.Env = append(shell.Env, "ARGFENCE_URL=http://"+fence+"/v1")
	lacking := s.t.TempDir() + "/lacking"
	shell.Env = append(shell.Env, "LACKING="+lacking)
	output, err := shell.CombinedOutput()
	if name, err := os.ReadFile(lacking); err == nil {
		testenv.Missing(s.t, "needs "+string(name))
	}
	_, _ = s.ts.Stdout().Write(output) // a buffer
	s.ts.Check(err)
	s.wantShown(string(output), shown)
}

// prelude starts each script. It keeps a server running beside the later commands, as a second
// terminal would. If a program is not installed, it writes down the name and kills the shell's own process group.
const prelude = `set -o pipefail
command_not_found_handle() { printf %s "$1" >"$LACKING"; kill -KILL 0; }
export -f command_not_found_handle
want_status() { [ $1 = $2 ] || { echo "exit status $1, want $2: $3"; exit 1; }; }
argfence() {
  case $1 in serve | console) ;; *) command argfence "$@"; return ;; esac
  local log=$(mktemp)
  "$(type -P argfence)" "$@" 2>$log &
  until grep -q -e base_url -e 'console is at' $log; do kill -0 $! || { cat $log; exit 1; }; sleep 0.05; done
  cat $log
}
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
`

var (
	defaults  = regexp.MustCompile(`argfence (serve|run|console|health)\b`)
	benchmark = regexp.MustCompile(`^(go test .*-bench\b[^#]*)`)
	host      = regexp.MustCompile(`\b(?:https?|imaps?|postgres)://(?:\w+@)?([^/\s'"]+)|(\b\d+(?:\.\d+){3}:\d+)`)
)

// localise points a command at the test's own servers, in place of the usual ports and the
// providers' hosts, and gives a benchmark one iteration. A flag that is on the page comes later, and wins.
func (s *scene) localise(command, fence, console string) string {
	command = strings.NewReplacer(s.swaps...).Replace(command)
	command = strings.NewReplacer("127.0.0.1:8787", fence, "0.0.0.0:8787", fence, "127.0.0.1:8788", console,
		"127.0.0.1:8080", s.mock, "127.0.0.1:11435", s.mock).Replace(command)
	upstream := " --upstream http://" + s.mock
	flags := map[string]string{"serve": upstream + " --listen " + fence, "run": upstream, "console": " --listen " + console, "health": " --address " + fence}
	command = defaults.ReplaceAllStringFunc(command, func(start string) string { return start + flags[strings.Fields(start)[1]] })
	for _, match := range host.FindAllStringSubmatch(command, -1) {
		if name := match[1] + match[2]; name != fence && name != console && !slices.Contains(s.servers, name) {
			s.ts.Fatalf("%s is none of the test's servers; swap it in: %s", name, command)
		}
	}
	return benchmark.ReplaceAllString(command, "$1 -benchtime 1x ")
}
