package argfence

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
	"github.com/argfence/argfence/internal/yamlfile"
	"github.com/argfence/argfence/packs"
)

// A pack is one item of a policy's "use".
type pack struct {
	name    string
	servers []string // nil if the servers are recognised by their names
	tools   map[string]*packEntry
}

// A packEntry is what a pack says of one tool.
type packEntry struct {
	written rawjson.Value
	// The entry as each of the policy's own refines it; under nil, as it stands.
	refined map[*toolPolicy]*toolPolicy
}

// shortNames are what people call a pack's server, other than by the pack's name.
var shortNames = map[string]string{"fs": "filesystem", "files": "filesystem", "gh": "github", "calendar": "google-calendar", "gcal": "google-calendar"}

// readUse reads a list whose items are a pack's name, or that name with its servers.
func (p *Policy) readUse(n node) {
	for _, item := range n.List() {
		if !item.IsMap() {
			p.include(item, nil)
			continue
		}
		item.Each(func(name, servers node) { p.include(name, readWords(servers, name.Text())) })
	}
}

func (p *Policy) include(name node, servers []string) {
	text := packs.Text(name.Text())
	if text == nil {
		name.Fail("unknown pack %q; %s", name.Text(), yamlfile.Hint(name.Text(), packs.Names()))
		return
	}
	k := &pack{name.Text(), servers, map[string]*packEntry{}}
	if err := yamlfile.Read(text, k.read); err != nil {
		name.Fail("in the pack %s, %v", k.name, err)
	}
	p.packs = append(p.packs, k)
	p.hash = fmt.Sprintf("%.8x", sha256.Sum256(append([]byte(p.hash), text...)))
}

func (k *pack) read(root node) {
	root.Fields(fields{"version": func(node) {}, "tools": func(n node) {
		n.Each(func(name, body node) {
			k.tools[name.Text()] = &packEntry{body.JSON(), map[*toolPolicy]*toolPolicy{nil: readPackTool(body)}}
		})
	}})
}

func readPackTool(n node) *toolPolicy {
	t := readTool(n)
	t.fromPack = true
	return t
}

// refinePacks lays each of the policy's own entries over the packs' entries
// for the tools that its key could match.
func (p *Policy) refinePacks(root node) {
	if p.packs == nil {
		return
	}
	root.Each(func(section, tools node) {
		if section.Is("tools") {
			tools.Each(func(key, body node) {
				for _, k := range p.packs {
					k.refine(key, p.tools.at(key.Text()), body.JSON())
				}
			})
		}
	})
	for _, k := range p.packs {
		for _, entry := range k.tools {
			for _, t := range entry.refined {
				p.hasTrust = p.hasTrust || t.result.vouches()
				p.hasSecrets = p.hasSecrets || !t.result.secret.empty()
			}
		}
	}
}

func (k *pack) refine(key node, own *toolPolicy, written rawjson.Value) {
	glob := key.Text()
	for _, name := range slices.Sorted(maps.Keys(k.tools)) {
		if !strings.Contains(glob, "*") && !strings.HasSuffix(glob, name) {
			continue
		}
		entry := k.tools[name]
		err := yamlfile.Read([]byte(overlayTool(entry.written, written)), func(n node) { entry.refined[own] = readPackTool(n) })
		if err == nil {
			continue
		}
		// The key may be meant for another server. If it does match, nothing is granted.
		entry.refined[own] = &toolPolicy{effect: Irreversible}
		if server, tool := splitServer(glob, false); k.serves(server) && value.MatchName(tool, name) {
			_, problem, _ := strings.Cut(err.Error(), ": ")
			key.Fail("together with the %s pack's entry for %s: %s", k.name, name, problem)
		}
	}
}

// packTool returns the entry for a tool that a pack describes, or nil.
func (p *Policy) packTool(name string) *toolPolicy {
	if p.packs == nil {
		return nil
	}
	server, bare := splitServer(name, p.gateway)
	for _, k := range p.packs {
		if entry := k.tools[bare]; entry != nil && k.serves(server) {
			return entry.refined[p.tools.find(name, bare)]
		}
	}
	return nil
}

// splitServer takes a name apart at its first separator. A server chooses all
// that follows, so it cannot pass for another by calling a tool "github__get_me".
func splitServer(name string, gateway bool) (server, tool string) {
	if !gateway {
		name = strings.TrimPrefix(name, "mcp__")
	}
	for _, separator := range []string{"__", "."} {
		if server, tool, ok := strings.Cut(name, separator); ok {
			return server, tool
		}
	}
	return "", name
}

// serves reports whether the pack describes a server. An empty name stands for
// tools that are offered with no prefix.
func (k *pack) serves(server string) bool {
	if k.servers != nil {
		return slices.Contains(k.servers, server)
	}
	words := strings.Join(splitName(strings.ToLower(server)), "-")
	return server == "" || shortNames[words] == k.name || strings.Contains("-"+words+"-", "-"+k.name+"-")
}

// overlayTool returns a pack's entry with the keys of the user's own set in it.
func overlayTool(base, own rawjson.Value) rawjson.Value {
	return overlay(base, own, func(key string, base, own rawjson.Value) rawjson.Value {
		switch {
		case key == "args":
			return overlay(base, own, func(path string, _, own rawjson.Value) rawjson.Value { return overlayArg(base, path, own) })
		case key == "result", key == "instructions" && base.IsObject() && own.IsObject():
			return overlay(base, own, replace)
		}
		return own
	})
}

// overlayArg refines what args says of a path, or else of its nearest parent.
// An argument that is given another role starts afresh.
func overlayArg(args rawjson.Value, path string, own rawjson.Value) rawjson.Value {
	var base rawjson.Value
	for ; base == "" && path != ""; path = parentPath(path) {
		_, base = member(args, path)
	}
	base, own = longForm(base), longForm(own)
	if _, role := member(own, "role"); role != "" && !strings.EqualFold(role.Text(), base.Get("role").Text()) {
		return own
	}
	return overlay(base, own, replace)
}

// longForm spells out an argument that is given as a role alone.
func longForm(arg rawjson.Value) rawjson.Value {
	if arg.IsString() {
		return rawjson.Value("{}").Set("role", arg)
	}
	return arg
}

// overlay sets each member of own in base, as merge combines it with the one there.
func overlay(base, own rawjson.Value, merge func(key string, base, own rawjson.Value) rawjson.Value) rawjson.Value {
	if !base.IsObject() {
		base = "{}"
	}
	for name, v := range own.Members() {
		key, old := member(base, name.Text())
		base = base.Set(key, merge(strings.ToLower(key), old, v))
	}
	return base
}

func replace(_ string, _, own rawjson.Value) rawjson.Value { return own }

// member finds a key in any letter case, and returns the object's spelling of it.
func member(object rawjson.Value, key string) (string, rawjson.Value) {
	for name, v := range object.Members() {
		if strings.EqualFold(name.Text(), key) {
			return name.Text(), v
		}
	}
	return key, ""
}
