//go:build linux

package repo

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// idFile tells the private repository from one that the box made in its place.
const idFile = "argfence-id"

// start brings the private repository up to date before the box runs. What an
// earlier box left there crosses first, in case argfence was killed.
func (r *Repo) start() error {
	if r.saved.Settled == r.stamp() && r.configure() == nil {
		return nil
	}
	r.run.isStarting = true
	defer func() { r.run.isStarting = false }()
	if r.box.has(".") {
		r.collect()
		isRepaired := r.isOurs() && r.configure() == nil
		if err := r.sync(); err != nil {
			return err
		}
		if isRepaired && r.isSound() {
			return r.save()
		}
	}
	for name := range r.saved.Held {
		if _, err := r.setAside(name); err != nil {
			r.problem(name, err)
		}
	}
	if err := r.build(); err != nil {
		return err
	}
	return r.sync()
}

// retire takes the private repository out of the box, once the user's own is gone.
// It is kept, in case it holds the only copy of a commit.
func (r *Repo) retire() error {
	if err := r.load(); err != nil || !r.isOurs() {
		return err
	}
	former := r.path("former.git")
	if err := removeTree(former); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(string(r.box), ".git"), former); err != nil {
		return err
	}
	return os.Remove(r.path("saved"))
}

// isSound reports whether Git can still work in the private repository.
func (r *Repo) isSound() bool {
	packed, err := r.box.read("packed-refs", 64<<20)
	if err != nil && r.box.has("packed-refs") {
		return false
	}
	for line := range strings.Lines(string(packed)) {
		id, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "^")), " ")
		if !r.real.isID(id) && !strings.HasPrefix(line, "# pack-refs") {
			return false
		}
	}
	return r.isOurs() && !r.run.isCorrupt && r.box.has("refs/heads") && r.box.has("objects/info") && r.boxRefs()["HEAD"] != ""
}

// isOurs reports whether the box's .git is still the one that argfence made.
func (r *Repo) isOurs() bool { return r.saved.ID != "" && r.box.line(idFile) == r.saved.ID }

// build makes the private repository anew, as a likeness of the real one.
func (r *Repo) build() error {
	now, err := r.real.readRefs()
	if err != nil {
		return err
	}
	if err := removeTree(filepath.Join(string(r.box), ".git")); err != nil {
		return err
	}
	if err := os.MkdirAll(string(r.box), 0o700); err != nil {
		return err
	}
	for _, name := range []string{"refs/heads", "refs/tags", "objects/pack", "hooks"} {
		dir, err := r.box.folder(name, true)
		if err != nil {
			return err
		}
		dir.Close()
	}
	err = errors.Join(r.box.write("HEAD", now.refs["HEAD"]+"\n"), r.box.write("packed-refs", formatPacked(now.refs)))
	for name, target := range now.links {
		err = errors.Join(err, r.box.write(name, symbolic+target+"\n"))
	}
	if err := errors.Join(err, r.configure(), r.copyIndex()); err != nil {
		return err
	}
	r.run.isCorrupt = false
	r.saved = saved{ID: rand.Text(), Base: maps.Clone(now.refs), Held: refs{}, RealIndexAt: r.saved.RealIndexAt}
	if err := r.box.write(idFile, r.saved.ID); err != nil {
		return err
	}
	return r.save()
}

// removeTree also removes folders that the box made unreadable. It follows no link.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // If this fails, so does the removal.
		}
		return nil
	})
	return os.RemoveAll(path)
}

// configure writes the private repository's settings, and clears away what a
// killed or careless box may have left in Git's way.
func (r *Repo) configure() error {
	for _, name := range r.box.list(".") {
		if strings.HasSuffix(name, ".lock") || name == "commondir" {
			r.box.remove(name)
		}
	}
	r.box.walk("refs", func(name string, _ *unix.Stat_t) {
		text := r.box.line(name)
		if !isRefName(name) || !r.real.isID(text) && !strings.HasPrefix(text, symbolic) {
			r.box.remove(name)
		}
	})
	files := map[string]string{"config": r.boxConfig(), "objects/info/alternates": insideObjects + "\n",
		"info/exclude": r.real.excludeFile(), "shallow": r.real.shallow()}
	var err error
	for name, text := range files {
		old, _ := r.box.read(name, 1<<20)
		switch {
		case text == "":
			r.box.remove(name)
		case text != string(old):
			err = errors.Join(err, r.box.write(name, text))
		}
	}
	return err
}

// boxConfig returns the listed settings, with the remotes and upstream branches
// that the box added in earlier runs.
func (r *Repo) boxConfig() string {
	settings := r.real.localSettings()
	fresh := formatConfig(settings)
	old, _ := r.box.read("config", 1<<20)
	if len(old) == 0 || string(old) == fresh {
		return fresh
	}
	// Git only splits the text here. If it cannot, nothing is kept.
	list, _ := r.stage.given(string(old)).run("config", "--no-includes", "--file", "-", "--list", "-z")
	var added []setting
	for _, entry := range split(list, 0) {
		s := parseSetting(entry)
		section, _, name := s.parts()
		isSet := slices.ContainsFunc(settings, func(listed setting) bool { return listed.key == s.key })
		if !isSet && (s.isTracking() || section == "remote" && name == "url") {
			added = append(added, s)
		}
	}
	return formatConfig(append(settings, added...))
}

// copyIndex gives the box the user's index, whose record of sizes and times
// saves the first `git status` from reading every file.
func (r *Repo) copyIndex() error {
	source := filepath.Join(r.real.gitDir, "index")
	info, err := os.Stat(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	scratch := r.path("index")
	if err := errors.Join(os.RemoveAll(scratch+".lock"), os.WriteFile(scratch, data, 0o600)); err != nil {
		return err
	}
	g := r.real.git.withEnv("GIT_INDEX_FILE="+scratch).with(setting{"index.sparse", "false"},
		setting{"core.splitIndex", "false"}, setting{"core.untrackedCache", "false"})
	if _, err := g.run("update-index", "--force-write-index"); err != nil {
		return err
	}
	if err := r.hideOutside(g); err != nil {
		return err
	}
	data, err = os.ReadFile(scratch)
	if err != nil {
		return err
	}
	return r.box.swap("index", data, info.ModTime(), func() bool { return true })
}

// hideOutside marks the files beyond a workspace that is a subfolder, so that
// Git in the box does not take them for deleted.
func (r *Repo) hideOutside(index git) error {
	if r.real.prefix == "" {
		return nil
	}
	out, err := index.run("ls-files", "-z")
	if err != nil {
		return err
	}
	outside := slices.DeleteFunc(split(out, 0), func(path string) bool { return strings.HasPrefix(path, r.real.prefix) })
	_, err = index.given(strings.Join(outside, "\x00")).run("update-index", "--skip-worktree", "-z", "--stdin")
	return err
}
