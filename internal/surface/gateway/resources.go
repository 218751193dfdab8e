package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

const (
	// resourceTool is the tool that a read of a resource is judged as.
	resourceTool = "resources/read"
	// ownScheme starts the URIs of a server that does not own their scheme.
	ownScheme = "argfence"

	maxLinks = 4096
)

// anyResource has the SDK pass on reads of URIs that no list has. Clients never see it.
var anyResource = &mcp.ResourceTemplate{Name: ownScheme, URITemplate: "{+" + ownScheme + "}"}

func withoutAnyResource(templates []*mcp.ResourceTemplate) []*mcp.ResourceTemplate {
	return slices.DeleteFunc(templates, func(t *mcp.ResourceTemplate) bool { return t == anyResource })
}

var (
	schemePart = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]{0,63}:`)
	originPart = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]*://[^/{]*/`)
)

func schemeOf(uri string) string {
	return strings.ToLower(strings.TrimSuffix(schemePart().FindString(uri), ":"))
}

func isWeb(uri string) bool {
	return slices.Contains([]string{"http", "https", "ws", "wss", "ftp"}, schemeOf(uri))
}

// uris returns a listing's URIs and templates.
func (l *listing) uris() (uris []string) {
	for _, r := range l.resources {
		uris = append(uris, r.URI)
	}
	for _, t := range l.templates {
		uris = append(uris, t.URITemplate)
	}
	return uris
}

// shownURI returns the URI that clients see. A server owns a whole scheme, or
// none of it, since templates overlap in ways that single URIs do not show.
func (c *catalog) shownURI(u *upstream, uri string) string {
	switch scheme := schemeOf(uri); {
	case c.owns(u, kindScheme, scheme) && !strings.HasPrefix(uri, ownViews):
		return uri
	case scheme == viewScheme:
		return ownViews + u.name + "/" + uri
	}
	return ownScheme + "://" + u.name + "/" + uri
}

// route undoes shownURI. It returns nil if no admitted server has the URI's scheme.
func (g *Gateway) route(c *catalog, shown string) (*upstream, string) {
	name, uri := c.owners[kindScheme+" "+schemeOf(shown)], shown
	for _, prefix := range []string{ownScheme + "://", ownViews} {
		if rest, ok := strings.CutPrefix(shown, prefix); ok {
			name, uri, _ = strings.Cut(rest, "/")
		}
	}
	if u := g.upstream(name); c.listings[u] != nil {
		return u, uri
	}
	return nil, uri
}

// noteLinks makes the resources that a server links to readable from that server.
func (c *conversation) noteLinks(u *upstream, contents ...mcp.Content) {
	for _, content := range contents {
		link, ok := content.(*mcp.ResourceLink)
		if !ok || len(link.URI) > 2048 {
			continue
		}
		c.lock()
		if _, claimed := c.catalog.owners[kindScheme+" "+schemeOf(link.URI)]; claimed && !isWeb(link.URI) || schemeOf(link.URI) == ownScheme {
			link.URI = c.catalog.shownURI(u, link.URI)
		}
		if len(c.links) == maxLinks {
			clear(c.links)
		}
		if c.links[link.URI] == nil {
			c.links[link.URI] = u
		}
		c.mu.Unlock()
	}
}

// locate returns a resource's server, its URI on that server, and the arguments with which a read is
// judged. The URI counts as a destination, with two exceptions: the server supplied all of it, or it
// is not a web address and the server supplied all but its path.
func (c *conversation) locate(shown string) (u *upstream, uri string, arguments map[string]string) {
	c.lock()
	catalog, linker := c.catalog, c.links[shown]
	c.mu.Unlock()
	u, uri = c.gateway.route(catalog, shown)
	if u == nil && catalog.listings[linker] != nil {
		u = linker
	}
	origin := originPart().FindString(uri)
	switch {
	case u == nil:
		return nil, "", nil
	case catalog.resources[shown].from == u, catalog.views[shown] == u, linker == u && !isWeb(uri):
		return u, uri, map[string]string{}
	case origin != "" && !isWeb(uri) && slices.ContainsFunc(catalog.listings[u].uris(), func(own string) bool { return strings.HasPrefix(own, origin) }):
		return u, uri, map[string]string{"path": uri[len(origin)-1:]}
	}
	return u, uri, map[string]string{"uri": uri}
}

func (g *Gateway) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	p := req.Params
	x, err := newExchange(g, req, p.RequestState, p.InputResponses, resourceTool, p.URI)
	if err != nil {
		return nil, err
	}
	u, uri, arguments := x.locate(p.URI)
	if u == nil {
		return nil, mcp.ResourceNotFoundError(p.URI)
	}
	call := core.Call{Tool: u.qualify(resourceTool), Arguments: marshal(arguments)}
	out, err := x.run(ctx, job{u, call, func(ctx context.Context, s *mcp.ClientSession, meta mcp.Meta, _ string) (mcp.Result, error) {
		r, err := s.ReadResource(ctx, &mcp.ReadResourceParams{Meta: meta, URI: uri})
		if err != nil {
			return nil, err
		}
		result := &mcp.ReadResourceResult{Meta: passable(r.Meta), Contents: []*mcp.ResourceContents{}}
		heard := []string{""} // even an empty resource is private
		for _, part := range r.Contents {
			shown := *part // the SDK may have cached the original
			shown.URI = strings.TrimSuffix(p.URI, uri) + cmp.Or(part.URI, uri)
			result.Contents, heard = append(result.Contents, &shown), append(heard, resourceText(part))
		}
		x.hearAttachments(heard...)
		return result, nil
	}})
	if err != nil || out.result == nil {
		return &mcp.ReadResourceResult{InputRequests: out.questions, RequestState: out.state}, err
	}
	return out.result.(*mcp.ReadResourceResult), nil
}
