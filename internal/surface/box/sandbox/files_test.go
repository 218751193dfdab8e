//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func listen(t *testing.T, path string) {
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Error(err)
		return
	}
	t.Cleanup(func() { listener.Close() })
}

func TestSockets(t *testing.T) {
	bwrap := testenv.Program(t, "bwrap")
	for _, mode := range []overlayMode{noOverlays, stagedOverlays, bestOverlays(bwrap, newSpec(t))} {
		spec := newSpec(t)
		for _, folder := range []string{"ro", "rw", "bin"} {
			write(t, filepath.Join(spec.Home, folder, "file"), folder+"\n")
			listen(t, filepath.Join(spec.Home, folder, "s"))
		}
		spec.Environ = []string{"PATH=/usr/bin:" + spec.Home + "/bin"}
		spec.Mounts = append(spec.Mounts, Mount{spec.Home + "/ro", spec.Home + "/ro", false}, Mount{spec.Home + "/rw", spec.Home + "/rw", true})
		script := `read go; cd; for d in ro rw bin; do cat $d/file; argfence probe dial unix $d/s; done
			argfence probe own /tmp/s; argfence probe own work/s; argfence probe dial unix ro/late`
		start := func(spec Spec) (*Box, error) {
			reader, writer, _ := os.Pipe()
			defer reader.Close()
			defer writer.Close()
			spec.Stdin = reader
			box, err := launch(bwrap, spec, mode)
			if mode != noOverlays {
				listen(t, spec.Home+"/ro/late")
			}
			_, _ = io.WriteString(writer, "\n")
			return box, err
		}
		expect(t, strings.Join(strings.Fields(runWith(t, start, spec, script)), " "), "ro false rw false bin false true true true true false")
	}
}

func TestHiddenPathsStayHiddenInAShare(t *testing.T) {
	spec := newSpec(t)
	share := spec.Home + "/share"
	write(t, share+"/a/b/state/key", "secret")
	write(t, share+"/store.db", "secret")
	write(t, share+"/a/open", "open")
	spec.Hide = append(spec.Hide, share+"/a/b/state", share+"/store.db")
	spec.Mounts = append(spec.Mounts, Mount{share, share, true})
	expect(t, run(t, spec, `exec 2>/dev/null; cd ~/share; mv a moved; mv a/b a/moved; cat a/b/state/key store.db a/open; echo new >a/new`), "open")
	if !exists(share+"/a/b/state/key") || !exists(share+"/a/new") {
		t.Error("the hidden folder moved, or the share is not writable")
	}
}

func TestPlantedLinksRedirectNothing(t *testing.T) {
	spec := newSpec(t)
	outside := hostpath.Resolve(t.TempDir())
	write(t, spec.Home+"/.ssh/key", "secret")
	must(t, os.Symlink("/oldroot"+outside, spec.Mounts[1].Host+"/.config"))
	must(t, os.Symlink("/usr", spec.Mounts[1].Host+"/work"))
	must(t, os.Symlink(outside+"/file", spec.Mounts[0].Host+"/note"))
	// These two have crossed to the user's folder, which is on PATH.
	must(t, os.Mkdir(spec.Dir+"/bin", 0o755))
	must(t, os.Symlink(spec.Home+"/.ssh/key", spec.Dir+"/bin/tool"))
	must(t, os.Symlink(spec.Home+"/.ssh", spec.Dir+"/sbin"))
	spec.Environ = []string{"PATH=/usr/bin:" + spec.Dir + "/bin:" + spec.Dir + "/sbin"}
	spec.Files = map[string][]byte{spec.Home + "/.config/a/b": []byte("one "), spec.Dir + "/note": []byte("two")}
	expect(t, run(t, spec, "cat ~/.config/a/b note ~/.ssh/key bin/tool 2>/dev/null; touch made"), "one two")
	if !isVacant(outside) || !exists(spec.Mounts[0].Host+"/made") {
		t.Error("a link redirected a mount")
	}
}

func TestToolchainsComeWithoutTheirNeighbours(t *testing.T) {
	spec := newSpec(t)
	shown := strings.Fields(`.cargo/bin/rustup .rustup/toolchains/stable/rustc .nvm/versions/node/v1/bin/node
		.nvm/versions/node/v1/lib/node_modules/npm/cli .pyenv/shims/python .pyenv/versions/3/lib/os.py
		.local/share/tool/venv/bin/tool .local/share/tool/venv/pyvenv.cfg .local/share/client/versions/1
		app/node_modules/.bin/x app/node_modules/x/main sibling/bin/script work/.venv/bin/pip work/.venv/pyvenv.cfg`)
	secret := strings.Fields(`.cargo/credentials.toml .nvm/versions/node/v1/etc/npmrc .local/share/keyrings/login
		app/.env sibling/.git/config sibling/lib/source lib/notes .netrc`)
	for _, name := range shown {
		write(t, filepath.Join(spec.Home, name), "shown\n")
	}
	for _, name := range secret {
		write(t, filepath.Join(spec.Home, name), name)
	}
	must(t, os.Mkdir(spec.Home+"/.local/bin", 0o755))
	must(t, os.Symlink("../share/tool/venv/bin/tool", spec.Home+"/.local/bin/tool"))
	must(t, os.Symlink("versions/1", spec.Home+"/.local/share/client/current"))
	must(t, os.Symlink(spec.Home+"/.local/share/client/current", spec.Home+"/.local/bin/client"))
	shown = append(shown, ".local/bin/tool", ".local/bin/client")
	path := "PATH=/usr/bin:.:" + spec.Home
	for _, folder := range strings.Fields(".cargo/bin .nvm/versions/node/v1/bin .pyenv/shims .local/bin app/node_modules/.bin sibling/bin work/.venv/bin") {
		path += ":" + filepath.Join(spec.Home, folder)
	}
	spec.Environ = []string{path}
	script := fmt.Sprintf("cd; mkdir -p .cargo/registry; cat %s; cat %s 2>/dev/null", strings.Join(shown, " "), strings.Join(secret, " "))
	for range 2 { // The second run meets the first one's mount points.
		expect(t, run(t, spec, script)+"\n", strings.Repeat("shown\n", len(shown)))
	}
}

func TestBubblewrapNeverComesFromTheWorkspace(t *testing.T) {
	spec := newSpec(t)
	t.Chdir(spec.Home)
	write(t, spec.Dir+"/bwrap", "")
	write(t, spec.Home+"/tools/bwrap", "")
	must(t, os.Symlink(spec.Dir, spec.Home+"/link"))
	got, err := findProgram("bwrap", []string{"tools", spec.Dir, spec.Home + "/link", spec.Home + "/tools"}, boxWritten(spec))
	must(t, err)
	expect(t, got, spec.Home+"/tools/bwrap")
}

func TestTheBundleCanBeReplaced(t *testing.T) {
	spec := newSpec(t)
	paths := BundlePaths()
	spec.Files = map[string][]byte{}
	for _, path := range paths {
		spec.Files[path] = []byte("ours")
	}
	expect(t, run(t, spec, "cat "+strings.Join(paths, " ")), strings.Repeat("ours", len(paths)))
}

func TestResolveAgreesWithTheSystem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	root := hostpath.Resolve(t.TempDir())
	must(t, os.MkdirAll(root+"/d/d", 0o755))
	path := func() string {
		names := []string{"d", "a", "b", ".."}
		return names[random.IntN(3)] + "/" + names[random.IntN(4)]
	}
	for _, name := range []string{"a", "d/a", "d/b"} {
		must(t, os.Symlink(path(), filepath.Join(root, name)))
	}
	must(t, os.Symlink(root+"/d", root+"/b"))
	for range 300 {
		name := root + "/" + path() + "/" + path()
		want, err := filepath.EvalSymlinks(name)
		got, _ := resolve(name)
		if err == nil {
			expect(t, got, want)
		}
	}
}

func TestAReadOnlyShareFollowsTheHostsEdits(t *testing.T) {
	spec := newSpec(t)
	share := spec.Home + "/a share, with: signs"
	write(t, share+"/file", "old\n")
	spec.Mounts = append(spec.Mounts, Mount{share, "/share", false})
	box, output := background(t, spec, `cd /share; echo $(cat file added 2>&1)
		for i in $(seq 200); do test -e added && break; sleep 0.1; done
		cat file added; argfence probe dial unix s; exit 5`)
	listen(t, spec.Home+"/s")
	must(t, os.Rename(spec.Home+"/s", share+"/s"))
	write(t, share+"/next", "new\n")
	must(t, os.Rename(share+"/next", share+"/file"))
	write(t, share+"/next", "added\n")
	must(t, os.Rename(share+"/next", share+"/added"))
	rest, _ := io.ReadAll(output)
	expect(t, fmt.Sprint(string(rest), box.Wait()), "new\nadded\nfalse\n5")
}
