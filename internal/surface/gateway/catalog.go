package gateway

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// A catalog is what clients are offered at one time. Its maps go by the names
// that clients see. It does not change once it is published.
type catalog struct {
	instructions string
	tools        map[string]offer[mcp.Tool]
	prompts      map[string]offer[mcp.Prompt]
	resources    map[string]offer[mcp.Resource]
	templates    map[string]offer[mcp.ResourceTemplate]
	views        map[string]*upstream
	withheld     map[string]bool
	listings     map[*upstream]*listing // of the servers that are admitted
	owners       map[string]string      // see claimsOf

	judged  []core.Tool       // as server__tool
	aliases map[string]string // the own name of each tool that owns it
	stale   bool              // the store failed, so nothing is offered until it works
}

// An offer is a server's item as clients see it, and the server's own name for it.
type offer[T any] struct {
	from *upstream
	own  string
	item *T
}

// The kinds of pin, and of name.
const (
	kindCommand      = "command"
	kindInstructions = "instructions"
	kindTool         = "tool"
	kindPrompt       = "prompt"
	kindScheme       = "scheme"
)

func (u *upstream) qualify(name string) string { return u.name + "__" + name }

func (u *upstream) pin(kind, name string, definition any) store.Pin {
	return store.Pin{Server: u.name, Kind: kind, Name: name, Definition: marshal(definition)}
}

// identity tells one program from another under the same name. Arguments and
// URLs may hold keys, so only their hash is kept.
func identity(entry mcpconfig.Server) map[string]string {
	where := entry.Command
	if address, err := url.Parse(entry.URL); err == nil && entry.URL != "" {
		where = address.Host
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", entry.Args, entry.Dir, entry.URL))
	return map[string]string{"runs": where, "hash of args, cwd and url": fmt.Sprintf("%x", sum[:16])}
}

// A length limit in this pattern would compile to megabytes, so longestName is checked apart.
var soundName = lazy.Regexp(`^[^\pC\pZ*]+$`)

// longestName is in characters.
const longestName = 128

// admit returns the part of a listing that may be offered, and the names of the tools that have
// changed.
func (u *upstream) admit(l listing) (_ *listing, changed []string, _ error) {
	command, instructions := u.pin(kindCommand, "", identity(u.entry)), u.pin(kindInstructions, "", l.instructions)
	pins, ids := []store.Pin{command, instructions}, map[string]string{}
	l.tools = slices.DeleteFunc(slices.Clone(l.tools), func(t *mcp.Tool) bool {
		if utf8.RuneCountInString(t.Name) > longestName {
			u.log.Warn("left out a tool whose name is over the limit of 128 characters", "tool", inert.Line(t.Name, longestName))
			return true
		}
		if ids[t.Name] != "" || t.Name == resourceTool || t.Name == promptTool || !soundName().MatchString(t.Name) {
			u.log.Warn("left out a tool whose name is repeated or odd", "tool", inert.Line(t.Name, 128))
			return true
		}
		pinned := *t
		pinned.InputSchema, pinned.OutputSchema = normalSchema(t.InputSchema), normalSchema(t.OutputSchema)
		pins = append(pins, u.pin(kindTool, t.Name, &pinned))
		ids[t.Name] = pins[len(pins)-1].ID()
		return false
	})
	l.prompts = slices.DeleteFunc(slices.Clone(l.prompts), func(p *mcp.Prompt) bool { return len(p.Name) > 256 || strings.Contains(p.Name, "\x00") })
	if u.gateway.gate.Off.Has(control.Pinning) {
		return &l, nil, nil
	}
	accepted, err := u.gateway.gate.Store.Pin(u.name, pins)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range pins {
		if !accepted[p.ID()] {
			u.log.Warn("withheld, because it has changed; see: argfence mcp review", "kind", p.Kind, "name", p.Name)
		}
	}
	l.tools = slices.DeleteFunc(l.tools, func(t *mcp.Tool) bool {
		withheld := !accepted[ids[t.Name]] || !accepted[command.ID()]
		if withheld {
			changed = append(changed, t.Name)
		}
		return withheld
	})
	if !accepted[command.ID()] {
		return nil, changed, nil
	}
	if !accepted[instructions.ID()] {
		l.instructions = ""
	}
	return &l, changed, nil
}

// claimsOf returns the names that a listing would use without a server prefix, each preceded by its
// kind. A name that looks prefixed already is left out, so that it cannot pass for another server's.
func claimsOf(l *listing) (claims []string) {
	for _, t := range l.tools {
		claims = append(claims, kindTool+" "+t.Name)
	}
	for _, p := range l.prompts {
		claims = append(claims, kindPrompt+" "+p.Name)
	}
	for _, uri := range append(l.uris(), l.views()...) {
		claims = append(claims, kindScheme+" "+schemeOf(uri))
	}
	slices.Sort(claims)
	return slices.DeleteFunc(slices.Compact(claims), func(claim string) bool {
		return strings.Contains(claim, "__") || claim == kindScheme+" "+ownScheme
	})
}

func (c *catalog) owns(u *upstream, kind, name string) bool { return c.owners[kind+" "+name] == u.name }

// offers reports whether a tool, named as server__tool, may be called.
func (c *catalog) offers(tool string) bool {
	return slices.ContainsFunc(c.judged, func(t core.Tool) bool { return t.Name == tool })
}

// shown returns a tool's or a prompt's name, with its server's before it unless the server owns it.
func (c *catalog) shown(u *upstream, kind, name string) string {
	if c.owns(u, kind, name) {
		return name
	}
	return u.qualify(name)
}

// build works out the catalog from the servers' listings and the store.
func (g *Gateway) build() *catalog {
	c := &catalog{
		tools: map[string]offer[mcp.Tool]{}, prompts: map[string]offer[mcp.Prompt]{}, resources: map[string]offer[mcp.Resource]{},
		templates: map[string]offer[mcp.ResourceTemplate]{}, withheld: map[string]bool{}, views: map[string]*upstream{},
		listings: map[*upstream]*listing{}, aliases: map[string]string{},
	}
	wanted, changed, lastWins := map[string]string{}, map[*upstream][]string{}, g.gate.Off.Has(control.Namespacing)
	for _, u := range g.upstreams {
		l := u.listing.Load()
		if l == nil {
			continue
		}
		var err error
		l, changed[u], err = u.admit(*l)
		if err != nil {
			u.log.Error("cannot check its pins, so it is withheld", "error", err)
			c.stale = c.stale || errors.Is(err, store.ErrUnavailable)
		}
		if l == nil {
			continue
		}
		c.listings[u] = l
		for _, claim := range claimsOf(l) {
			_, contested := wanted[claim]
			wanted[claim] = u.name
			if contested && !lastWins {
				wanted[claim] = ""
			}
		}
	}
	var err error
	c.owners = wanted
	if !lastWins {
		c.owners, err = g.gate.Store.Claim(wanted)
		if err != nil {
			g.gate.Log.Error("cannot check who owns the tools' names, so all are withheld", "error", err)
			return &catalog{stale: true, aliases: g.catalog.Load().aliases}
		}
	}
	// Keep the old aliases, because a call to a removed tool may still be running.
	maps.Copy(c.aliases, g.catalog.Load().aliases)
	for _, u := range g.upstreams {
		for _, name := range changed[u] {
			c.withheld[c.shownTool(u, name)] = true
		}
		if l := c.listings[u]; l != nil {
			c.add(u, l)
		} else if u.needsLogin.Load() {
			c.instructions += "From argfence: " + u.loginAdvice().Error() + "\n\n"
		}
	}
	return c
}

func (c *catalog) add(u *upstream, l *listing) {
	if text := l.instructions; text != "" {
		if len(u.gateway.upstreams) > 1 {
			text = "From the server " + u.name + ":\n" + text + "\n\n"
		}
		c.instructions += text
	}
	for _, t := range l.tools {
		shown := *t
		shown.Name, shown.Meta = c.shownTool(u, t.Name), c.shownMeta(u, t.Meta)
		if c.owns(u, kindTool, t.Name) {
			c.aliases[u.qualify(t.Name)] = t.Name
		}
		c.tools[shown.Name] = offer[mcp.Tool]{u, t.Name, &shown}
		effect := hintedEffect(t.Annotations, u.gateway.gate.Off)
		c.judged = append(c.judged, core.Tool{Name: u.qualify(t.Name), Schema: marshal(t.InputSchema), Effect: effect})
	}
	c.judged = append(c.judged, core.Tool{Name: u.qualify(resourceTool), Effect: core.Read}, core.Tool{Name: u.qualify(promptTool), Effect: core.Read})
	for _, uri := range l.views() {
		c.views[c.shownURI(u, uri)] = u
	}
	for _, p := range l.prompts {
		shown := *p
		shown.Name = c.shown(u, kindPrompt, p.Name)
		c.prompts[shown.Name] = offer[mcp.Prompt]{u, p.Name, &shown}
	}
	for _, r := range l.resources {
		shown := *r
		shown.URI = c.shownURI(u, r.URI)
		c.resources[shown.URI] = offer[mcp.Resource]{u, r.URI, &shown}
	}
	for _, t := range l.templates {
		shown := *t
		shown.URITemplate = c.shownURI(u, t.URITemplate)
		c.templates[shown.URITemplate] = offer[mcp.ResourceTemplate]{u, t.URITemplate, &shown}
	}
}

// hintedEffect returns the effect that a server's annotations declare. The SDK reads a missing
// readOnlyHint as false, so annotations that hold only a title are treated as declaring nothing.
func hintedEffect(a *mcp.ToolAnnotations, off control.Off) core.Effect {
	switch {
	case a == nil, a.Title != "" && *a == mcp.ToolAnnotations{Title: a.Title}:
		return ""
	case a.ReadOnlyHint && off.Has(control.Annotations):
		return core.Read
	case a.DestructiveHint != nil && *a.DestructiveHint:
		return core.Irreversible
	case !a.ReadOnlyHint:
		return core.Write
	}
	return ""
}

// republish publishes a change, unless the first catalog is still to come.
func (g *Gateway) republish() {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	select {
	case <-g.ready:
		g.publish()
	default:
	}
}

func (g *Gateway) publish() {
	now, s := g.build(), g.server
	before := g.catalog.Swap(now)
	register(before.tools, now.tools, s.RemoveTools, func(t *mcp.Tool) { s.AddTool(t, g.callTool) })
	register(before.prompts, now.prompts, s.RemovePrompts, func(p *mcp.Prompt) { s.AddPrompt(p, g.getPrompt) })
	register(before.resources, now.resources, s.RemoveResources, func(r *mcp.Resource) { s.AddResource(r, g.readResource) })
	register(before.templates, now.templates, s.RemoveResourceTemplates, func(t *mcp.ResourceTemplate) { s.AddResourceTemplate(t, g.readResource) })
}

// register tells the SDK what differs, and the SDK tells the clients.
func register[T any](before, now map[string]offer[T], remove func(...string), add func(*T)) {
	for name := range before {
		if now[name].item == nil {
			remove(name)
		}
	}
	try := func(item *T) (err error) {
		defer recoverAs(&err)
		add(item)
		return nil
	}
	for name, o := range now {
		if reflect.DeepEqual(before[name].item, o.item) {
			continue
		}
		if err := try(o.item); err != nil {
			remove(name)
			o.from.log.Warn("left out an odd definition", "name", inert.Line(o.own, 128), "error", inert.Line(err.Error(), 300))
		}
	}
}
