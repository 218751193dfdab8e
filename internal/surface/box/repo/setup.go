//go:build linux

package repo

import (
	"crypto/rand"
	"errors"
	"fmt"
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

// writeShared fills the folder that the box sees read-only.
func (r *Repo) writeShared() error {
	if r.config.Program == "" {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		r.config.Program = program
	}
	if err := writeFile(r.path("shared/config"), r.real.systemConfig()); err != nil {
		return err
	}
	return r.linkPrograms()
}

// linkPrograms makes a copy of Git's folder of programs, in which the helper
// serves https. Unlike url.insteadOf, that leaves every address as it is.
func (r *Repo) linkPrograms() error {
	info, err := os.Stat(r.real.plain.program)
	if err != nil {
		return err
	}
	version := fmt.Sprint(resolved(r.real.plain.program), info.Size(), info.ModTime().UnixNano())
	linked, _ := os.ReadFile(r.path("linked"))
	if string(linked) == version {
		return nil
	}
	source, err := r.real.plain.line("--exec-path")
	if err != nil {
		return err
	}
	programs, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	targets := map[string]string{}
	for _, program := range programs {
		targets[program.Name()] = filepath.Join(source, program.Name())
	}
	for _, name := range helperNames() {
		targets[name] = insideProgram
	}
	dir := r.path("shared/exec")
	err = errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	for name, target := range targets {
		err = errors.Join(err, os.Symlink(target, filepath.Join(dir, name)))
	}
	if err != nil {
		return err
	}
	return writeFile(r.path("linked"), version)
}

func helperNames() []string { return []string{"git-remote-argfence", "git-remote-https"} }

// makeBare makes a repository of argfence's own. One that borrows the real
// objects must also know where a shallow history ends.
func (r *Repo) makeBare(dir string, borrows bool) error {
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700), os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		writeFile(filepath.Join(dir, "HEAD"), symbolic+heads+"none\n"))
	if !borrows {
		return err
	}
	err = errors.Join(err, writeFile(filepath.Join(dir, "config"), formatConfig(r.real.formatSettings())))
	shallow := r.real.shallow()
	if shallow == "" {
		return errors.Join(err, os.RemoveAll(filepath.Join(dir, "shallow")))
	}
	return errors.Join(err, writeFile(filepath.Join(dir, "shallow"), shallow))
}

func (r *Real) shallow() string {
	data, _ := os.ReadFile(filepath.Join(r.commonDir, "shallow"))
	return string(data)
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
	r.saved = saved{ID: rand.Text(), Base: maps.Clone(now.refs)}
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
