package mcpconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

const (
	// movedFile holds the servers that were moved out of a client's file. P5 guards files of this name.
	movedFile = "argfence_mcp_settings.json"
	sourceKey = "installedFrom" // its key for the path of the client's file
)

// A Gateway says how a client is to start argfence. Its paths are absolute.
type Gateway struct {
	Program       string
	Policy, Store string   // if empty, what an earlier install set stays
	Except        []string // servers that stay with the client
}

// Install plans to move a file's servers behind the gateway.
func Install(path string, g Gateway) (*Change, error) {
	c, err := newChange(path)
	if err != nil {
		return nil, err
	}
	c.moved, err = c.readMoved()
	if err != nil {
		return nil, err
	}
	unknown := slices.Clone(g.Except)
	for _, s := range c.file.sections() {
		unknown = slices.DeleteFunc(unknown, func(key string) bool { return find(find(&c.file.root, s...), key) != nil })
		if err := c.install(s, g); err != nil {
			return nil, err
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("%s has no server named %q", path, unknown[0])
	}
	if len(c.moved.sections()) == 0 {
		return nil, fmt.Errorf("%s has no server that the gateway can stand in for%s", path, strings.Join(append([]string{""}, c.Notes...), "\n"))
	}
	c.after, err = c.file.pack()
	return c, err
}

// install moves one section's servers, and adds or updates the gateway's entry there.
func (c *Change) install(s section, g Gateway) error {
	list := object(find(&c.file.root, s...))
	var kept []hujson.ObjectMember
	for _, entry := range list.Members {
		if isGateway(&entry.Value) {
			kept = append(kept, entry)
		} else if reason := c.reasonToStay(entry, g); reason != "" {
			kept = append(kept, entry)
			c.note(entry, "stays with the client, and is not guarded: "+reason)
		} else {
			put(c.moved.ensure(s), entry)
			c.show("-", s, entry)
			if text(find(&entry.Value, "url")) != "" && members(find(&entry.Value, "headers")) == nil {
				c.note(entry, "may need a login of the gateway's own: argfence mcp login "+inert.Name(name(entry)))
			}
		}
	}
	if find(&c.moved.root, s...) == nil {
		return nil
	}
	at := slices.IndexFunc(kept, isInstalled)
	if at < 0 {
		at, kept = len(kept), append(kept, c.newEntry(list))
	}
	entry, old := &kept[at], minimal(kept[at].Value)
	if wanted := c.gatewayEntry(rawjson.Value(old), s, g); string(wanted) != old {
		if isInstalled(*entry) {
			c.show("-", s, *entry)
		}
		value, err := layOut(wanted, entry.Name.BeforeExtra)
		if err != nil {
			return err
		}
		entry.Value.Value = value.Value
		c.show("+", s, *entry)
	}
	setMembers(list, kept)
	return nil
}

func (c *Change) reasonToStay(entry hujson.ObjectMember, g Gateway) string {
	if slices.Contains(g.Except, name(entry)) {
		return "--except names it"
	}
	if err := c.file.check(&entry.Value); err != nil {
		return err.Error()
	}
	return ""
}

// newEntry returns an empty entry for the gateway, indented as its neighbours are.
// In a project's file the entry gets a name of its own, or it would hide the gateway in the user's
// file.
func (c *Change) newEntry(list *hujson.Object) hujson.ObjectMember {
	key := "argfence"
	if home, _ := os.UserHomeDir(); projectOf(c.file.path, home) != "" {
		key += "-project"
	}
	for find(&hujson.Value{Value: list}, key) != nil {
		key += "-gateway"
	}
	var space hujson.Extra
	if len(list.Members) > 0 {
		space = lineStart(list.Members[0].Name.BeforeExtra)
	}
	return hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: space, Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{}},
	}
}

// gatewayEntry updates the gateway's entry, and keeps whatever the user added to it.
func (c *Change) gatewayEntry(entry rawjson.Value, s section, g Gateway) rawjson.Value {
	var args []string
	for arg := range entry.Get("args").Elements() {
		args = append(args, arg.Text())
	}
	if args == nil {
		args = []string{"mcp"}
	}
	for _, flag := range [][2]string{{"--config", c.Moved}, {"--policy", g.Policy}, {"--store", g.Store}} {
		switch at := slices.Index(args, flag[0]); {
		case flag[1] == "":
		case at >= 0 && at+1 < len(args):
			args[at+1] = flag[1]
		default:
			args = append(args, flag[:]...)
		}
	}
	if s[len(s)-1] == "servers" {
		entry = entry.Set("type", `"stdio"`)
	}
	entry = entry.Set("command", rawjson.Marshal(g.Program)).Set("args", rawjson.Marshal(args))
	for _, match := range variable().FindAllStringSubmatch(minimal(*find(&c.moved.root, s...)), -1) {
		if editorVariable().MatchString(match[1]) {
			entry = entry.Set("env", cmp.Or(entry.Get("env"), "{}").Set(relayName(match[1]), rawjson.Marshal(match[0])))
		}
	}
	return entry
}

// lineStart returns the last line break of some space with the indent after it, or nil.
func lineStart(space hujson.Extra) hujson.Extra {
	at := bytes.LastIndexByte(space, '\n')
	if at < 0 {
		return nil
	}
	end := len(space) - len(bytes.TrimLeft(space[at+1:], " \t"))
	return slices.Clone(space[len(bytes.TrimSuffix(space[:at], []byte("\r"))):end])
}

// layOut indents a value for a member that follows the given space.
func layOut(value rawjson.Value, space hujson.Extra) (hujson.Value, error) {
	start, unit := lineStart(space), "  "
	if start == nil {
		return hujson.Parse([]byte(value))
	}
	if bytes.HasSuffix(start, []byte("\t")) {
		unit = "\t"
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(value), "", unit); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(indented.Bytes(), []byte("\n"), start))
}

// installedConfig returns the file of moved servers that an entry names, or "".
func installedConfig(entry *hujson.Value) string {
	args := texts(find(entry, "args"))
	if at := slices.Index(args, "--config") + 1; at > 0 && at < len(args) && filepath.Base(args[at]) == movedFile {
		return args[at]
	}
	return ""
}

func isInstalled(entry hujson.ObjectMember) bool { return installedConfig(&entry.Value) != "" }

// installed returns the file of moved servers that the document's gateway reads, or "".
func (d *document) installed() string {
	for _, s := range d.sections() {
		for _, entry := range members(find(&d.root, s...)) {
			if isInstalled(entry) {
				return installedConfig(&entry.Value)
			}
		}
	}
	return ""
}

// readMoved returns the servers that are behind the file's gateway already, if it has one.
func (c *Change) readMoved() (*document, error) {
	source := rawjson.Marshal(c.file.path)
	path := c.file.installed()
	if path == "" {
		return parseDocument(c.Moved, fmt.Appendf(nil, "{\n  %q: %s\n}\n", sourceKey, source))
	}
	moved, err := readDocument(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the servers behind the gateway: %w; earlier copies are in %s", err, filepath.Dir(path))
	}
	if from := find(&moved.root, sourceKey); from != nil {
		from.Value = hujson.Literal(source) // the project may have moved since
	}
	return moved, nil
}

// Uninstall plans to give a file its servers back.
func Uninstall(path string) (*Change, error) {
	c, err := newChange(path)
	if err != nil {
		return nil, err
	}
	if c.file.installed() == "" {
		c.after = c.file.raw
		if _, err := os.Stat(c.Moved); err == nil {
			c.Notes = append(c.Notes, "the gateway's entry is gone, and the servers that were behind it are in "+inert.Line(c.Moved, lineLimit))
		}
		return c, nil
	}
	moved, err := c.readMoved()
	if err != nil {
		return nil, err
	}
	for _, s := range moved.sections() {
		c.restore(s, members(find(&moved.root, s...)))
	}
	for _, s := range c.file.sections() { // the user may have emptied a section, or moved the entry
		c.restore(s, nil)
	}
	c.after = c.original(moved.raw)
	if c.after == nil {
		c.after, err = c.file.pack()
	}
	return c, err
}

// restore puts servers in the place of a section's gateway.
func (c *Change) restore(s section, servers []hujson.ObjectMember) {
	list := c.file.ensure(s)
	var back []hujson.ObjectMember
	for _, entry := range servers {
		if now := find(&hujson.Value{Value: list}, name(entry)); now != nil && installedConfig(now) == "" {
			c.note(entry, "was added to the file again, and that entry stays")
		} else {
			back = append(back, entry)
			c.show("+", s, entry)
		}
	}
	var all []hujson.ObjectMember
	for _, entry := range list.Members {
		if isInstalled(entry) {
			c.show("-", s, entry)
			all, back = append(all, back...), nil
		} else {
			all = append(all, entry)
		}
	}
	setMembers(list, append(all, back...))
}
