//go:build linux

package repo

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	maxCommits = 10_000
	// maxText is how much of one object is read.
	maxText = 32 << 20
)

// An entry is a file's mode and object id, with a space between. "" is no file.
type entry string

const (
	modeTree      = "040000"
	modeLink      = "120000"
	modeSubmodule = "160000"
	// unmerged stands for a path in conflict.
	unmerged entry = "unmerged"
)

func newEntry(mode, id string) entry {
	if mode == "000000" || mode == modeTree {
		return ""
	}
	return entry(mode + " " + id)
}

func (e entry) mode() string {
	mode, _, _ := strings.Cut(string(e), " ")
	return mode
}

// blob returns the id of the entry's content, or "" if it has none here.
func (e entry) blob() string {
	mode, id, _ := strings.Cut(string(e), " ")
	if mode == modeSubmodule {
		return ""
	}
	return id
}

// A change is what happens to one path, given from the top of the work tree.
type change struct {
	path          string
	before, after entry
}

// parseChanges reads Git's raw diff format, with -z. For a merge, before is what
// the first parent has.
func parseChanges(raw string) (changes []change, err error) {
	fields := strings.Split(raw, "\x00")
	for ; len(fields) > 2; fields = fields[2:] {
		words := strings.Fields(strings.TrimLeft(fields[0], ":"))
		sides := len(words) / 2
		if sides < 2 || len(words)%2 == 0 || fields[0][0] != ':' {
			break
		}
		c := change{fields[1], newEntry(words[0], words[sides]), newEntry(words[sides-1], words[2*sides-1])}
		if words[2*sides] == "U" {
			c.after = unmerged
		}
		if c.before != "" || c.after != "" {
			changes = append(changes, c)
		}
	}
	if len(fields) != 1 || fields[0] != "" {
		return nil, errors.New("cannot read Git's list of changes")
	}
	return changes, nil
}

func (g git) changes(command string, args ...string) ([]change, error) {
	raw, err := g.run(slices.Concat([]string{command, "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}, args)...)
	if err != nil {
		return nil, err
	}
	return parseChanges(raw)
}

// between returns the changes from one commit or tree to another. It lists
// folders too, so that a bomb of empty ones meets the limit on output.
func (g git) between(from, to string) ([]change, error) {
	return g.changes("diff-tree", "-r", "-t", from, to, "--")
}

// history returns the commits that lead to tip and to none of known, and their
// changes. A merge changes only the files that it takes from no parent.
func (g git) history(tip string, known []string) (commits []string, changes []change, err error) {
	out, err := g.given(tip+"\n"+exclusions(known)).run("rev-list", fmt.Sprint("--max-count=", maxCommits+1), "--stdin")
	commits = split(out, '\n')
	if err != nil || len(commits) == 0 {
		return nil, nil, err
	}
	if len(commits) > maxCommits {
		return nil, nil, fmt.Errorf("it has more than %d new commits, too many to check", maxCommits)
	}
	changes, err = g.given(out).changes("diff-tree", "--stdin", "--no-commit-id", "-r", "-t", "-c", "--root")
	return commits, changes, err
}

// isAncestor is false if Git cannot tell.
func (g git) isAncestor(old, tip string) bool {
	if old == "" || tip == "" {
		return false
	}
	_, err := g.run("merge-base", "--is-ancestor", old, tip)
	return err == nil
}

// typeOf returns "commit", "tag" and so on, or "" for a missing object.
func (g git) typeOf(id string) string {
	kind, _ := g.line("cat-file", "-t", id)
	return kind
}

// An object has at most maxText bytes of its data.
type object struct {
	kind  string
	data  []byte
	isCut bool
}

// isText is Git's own test.
func (o object) isText() bool { return bytes.IndexByte(o.data[:min(len(o.data), 8000)], 0) < 0 }

// eachObject visits objects in order. The id "" gives an empty blob.
func (g git) eachObject(ids []string, visit func(i int, o object) error) error {
	if len(ids) == 0 {
		return nil
	}
	wanted := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" })
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		writer.CloseWithError(g.given(strings.Join(wanted, "\n")).stream(writer, "cat-file", "--batch"))
	}()
	batch := bufio.NewReader(reader)
	for i, id := range ids {
		o := object{kind: "blob"}
		var err error
		if id != "" {
			o, err = readObject(batch)
		}
		if err != nil {
			return fmt.Errorf("cannot read the object %s: %w", id, err)
		}
		if err := visit(i, o); err != nil {
			return err
		}
	}
	return nil
}

func readObject(batch *bufio.Reader) (o object, err error) {
	var id string
	var size int64
	if _, err := fmt.Fscanf(batch, "%s %s %d\n", &id, &o.kind, &size); err != nil {
		return o, err
	}
	o.data = make([]byte, min(size, maxText))
	o.isCut = size > maxText
	if _, err := io.ReadFull(batch, o.data); err != nil {
		return o, err
	}
	_, err = io.CopyN(io.Discard, batch, size-int64(len(o.data))+1)
	return o, err
}

// eachContent visits the changes that bring content, with what was there before.
func (g git) eachContent(changes []change, visit func(c change, before, after object) error) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.after.blob() == "" })
	var ids []string
	for _, c := range changes {
		ids = append(ids, c.before.blob(), c.after.blob())
	}
	var before object
	return g.eachObject(ids, func(i int, o object) error {
		if o.kind != "blob" {
			return fmt.Errorf("the object %s is not a file's content", ids[i])
		}
		if i%2 == 0 {
			before = o
			return nil
		}
		return visit(changes[i/2], before, o)
	})
}

// emptyTree returns the id of the tree that every repository has.
func (r *Real) emptyTree() string {
	if r.format == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}
