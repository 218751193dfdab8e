//go:build linux

package airlock

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// A node is one path of the index. With zero stamps, the sides have not agreed on it yet.
type node struct {
	path     string
	parent   *node
	children map[string]*node
	agreed

	*folder      // What a scan knows, if it has entered the path.
	isNew   bool // Only the box had it, so it counts against the limit on entries.
}

// agreed is the part of a node that is kept between runs.
type agreed struct {
	user, box stamp
	// listed is the user's ignored folder's time of change when it was last copied.
	listed              int64
	isIgnored, isHidden bool
}

func (n *node) name() string { return n.path[strings.LastIndexByte(n.path, '/')+1:] }

func (n *node) pathOf(name string) string {
	if n.parent == nil {
		return name
	}
	return n.path + "/" + name
}

func (n *node) child(name string) *node {
	if found := n.children[name]; found != nil {
		return found
	}
	return n.adopt(n.pathOf(name))
}

func (n *node) adopt(path string) *node {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	child := &node{path: path, parent: n}
	n.children[child.name()] = child
	return child
}

func (n *node) find(path string) *node {
	if path == "" {
		return n
	}
	for name := range strings.SplitSeq(path, "/") {
		n = n.children[name]
		if n == nil {
			return nil
		}
	}
	return n
}

// walk visits a node and then all that is below it.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// An index is a tree of nodes, and a file to which each change is added at once, so
// that a kill loses nothing. The file is rewritten when most of it is out of date.
type index struct {
	root    *node
	file    *os.File
	records int
	err     error // The first failure to write.
}

func openIndex(name string) (*index, error) {
	content, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	x := &index{root: &node{}}
	whole := x.load(content)
	x.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if whole < len(content) {
		x.err = x.file.Truncate(int64(whole))
	}
	return x, nil
}

// A record is thirteen numbers, of which the last is the length of the path that follows.
const (
	recordNumbers = 13
	recordHead    = 8 * recordNumbers
)

func appendRecord(to []byte, n *node) []byte {
	var flags uint64
	if n.isIgnored {
		flags |= 1
	}
	if n.isHidden {
		flags |= 2
	}
	for _, s := range []stamp{n.user, n.box} {
		for _, number := range []uint64{uint64(s.Mode), uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Inode} {
			to = binary.LittleEndian.AppendUint64(to, number)
		}
	}
	for _, number := range []uint64{uint64(n.listed), flags, uint64(len(n.path))} {
		to = binary.LittleEndian.AppendUint64(to, number)
	}
	return append(to, n.path...)
}

// load reads records as far as they are whole, and returns how far that is.
func (x *index) load(content []byte) int {
	rest, parent := content, x.root
	for len(rest) >= recordHead {
		number := func(i int) uint64 { return binary.LittleEndian.Uint64(rest[8*i:]) }
		stampAt := func(i int) stamp {
			return stamp{fileMode(number(i)), int64(number(i + 1)), int64(number(i + 2)), int64(number(i + 3)), number(i + 4)}
		}
		length := number(12)
		if length == 0 || length > uint64(len(rest)-recordHead) {
			break
		}
		path := string(rest[recordHead:][:length])
		slash := strings.LastIndexByte(path, '/')
		if folder := path[:max(slash, 0)]; parent.path != folder {
			parent = x.root
			for name := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' }) {
				parent = parent.child(name)
			}
		}
		n := parent.children[path[slash+1:]]
		if n == nil {
			n = parent.adopt(path)
		}
		n.agreed = agreed{stampAt(0), stampAt(5), int64(number(10)), number(11)&1 != 0, number(11)&2 != 0}
		if n.agreed == (agreed{}) && len(n.children) == 0 {
			delete(parent.children, n.name())
		}
		rest = rest[recordHead+length:]
		x.records++
	}
	return len(content) - len(rest)
}

func (x *index) set(n *node, to agreed) {
	if n.agreed == to {
		return
	}
	n.agreed = to
	x.records++
	if x.err == nil {
		_, x.err = x.file.Write(appendRecord(nil, n))
	}
}

// forget makes a path and all below it new to both sides. What was hidden stays so.
func (x *index) forget(n *node) {
	for _, child := range n.children {
		x.forget(child)
	}
	x.set(n, agreed{isHidden: n.isHidden})
}

func (x *index) compact(s *site) error {
	live := 0
	x.root.walk(func(*node) { live++ })
	if x.records <= live+live/4+100 {
		return nil
	}
	var content []byte
	x.root.walk(func(n *node) {
		if n.agreed != (agreed{}) && n.parent != nil {
			content = appendRecord(content, n)
		}
	})
	return s.write(s.path(indexFile), content)
}
