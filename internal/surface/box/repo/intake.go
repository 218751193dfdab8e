//go:build linux

package repo

import (
	"bufio"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxObjects bounds one object, and one pack of them, in bytes.
const maxObjects = 2 << 30

var errCorrupt = errors.New("an object's content does not match its name")

// collect copies the box's new objects to the stage. One that cannot be copied
// is left out, and a commit that needs it fails its check later.
func (r *Repo) collect() {
	// Loose objects come first, so that none is missed while it is being packed.
	for _, dir := range r.box.list("objects") {
		if len(dir) != 2 || !isHex(dir) {
			continue
		}
		for _, name := range r.box.list("objects/" + dir) {
			if r.real.isID(dir+name) && errors.Is(r.collectLoose(dir, name), errCorrupt) {
				r.run.isCorrupt = true
			}
		}
	}
	for _, name := range r.box.list("objects/pack") {
		stem, isPack := strings.CutSuffix(name, ".pack")
		if isPack && strings.HasPrefix(stem, "pack-") && r.box.has("objects/pack/"+stem+".idx") && r.collectPack(name) != nil {
			r.problem("a pack of objects", errors.New("it is damaged or too large"))
		}
	}
}

func (r *Repo) collectLoose(dir, name string) error {
	source, info, err := r.box.open("objects/"+dir+"/"+name, maxObjects)
	if err != nil {
		return err
	}
	defer source.Close()
	target := r.path("stage/objects/" + dir + "/" + name)
	known, err := os.Stat(target)
	if err == nil && known.Size() == info.Size() {
		return nil
	}
	scratch, err := os.Create(r.path("object"))
	if err != nil {
		return err
	}
	defer scratch.Close()
	// The bytes that are kept are the very ones that are hashed.
	id, err := hashLoose(io.TeeReader(io.LimitReader(source, info.Size()), scratch), r.real.format)
	var failure *os.PathError
	if errors.As(err, &failure) {
		return err
	}
	if err != nil || id != dir+name {
		return errCorrupt
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.Rename(scratch.Name(), target)
}

// hashLoose returns the true name of a loose object.
func hashLoose(file io.Reader, format string) (string, error) {
	buffered := bufio.NewReader(file)
	content, err := zlib.NewReader(buffered)
	if err != nil {
		return "", err
	}
	sum := sha1.New()
	if format == "sha256" {
		sum = sha256.New()
	}
	size, err := io.Copy(sum, io.LimitReader(content, maxObjects))
	if err != nil {
		return "", err
	}
	if _, err := buffered.ReadByte(); err == nil || size == maxObjects {
		return "", errCorrupt
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// collectPack has Git index a pack anew, as it would one from the network.
func (r *Repo) collectPack(name string) error {
	source, info, err := r.box.open("objects/pack/"+name, maxObjects)
	if err != nil {
		return err
	}
	defer source.Close()
	if r.run.packs[name] || exists(r.path("stage/objects/pack/"+name)) {
		return nil
	}
	r.run.packs[name] = true
	_, err = r.stage.reading(io.LimitReader(source, info.Size())).run("index-pack", "--stdin")
	return err
}

// exclusions returns rev-list's input for the history that leads to none of the ids.
func exclusions(ids []string) string {
	var text strings.Builder
	for _, id := range ids {
		if id != "" {
			fmt.Fprintf(&text, "^%s\n", id)
		}
	}
	return text.String()
}

// check packs the staged objects that revisions name, in rev-list's form, and
// passes them through fsck. It returns the pack's path, which the next call reuses.
// Revisions are ids, so the same ones give the same objects, and are not packed twice.
func (r *Repo) check(revisions string) (string, error) {
	path := r.path("checked.pack")
	if r.run.checked != "" && revisions == r.run.checked {
		return path, nil
	}
	r.run.checked = ""
	// A Git that outlived a killed run may still have the old files open.
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(r.path("checked.idx")), os.RemoveAll(r.path("checked.rev"))); err != nil {
		return "", err
	}
	pack, err := os.Create(path)
	if err != nil {
		return "", err
	}
	defer pack.Close()
	// Git sorts the versions of a file together, so the smallest window finds their deltas, in a quarter of the time.
	if err := r.stage.given(revisions).stream(pack, "pack-objects", "--revs", "--window=1", "--stdout", "--quiet"); err != nil {
		return "", err
	}
	if _, err := r.stage.run("index-pack", "--strict", path); err != nil {
		return "", err
	}
	r.run.checked = revisions
	return path, nil
}

// install adds checked objects to the real repository.
func (r *Repo) install(revisions string) error {
	path, err := r.check(revisions)
	if err != nil {
		return err
	}
	pack, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pack.Close()
	var header [12]byte
	if _, err := pack.ReadAt(header[:], 0); err != nil {
		return err
	}
	// Like a fetch, this keeps a few objects loose, so that packs do not pile up.
	count := binary.BigEndian.Uint32(header[8:])
	switch {
	case count >= 100:
		_, err = r.real.git.reading(pack).run("index-pack", "--stdin")
	case count > 0:
		_, err = r.real.git.reading(pack).run("unpack-objects", "-q")
	}
	return err
}
