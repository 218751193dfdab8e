//go:build linux

package box

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/rulefiles"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/surface/box/airlock"
	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/repo"
)

// openWorkspace makes the box's private copies of the files and of the repository.
func (r *run) openWorkspace() (err error) {
	r.real, err = repo.Inspect(r.workspace, r.Environ)
	if err != nil {
		return err
	}
	project := exit.Project{Grep: r.committedLines, Manifests: r.manifests, IsManifest: r.registries.IsManifest}
	r.sources = exit.NewSources(project, &exit.Ledger{Path: filepath.Join(r.State, "written")})
	r.findGuarded()
	r.files, err = airlock.Open(airlock.Config{
		Workspace: r.workspace, State: r.airlock(), Waits: r.waits, Wrote: r.sources.Wrote, Tracked: r.real.Tracked, Exclude: r.real.Exclude(),
	})
	if err != nil {
		return err
	}
	r.atEnd(func() { r.files.Close() })
	proxy, err := r.listenForGit()
	if err != nil {
		return err
	}
	r.git, err = repo.Open(r.real, repo.Config{
		Workspace: r.workspace, Copy: r.files.Dir(), State: r.repo(), BoxHome: r.boxHome(), Home: r.home, Environ: r.Environ,
		Waits: r.commitWaits(r.files.Hidden()), Wrote: r.sources.Wrote, Proxy: proxy,
	})
	if err != nil {
		return err
	}
	return r.markRepository()
}

// waits reports whether a change to a file needs the user's approval: P5 would
// guard it, the user's Git runs it, or argfence itself obeys it.
func (r *run) waits(path string) bool {
	file := value.FileOf(path)
	marked := cmp.Or(r.Gate.CurrentPolicy(), new(core.Policy)).RuleFiles
	return rulefiles.IsKnown(file) || rulefiles.IsLikely(path, file) || marked.Cover(file) || r.real.IsHook(path) || r.isGuarded(file)
}

// commitWaits is [run.waits] for commits. One that has a hidden file's name waits too: it would make
// Git track the user's file, and the airlock shows the box what Git tracks.
func (r *run) commitWaits(hidden []string) func(path string) bool {
	return func(path string) bool {
		return r.waits(path) || slices.Contains(hidden, path) || airlock.MayBeSecret(path) && !r.real.Tracked(path)
	}
}

// manifests returns the texts of the lockfiles and manifests that Git tracks, or that lie at the workspace's top.
func (r *run) manifests() (texts []string) {
	const largest = 32 << 20
	root, err := os.OpenRoot(r.workspace)
	if err != nil {
		return nil
	}
	defer root.Close()
	top, _ := fs.Glob(root.FS(), "*") // The pattern is well formed.
	for _, path := range union(top, r.real.Files()) {
		if !r.registries.IsManifest(path) {
			continue
		}
		info, err := root.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			continue
		}
		if text, err := root.ReadFile(path); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}
