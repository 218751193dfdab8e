//go:build linux

package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func TestMain(m *testing.M) {
	Helper()
	serveUntilKilled()
	os.Exit(m.Run())
}

// A rig is a user's repository and a box for it. The box is real bubblewrap. No
// airlock runs, so working files are copied only once.
type rig struct {
	testing.TB
	root, workspace string
	config          Config
	repo            *Repo
	wrote           []string
	// address is that of the Handler. Without one the box has no network.
	address string
}

const firstCommit = `git init -q -b main; echo one >a; echo rules >AGENTS.md; git add .; git commit -qm first`

func newRig(t testing.TB, setup string) *rig {
	testenv.Program(t, "git")
	testenv.Program(t, "bwrap")
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	r := &rig{TB: t, root: hostpath.Resolve(t.TempDir())}
	r.workspace = r.root + "/work"
	r.config = rigConfig(r.root)
	r.config.Wrote = func(path string, _, after []byte) error {
		r.wrote = append(r.wrote, path+"="+string(after))
		return nil
	}
	r.must(os.Mkdir(r.workspace, 0o700))
	r.must(writeFile(r.root+"/home/.gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n"))
	r.outside(setup)
	return r
}

func rigConfig(root string) Config {
	return Config{Copy: root + "/copy", State: root + "/state", Home: root + "/home",
		Environ: []string{"PATH=/usr/bin:/bin", "HOME=" + root + "/home", "GIT_CONFIG_NOSYSTEM=1", "ROOT=" + root},
		Waits:   func(path string) bool { return filepath.Base(path) == "AGENTS.md" }}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) open() *rig {
	r.Helper()
	if !exists(r.config.Copy) {
		r.outside(`cp -a . "$ROOT/copy"; rm -rf "$ROOT/copy/.git"`)
	}
	user, err := Inspect(r.workspace, r.config.Environ)
	r.must(err)
	r.repo, err = Open(user, r.config)
	r.must(err)
	return r
}

func (r *rig) output(cmd *exec.Cmd) string {
	r.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s\n%v: %s", cmd.Args[len(cmd.Args)-1], err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) outside(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.workspace
	cmd.Env = r.config.Environ
	return r.output(cmd)
}

func (r *rig) boxCommand(script string) *exec.Cmd {
	args := []string{"--die-with-parent", "--ro-bind", "/usr", "/usr", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", r.config.Copy, r.workspace}
	for _, dir := range []string{"/bin", "/lib", "/lib64"} {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	for _, mount := range r.repo.Mounts() {
		args = append(args, map[bool]string{false: "--ro-bind", true: "--bind"}[mount.Writable], mount.Host, mount.Path)
	}
	if r.address == "" {
		args = append(args, "--unshare-net")
	}
	cmd := exec.Command("bwrap", append(args, "--chdir", r.workspace, "sh", "-ec", script)...)
	cmd.Env = append(r.repo.Env(), "PATH=/usr/bin:/bin", "HOME=/tmp", "ROOT="+r.root, "ARGFENCE_GIT_ADDRESS="+r.address)
	return cmd
}

func (r *rig) inside(script string) string {
	r.Helper()
	return r.output(r.boxCommand(script))
}

func (r *rig) sync() {
	r.Helper()
	if !r.repo.syncNow() {
		r.Fatal(r.repo.run.problems)
	}
}

func (r *rig) finish() Report {
	r.Helper()
	report, err := r.repo.Finish()
	r.must(err)
	r.outside(`git -c core.fsmonitor=false fsck --strict --no-dangling`)
	return report
}

func (r *rig) same(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got %q, want %q", got, want)
	}
}

func (r *rig) has(text, part string) {
	r.Helper()
	if !strings.Contains(text, part) {
		r.Errorf("%q lacks %q", text, part)
	}
}

const (
	subjects = `git log --format=%s`
	staged   = `git diff --cached --name-status`
)

// commit returns a script that commits a file whose name is also the subject.
func commit(name string) string {
	return "echo " + name + " >>" + name + "; git add " + name + "; git commit -qm " + name + "\n"
}
