package gateway

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// longestShown is the length of the longest tool name that every provider accepts.
const longestShown = 64

// shownTool returns the name that clients see for a tool.
//
// A shortened name depends only on the server's name and the tool's. It starts with "_" and holds
// "__", as no other shown name can, and ends in a digest of both names.
func (c *catalog) shownTool(u *upstream, name string) string {
	if shown := c.shown(u, kindTool, name); len(shown) <= longestShown {
		return shown
	}
	sum := sha256.Sum256([]byte(u.qualify(name)))
	readable := fmt.Sprintf("_%.12s_%s", u.name, mcpconfig.Plain(name))
	return fmt.Sprintf("%.49s__%.13s", readable, strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])))
}

// PolicyName returns the key that a policy uses for a tool that clients see under a name.
func (g *Gateway) PolicyName(shown string) string {
	c := g.catalog.Load()
	if tool, ok := c.tools[shown]; ok {
		return c.shown(tool.from, kindTool, tool.own)
	}
	return shown
}
