//go:build linux

package repo

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// Where the parts lie inside the box.
const (
	insideObjects = "/run/argfence-git/borrowed/objects"
	insideShared  = "/run/argfence-git/shared"
	insideProgram = "/run/argfence-git/program"
)

// Config says where a box's folders are, and what its commits may hold.
type Config struct {
	// Workspace is the user's folder, and Copy the private one that is mounted at
	// the same path. State is kept between runs, out of the box's reach. BoxHome
	// is the private home.
	Workspace, Copy, State, BoxHome string
	// Home and Environ are the user's real ones.
	Home    string
	Environ []string
	// Waits reports whether a change to a file needs the user's approval. Paths,
	// here and in Wrote, are relative to the workspace.
	Waits func(path string) bool
	// Wrote is told of each text that a commit adds, before the commit reaches the
	// real repository or a remote. An error stops the commit.
	Wrote func(path string, before, after []byte) error
	// Proxy is the URL of the proxy through which remotes other than the
	// workspace's own are read. Without one they are refused.
	Proxy string
	// Program is the path of a program that calls Helper. It defaults to this one.
	Program string
}

// A Mount shows a file or folder of the host at a path in the box.
type Mount struct {
	Host, Path string
	Writable   bool
}

// A Repo is the box's private repository. Its methods are safe for concurrent use.
type Repo struct {
	real   *Real
	config Config
	dir    string
	box    hostile
	stage  git

	// mu guards what follows, and the stage.
	mu    sync.Mutex
	saved saved
	run   progress
	// network lets one fetch or push at a time use the mirrors.
	network sync.Mutex
	pushes  pushQueue
	told    toldChanges
}

// saved is what one run leaves for the next.
type saved struct {
	// ID is also in a file of the private repository, until the box wrecks that.
	ID string
	// Base holds the value on which both sides last agreed, for each ref.
	Base refs
	// Staged holds the staged changes on which they last agreed.
	Staged entries
	// RealIndexAt and BoxIndexAt are set while an index lags behind a HEAD that
	// argfence moved. They name the commit or tree that it still matches.
	RealIndexAt, BoxIndexAt string
	// Held holds the commits that wait for the user, by the box's name for them.
	Held refs
	// Settled is the stamp of both sides when nothing was left to do.
	Settled string
}

// Open sets up the private repository, or brings it up to date. The box must
// not be running yet.
func Open(user *Real, config Config) (*Repo, error) {
	r := newRepo(user, config)
	if user.plain.program == "" {
		return r, nil
	}
	if err := r.open(); err != nil {
		return nil, fmt.Errorf("cannot set up the box's Git repository: %w", err)
	}
	return r, nil
}

func newRepo(user *Real, config Config) *Repo {
	r := &Repo{real: user, config: config, dir: filepath.Join(config.State, "git"), box: hostile(config.Copy)}
	if user.prefix != "" {
		r.box = hostile(r.path("top"))
	}
	r.stage = user.plain.in(r.path("stage"))
	r.stage.timeout = 2 * time.Minute
	r.saved = saved{Base: refs{}, Held: refs{}}
	r.run = newProgress()
	return r
}

func (r *Repo) open() error {
	if err := r.writeShared(); err != nil {
		return err
	}
	if !r.real.IsRepository() {
		return r.retire()
	}
	if err := r.makeStage(); err != nil {
		return err
	}
	if err := r.load(); err != nil {
		return err
	}
	return r.start()
}

// Mounts returns what the box must see, to be mounted after the workspace and the home.
func (r *Repo) Mounts() []Mount {
	if r.real.plain.program == "" {
		return nil
	}
	mounts := []Mount{{Host: r.path("shared"), Path: insideShared}, {Host: r.config.Program, Path: insideProgram}}
	if !r.real.IsRepository() {
		return mounts
	}
	mounts = append(mounts, borrowed(r.real.objects(), insideObjects, 0)...)
	if r.real.prefix != "" {
		mounts = append(mounts, Mount{Host: r.path("top/.git"), Path: filepath.Join(r.real.top, ".git"), Writable: true})
	}
	return mounts
}

// borrowed returns the mounts for a folder of objects, and for those from which
// it borrows in turn, as deep as Git looks.
func borrowed(host, inside string, depth int) []Mount {
	mounts := []Mount{{Host: host, Path: inside}}
	data, _ := os.ReadFile(filepath.Join(host, "info", "alternates"))
	for _, line := range split(string(data), '\n') {
		from, to := line, line
		if !filepath.IsAbs(line) {
			from, to = filepath.Join(host, line), filepath.Join(inside, line)
		}
		if line[0] != '#' && depth < 5 && exists(from) {
			mounts = append(mounts, borrowed(from, to, depth+1)...)
		}
	}
	return mounts
}

// Env returns the variables that Git needs in the box.
func (r *Repo) Env() []string {
	if r.real.plain.program == "" {
		return nil
	}
	env := []string{"GIT_CONFIG_SYSTEM=" + insideShared + "/config", "GIT_EXEC_PATH=" + insideShared + "/exec"}
	if r.real.prefix != "" {
		// The workspace and the .git above it are different mounts.
		env = append(env, "GIT_DISCOVERY_ACROSS_FILESYSTEM=1")
	}
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		value := envlist.Get(r.config.Environ, name)
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (r *Real) objects() string { return hostpath.Resolve(filepath.Join(r.commonDir, "objects")) }

func (r *Repo) path(name string) string { return filepath.Join(r.dir, name) }

// save uses gob, since JSON would alter names that are not UTF-8.
func (r *Repo) save() error {
	var data strings.Builder
	if err := gob.NewEncoder(&data).Encode(r.saved); err != nil {
		return err
	}
	return writeFile(r.path("saved"), data.String())
}

// writeFile replaces one of argfence's own files in one step, if it differs.
func writeFile(path, text string) error {
	old, err := os.ReadFile(path)
	if err == nil && string(old) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// load reads what the last run saved, if there was one.
func (r *Repo) load() error {
	data, err := os.ReadFile(r.path("saved"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&r.saved); err != nil {
		return fmt.Errorf("%s is damaged; remove it: %w", r.path("saved"), err)
	}
	return nil
}
