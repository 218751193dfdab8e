package mcpconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// A document is a JSON file with comments. If unchanged, it is written back byte for byte.
type document struct {
	path     string
	raw      []byte // as on disk
	text     []byte // in UTF-8
	encoding encoding.Encoding
	root     hujson.Value
}

var byteOrderMarks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// maxSize leaves room for the history that Claude Code keeps in its file.
const maxSize = 128 << 20

func readDocument(path string) (*document, error) {
	raw, err := textfile.ReadBytes(path, maxSize)
	if err != nil {
		return nil, err
	}
	return parseDocument(path, raw)
}

func parseDocument(path string, raw []byte) (_ *document, err error) {
	d := &document{path: path, raw: raw, encoding: encoding.Nop}
	for mark, enc := range byteOrderMarks {
		if bytes.HasPrefix(raw, []byte(mark)) {
			d.encoding = enc
		}
	}
	d.text, err = d.encoding.NewDecoder().Bytes(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(bytes.TrimSpace(d.text)) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	d.root, err = textfile.ParseJSON(string(d.text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if object(&d.root) == nil {
		return nil, fmt.Errorf(`%s: line %d: the file must be an object, such as {"mcpServers": {}}`, path, d.line(&d.root))
	}
	return d, nil
}

func (d *document) pack() ([]byte, error) {
	return d.encoding.NewEncoder().Bytes(bytes.TrimSuffix(d.root.Pack(), []byte("\n")))
}

func (d *document) line(v *hujson.Value) int {
	return 1 + bytes.Count(d.text[:v.StartOffset], []byte("\n"))
}

// A section is the keys that lead to a list of servers.
type section []string

var fileSections = []section{{"mcp", "servers"}, {"servers"}, {"mcpServers"}}

func projectSection(folder string) section { return section{"projects", folder, "mcpServers"} }

// sections returns every place where the document lists servers.
func (d *document) sections() []section {
	all := slices.DeleteFunc(slices.Clone(fileSections), func(s section) bool { return object(find(&d.root, s...)) == nil })
	projects, lists := members(find(&d.root, "projects")), map[string]bool{}
	for _, project := range projects {
		lists[name(project)] = object(find(&project.Value, "mcpServers")) != nil
	}
	for _, project := range projects {
		if lists[name(project)] {
			all = append(all, projectSection(name(project)))
		}
	}
	return all
}

// ensure returns a section's object, and adds it if it is missing.
func (d *document) ensure(s section) *hujson.Object {
	at := object(&d.root)
	for _, key := range s {
		if object(find(&hujson.Value{Value: at}, key)) == nil {
			put(at, hujson.ObjectMember{
				Name:  hujson.Value{BeforeExtra: hujson.Extra("\n  "), Value: hujson.String(key)},
				Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{AfterExtra: hujson.Extra("\n  ")}},
			})
		}
		at = object(find(&hujson.Value{Value: at}, key))
	}
	return at
}

// object returns nil for anything but an object.
func object(v *hujson.Value) *hujson.Object {
	if v == nil {
		return nil
	}
	o, _ := v.Value.(*hujson.Object)
	return o
}

func members(v *hujson.Value) []hujson.ObjectMember {
	return cmp.Or(object(v), &hujson.Object{}).Members
}

func name(m hujson.ObjectMember) string { return text(&m.Name) }

// text returns a string's value, or a number or boolean as it is written.
func text(v *hujson.Value) string {
	if v == nil || v.Value.Kind() == 'n' {
		return ""
	}
	literal, _ := v.Value.(hujson.Literal)
	return literal.String()
}

func texts(v *hujson.Value) (all []string) {
	if v != nil && v.Value.Kind() == '[' {
		for _, element := range v.Value.(*hujson.Array).Elements {
			all = append(all, text(&element))
		}
	}
	return all
}

// find follows keys, and returns nil if one is missing. As in the clients, the last of a repeated key counts.
func find(v *hujson.Value, keys ...string) *hujson.Value {
	for _, key := range keys {
		all := members(v)
		v = nil
		for i := range all {
			if name(all[i]) == key {
				v = &all[i].Value
			}
		}
	}
	return v
}

// minimal returns a value as plain JSON on one line.
func minimal(v hujson.Value) string {
	v = v.Clone()
	v.Minimize()
	return v.String()
}

// put adds a member at the end, in place of any with its name.
func put(o *hujson.Object, m hujson.ObjectMember) {
	kept := slices.DeleteFunc(slices.Clone(o.Members), func(old hujson.ObjectMember) bool { return name(old) == name(m) })
	setMembers(o, append(kept, m))
}

// setMembers replaces an object's members. It has a trailing comma afterwards
// only if it had one before, since some clients take none.
func setMembers(o *hujson.Object, all []hujson.ObjectMember) {
	hadComma := len(o.Members) > 0 && o.Members[len(o.Members)-1].Value.AfterExtra != nil
	o.Members = all
	if len(all) == 0 {
		return
	}
	last := &all[len(all)-1].Value
	if hadComma {
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
	} else {
		o.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, o.AfterExtra), nil
	}
}
