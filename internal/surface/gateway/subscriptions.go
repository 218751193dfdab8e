package gateway

import (
	"context"
	"errors"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
)

const maxSubscriptions = 1024

// subscribe passes on a subscription only if the resource could be read without asking, and its URI is
// no destination.
func (g *Gateway) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	c, err := g.conversationOf(req)
	if err != nil {
		return err
	}
	u, uri, arguments := c.locate(req.Params.URI)
	if u == nil || arguments["uri"] != "" {
		return mcp.ResourceNotFoundError(req.Params.URI)
	}
	if len(arguments) > 0 {
		r, _, err := c.rule(ctx, core.Call{Tool: u.qualify(resourceTool), Arguments: marshal(arguments)}, false)
		if err != nil {
			return err
		}
		if !r.Released {
			return errors.New(r.Feedback())
		}
	}
	return u.changeSubscription(ctx, c.credentials, uri, 1)
}

func (g *Gateway) unsubscribe(ctx context.Context, req *mcp.UnsubscribeRequest) error {
	c, err := g.conversationOf(req)
	if err != nil {
		return err
	}
	if u, uri, _ := c.locate(req.Params.URI); u != nil {
		return u.changeSubscription(context.WithoutCancel(ctx), c.credentials, uri, -1)
	}
	return nil
}

// countSubscriber counts a caller's subscriptions to a URI. It reports whether the change was counted,
// and whether the URI has subscribers left.
func (u *upstream) countSubscriber(caller, uri string, change int) (counted, wanted bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	callers := u.subscribed[uri]
	if callers[caller]+change < 0 || callers == nil && len(u.subscribed) == maxSubscriptions {
		return false, callers != nil
	}
	if callers == nil {
		callers = map[string]int{}
		u.subscribed[uri] = callers
	}
	callers[caller] += change
	if callers[caller] == 0 {
		delete(callers, caller)
	}
	if len(callers) == 0 {
		delete(u.subscribed, uri)
	}
	return true, len(callers) > 0
}

// changeSubscription keeps the server's one subscription for as long as any caller has one.
func (u *upstream) changeSubscription(ctx context.Context, caller, uri string, change int) error {
	counted, wanted := u.countSubscriber(caller, uri, change)
	ctx, cancel := context.WithTimeout(ctx, u.gateway.config.StartTimeout)
	defer cancel()
	var err error
	switch session := u.session.Load(); {
	case !counted && change > 0:
		return errors.New("the server has too many subscriptions")
	case !counted, session == nil: // A server that is down gets the subscription when it is back.
	case change > 0:
		err = session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})
		if err != nil {
			u.countSubscriber(caller, uri, -1)
		}
	case !wanted:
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
