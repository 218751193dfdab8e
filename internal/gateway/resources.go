package gateway

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence"
)

const (
	// resourceTool is the tool that a read of a resource is judged as.
	resourceTool = "resources/read"
	// ownScheme starts the URIs of a server that does not own their scheme.
	ownScheme = "argfence"

	maxLinks         = 4096
	maxSubscriptions = 1024
)

// anyResource has the SDK pass on reads of URIs that no list has. Clients never see it.
var anyResource = &mcp.ResourceTemplate{Name: ownScheme, URITemplate: "{+" + ownScheme + "}"}

func withoutAnyResource(templates []*mcp.ResourceTemplate) []*mcp.ResourceTemplate {
	return slices.DeleteFunc(templates, func(t *mcp.ResourceTemplate) bool { return t == anyResource })
}

var (
	schemePart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]{0,63}:`)
	originPart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://[^/{]*/`)
)

func schemeOf(uri string) string {
	return strings.ToLower(strings.TrimSuffix(schemePart.FindString(uri), ":"))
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
	if c.owns(u, kindScheme, schemeOf(uri)) {
		return uri
	}
	return ownScheme + "://" + u.name + "/" + uri
}

// route undoes shownURI. It returns nil if no admitted server has the URI's scheme.
func (g *Gateway) route(c *catalog, shown string) (*upstream, string) {
	name, uri := c.owners[kindScheme+" "+schemeOf(shown)], shown
	if rest, ok := strings.CutPrefix(shown, ownScheme+"://"); ok {
		name, uri, _ = strings.Cut(rest, "/")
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

// locate returns a resource's server, its URI there, and the arguments that a
// read is judged with. They hold the URI as a destination unless the server chose
// it, or chose all but the path of one that is not on the web.
func (c *conversation) locate(shown string) (u *upstream, uri string, arguments map[string]string) {
	c.lock()
	catalog, linker := c.catalog, c.links[shown]
	c.mu.Unlock()
	if u, uri = c.gateway.route(catalog, shown); u == nil && catalog.listings[linker] != nil {
		u = linker
	}
	origin := originPart.FindString(uri)
	switch {
	case u == nil:
		return nil, "", nil
	case catalog.resources[shown].from == u, linker == u && !isWeb(uri):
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
	call := argfence.Call{Tool: u.qualify(resourceTool), Arguments: marshal(arguments)}
	out, err := x.run(ctx, job{u, call, func(ctx context.Context, s *mcp.ClientSession, meta mcp.Meta, _ string) (mcp.Result, error) {
		r, err := s.ReadResource(ctx, &mcp.ReadResourceParams{Meta: meta, URI: uri})
		if err != nil {
			return nil, err
		}
		result := &mcp.ReadResourceResult{Meta: passable(r.Meta), Contents: []*mcp.ResourceContents{}}
		heard := []argfence.Message{argfence.Attachment("")}
		for _, part := range r.Contents {
			shown := *part // the SDK may have cached the original
			shown.URI = strings.TrimSuffix(p.URI, uri) + cmp.Or(part.URI, uri)
			result.Contents, heard = append(result.Contents, &shown), append(heard, argfence.Attachment(resourceText(part)))
		}
		x.hear(func(c *argfence.Conversation) { c.Add(heard...) })
		return result, nil
	}})
	if err != nil || out.result == nil {
		return &mcp.ReadResourceResult{InputRequests: out.questions, RequestState: out.state}, err
	}
	return out.result.(*mcp.ReadResourceResult), nil
}

func (g *Gateway) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	c, err := g.conversationOf(req)
	if err != nil {
		return err
	}
	u, uri, arguments := c.locate(req.Params.URI)
	if u == nil || arguments["uri"] != "" {
		return mcp.ResourceNotFoundError(req.Params.URI)
	}
	return u.countSubscriber(ctx, uri, 1)
}

func (g *Gateway) unsubscribe(ctx context.Context, req *mcp.UnsubscribeRequest) error {
	if u, uri := g.route(g.catalog.Load(), req.Params.URI); u != nil {
		return u.countSubscriber(context.WithoutCancel(ctx), uri, -1)
	}
	return nil
}

// countSubscriber keeps the server's one subscription for as long as any client has one.
func (u *upstream) countSubscriber(ctx context.Context, uri string, change int) error {
	u.mu.Lock()
	count := u.subscribed[uri] + change
	full := count > 0 && len(u.subscribed) == maxSubscriptions
	if count <= 0 {
		delete(u.subscribed, uri)
	} else if !full {
		u.subscribed[uri] = count
	}
	u.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, u.gateway.config.StartTimeout)
	defer cancel()
	var err error
	switch session := u.session.Load(); {
	case full:
		return errors.New("the server has too many subscriptions")
	case session == nil: // it is subscribed when it is back
	case change > 0:
		err = session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})
	case count == 0:
		err = session.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: uri})
	}
	if err != nil {
		u.log.Warn("cannot change a subscription", "error", u.describe(err))
		return errors.New("the server " + u.name + " refused; argfence's log has the reason")
	}
	return nil
}

func (u *upstream) resubscribe(ctx context.Context, session *mcp.ClientSession) {
	ctx, cancel := context.WithTimeout(ctx, u.gateway.config.StartTimeout)
	defer cancel()
	u.mu.Lock()
	subscribed := maps.Clone(u.subscribed)
	u.mu.Unlock()
	for uri := range subscribed {
		if err := session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}); err != nil {
			u.log.Warn("cannot renew a subscription", "error", u.describe(err))
		}
	}
}

func (u *upstream) resourceUpdated(ctx context.Context, req *mcp.ResourceUpdatedNotificationRequest) {
	if g := u.gateway; req.Params != nil {
		_ = g.server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: g.catalog.Load().shownURI(u, req.Params.URI)}) // it never fails
	}
}
