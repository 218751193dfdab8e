//go:build linux

package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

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
	version := fmt.Sprint(hostpath.Resolve(r.real.plain.program), info.Size(), info.ModTime().UnixNano())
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

// makeBare makes an empty repository of argfence's own, unless it exists.
func makeBare(dir string, settings []setting) error {
	return errors.Join(os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700), os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		writeFile(filepath.Join(dir, "HEAD"), symbolic+heads+"none\n"), writeFile(filepath.Join(dir, "config"), formatConfig(settings)))
}

func (r *Repo) makeStage() error {
	err := errors.Join(makeBare(r.path("stage"), r.real.formatSettings()),
		writeFile(r.path("stage/objects/info/alternates"), r.real.objects()+"\n"))
	shallow := r.real.shallow()
	if shallow == "" {
		return errors.Join(err, os.RemoveAll(r.path("stage/shallow")))
	}
	return errors.Join(err, writeFile(r.path("stage/shallow"), shallow))
}

func (r *Real) shallow() string {
	data, _ := os.ReadFile(filepath.Join(r.commonDir, "shallow"))
	return string(data)
}
