package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/packs"
)

// A pack is one item of a policy's "use".
type pack struct {
	name    string
	line    int
	servers []string // nil if the servers are recognised by their names
	tools   map[string]*packEntry
}

// A packEntry is what a pack says of one tool.
type packEntry struct {
	written rawjson.Value
	// refined has the entry as each of the policy's own entries changes it. Under nil it is unchanged.
	refined map[*Tool]*Tool
}

// shortNames are what people call a pack's server, other than by the pack's name.
var shortNames = map[string]string{"fs": "filesystem", "files": "filesystem", "gh": "github", "calendar": "google-calendar", "gcal": "google-calendar"}

// Packs returns the names of the packs that p uses, each once and in the order of its "use".
func (p *Policy) Packs() (names []string) {
	for _, k := range cmp.Or(p, None).packs {
		if !slices.Contains(names, k.name) {
			names = append(names, k.name)
		}
	}
	return names
}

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
	k := &pack{name.Text(), name.Line(), servers, map[string]*packEntry{}}
	if err := yamlfile.Read(text, k.read); err != nil {
		name.Fail("in the pack %s, %v", k.name, err)
	}
	p.packs = append(p.packs, k)
	p.hash = fmt.Sprintf("%.8x", sha256.Sum256(append([]byte(p.hash), text...)))
}

func (k *pack) read(root node) {
	root.Fields(fields{"version": func(node) {}, "tools": func(n node) {
		n.Each(func(name, body node) {
			k.tools[name.Text()] = &packEntry{body.JSON(), map[*Tool]*Tool{nil: k.readTool(body, NoTool)}}
		})
	}})
}

// readTool reads a pack's entry that own has refined, and gives its keys their lines in the user's file.
func (k *pack) readTool(n node, own *Tool) *Tool {
	t := readTool(n)
	t.Pack = k.name
	t.Lines = ToolLines{
		Entry: cmp.Or(own.Lines.Entry, k.line), AskedBy: cmp.Or(own.Lines.AskedBy, k.line),
		Completes: cmp.Or(own.Lines.Completes, k.line), CopiedLinks: cmp.Or(own.Lines.CopiedLinks, k.line),
	}
	t.Result.TrustedLine = cmp.Or(own.Result.TrustedLine, k.line)
	for key, arg := range t.Args.all() {
		arg.Line = k.line
		if ownArg := own.Args.at(key); ownArg != nil {
			arg.Line = ownArg.Line
			arg.Allow = cmp.Or(ownArg.Allow, arg.Allow)
		}
	}
	return t
}

// refinePacks lays one of the policy's own entries over the packs' entries for the tools that its key could match.
func (p *Policy) refinePacks(key, body node) {
	written := body.JSON()
	for _, k := range p.packs {
		k.refine(key, p.tools.at(key.Text()), written)
	}
}

func (k *pack) refine(key node, own *Tool, written rawjson.Value) {
	glob := key.Text()
	for _, name := range slices.Sorted(maps.Keys(k.tools)) {
		if !strings.Contains(glob, "*") && !strings.HasSuffix(glob, name) {
			continue
		}
		entry := k.tools[name]
		err := yamlfile.Read([]byte(overlayTool(entry.written, written)), func(n node) { entry.refined[own] = k.readTool(n, own) })
		if err == nil {
			continue
		}
		// The key may be meant for another server. If it does match, nothing is granted.
		entry.refined[own] = &Tool{Effect: Irreversible}
		server, tool := splitServer(glob, false)
		if k.serves(server) && value.MatchName(tool, name) {
			_, problem, _ := strings.Cut(err.Error(), ": ")
			key.Fail("together with the %s pack's entry for %s: %s", k.name, name, problem)
		}
	}
}

// packTool returns the entry for a tool that a pack describes, or nil.
func (p *Policy) packTool(name string) *Tool {
	if p.packs == nil {
		return nil
	}
	server, bare := splitServer(name, p.Gateway)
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
	name := strings.Join(words.OfName(strings.ToLower(server)), "-")
	return server == "" || shortNames[name] == k.name || strings.Contains("-"+name+"-", "-"+k.name+"-")
}
