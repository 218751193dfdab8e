package gateway

import "strings"

// A view is a page that a client shows for a tool, in the MCP Apps extension. The tool's _meta
// names it, and the server need not list it.
const (
	viewScheme = "ui"
	// ownViews starts the views of a server that does not own their scheme. Clients accept no other scheme for a view.
	ownViews = viewScheme + "://" + ownScheme + "/"
)

// mapViews returns a copy of a JSON value in which each view's URI is replaced.
func mapViews(value any, replace func(uri string) string) any {
	switch v := value.(type) {
	case string:
		if strings.HasPrefix(v, viewScheme+"://") {
			return replace(v)
		}
	case map[string]any:
		mapped := make(map[string]any, len(v))
		for key, inner := range v {
			mapped[key] = mapViews(inner, replace)
		}
		return mapped
	}
	return value
}

// views returns the URIs of the views that a listing's tools name.
func (l *listing) views() (uris []string) {
	for _, t := range l.tools {
		mapViews(map[string]any(t.Meta), func(uri string) string {
			uris = append(uris, uri)
			return uri
		})
	}
	return uris
}

// shownMeta returns a server's _meta with its views under the URIs that clients see.
func (c *catalog) shownMeta(u *upstream, meta map[string]any) map[string]any {
	if len(meta) == 0 {
		return meta
	}
	return mapViews(meta, func(uri string) string { return c.shownURI(u, uri) }).(map[string]any)
}
