package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A listing is all that a server offers.
type listing struct {
	instructions string
	tools        []*mcp.Tool
	prompts      []*mcp.Prompt
	resources    []*mcp.Resource
	templates    []*mcp.ResourceTemplate
}

var errLongList = errors.New("the list is over the limit")

// list fetches the listing. It fails if no tool can be listed or there are too many. Any other
// fault costs only the item or the page that has it.
func (u *upstream) list(ctx context.Context, session *mcp.ClientSession) (err error) {
	defer recoverAs(&err)
	ctx, cancel := context.WithTimeout(ctx, u.gateway.config.StartTimeout)
	defer cancel()
	hello := session.InitializeResult()
	l, has := &listing{instructions: inert.Shorten(hello.Instructions, 64<<10)}, hello.Capabilities
	if has == nil {
		has = new(mcp.ServerCapabilities)
	}
	var errs [4]error
	if has.Tools != nil {
		l.tools, errs[0] = collect(maxTools, func(cursor string) ([]*mcp.Tool, string, error) {
			page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
			page = orEmpty(page)
			return page.Tools, page.NextCursor, err
		})
		if errs[0] != nil && (len(l.tools) == 0 || errors.Is(errs[0], errLongList)) {
			return errs[0]
		}
	}
	if has.Prompts != nil {
		l.prompts, errs[1] = collect(maxTools, func(cursor string) ([]*mcp.Prompt, string, error) {
			page, err := session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
			page = orEmpty(page)
			return page.Prompts, page.NextCursor, err
		})
	}
	if has.Resources != nil {
		l.resources, errs[2] = collect(maxResources, func(cursor string) ([]*mcp.Resource, string, error) {
			page, err := session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
			page = orEmpty(page)
			return page.Resources, page.NextCursor, err
		})
		l.templates, errs[3] = collect(maxTools, func(cursor string) ([]*mcp.ResourceTemplate, string, error) {
			page, err := session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
			page = orEmpty(page)
			return page.ResourceTemplates, page.NextCursor, err
		})
	}
	if err := errors.Join(errs[:]...); err != nil {
		u.log.Warn("cannot list all that it offers", "error", u.describe(err))
	}
	u.listing.Store(l)
	return nil
}

func orEmpty[T any](page *T) *T {
	if page == nil {
		return new(T)
	}
	return page
}

// collect reads every page of a list, within limits. The list ends where it starts to repeat itself.
func collect[T any](most int, fetch func(cursor string) ([]*T, string, error)) (items []*T, _ error) {
	size, cursors, seen := 0, map[string]bool{}, map[[sha256.Size]byte]bool{}
	for cursor := ""; !cursors[cursor] && len(cursors) <= most; {
		cursors[cursor] = true
		page, next, err := fetch(cursor)
		if err != nil {
			return items, err
		}
		size += len(next)
		before := len(items)
		for _, item := range page {
			text := marshal(item)
			if sum := sha256.Sum256([]byte(text)); item != nil && !seen[sum] {
				seen[sum] = true
				size += len(text)
				items = append(items, item)
			}
		}
		if len(items) > most || size > maxListBytes {
			return items[:before], fmt.Errorf("%w of %d items or %d bytes", errLongList, most, maxListBytes)
		}
		if len(page) > 0 && len(items) == before {
			break
		}
		cursor = next
	}
	return items, nil
}

// readLists reads the pages of a server's lists from what the server wrote.
func (u *upstream) readLists(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if !slices.Contains([]string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"}, method) {
			return next(ctx, method, req)
		}
		t := new(tap)
		result, err := next(context.WithValue(ctx, tapKey{}, t), method, req)
		page, errPage := rawjson.Parse(string(t.answer()))
		if err != nil && (errPage != nil || !page.IsObject()) {
			return nil, err
		}
		if err != nil {
			u.log.Warn("left out the items of a list that cannot be read", "error", u.describe(err))
			result = salvage(method, page)
		}
		if list, ok := result.(*mcp.ListToolsResult); ok {
			list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return t == nil })
			keepSchemas(list.Tools, page.Get("tools"))
		}
		return result, nil
	}
}

// salvage returns the readable items of a page that the SDK could not decode whole.
func salvage(method string, page rawjson.Value) mcp.Result {
	cursor := page.Get("nextCursor").Text()
	switch method {
	case "tools/list":
		return &mcp.ListToolsResult{NextCursor: cursor, Tools: readable[mcp.Tool](page.Get("tools"))}
	case "prompts/list":
		return &mcp.ListPromptsResult{NextCursor: cursor, Prompts: readable[mcp.Prompt](page.Get("prompts"))}
	case "resources/list":
		return &mcp.ListResourcesResult{NextCursor: cursor, Resources: readable[mcp.Resource](page.Get("resources"))}
	}
	return &mcp.ListResourceTemplatesResult{NextCursor: cursor, ResourceTemplates: readable[mcp.ResourceTemplate](page.Get("resourceTemplates"))}
}

func readable[T any](list rawjson.Value) (items []*T) {
	for element := range list.Elements() {
		if item := new(T); element.IsObject() && json.Unmarshal([]byte(element), item) == nil {
			items = append(items, item)
		}
	}
	return items
}

// keepSchemas gives tools their schemas as the server wrote them. Text also takes a fraction of the
// memory that maps take.
func keepSchemas(tools []*mcp.Tool, written rawjson.Value) {
	byName := map[string]rawjson.Value{}
	for tool := range written.Elements() {
		byName[tool.Get("name").Text()] = tool
	}
	for _, tool := range tools {
		tool.InputSchema = asWritten(tool.InputSchema, byName[tool.Name].Get("inputSchema"))
		tool.OutputSchema = asWritten(tool.OutputSchema, byName[tool.Name].Get("outputSchema"))
	}
}

// asWritten returns a schema's own text, provided that it reads one way only and says what was decoded.
func asWritten(decoded any, written rawjson.Value) any {
	if decoded == nil {
		return nil
	}
	text := marshal(decoded)
	if _, err := rawjson.ParseStrict(string(written)); err == nil && marshal(normalSchema(json.RawMessage(written))) == text {
		text = marshal(json.RawMessage(written))
	}
	return json.RawMessage(text)
}

// normalSchema returns a schema as the SDK decodes it. That is the form that is pinned, so a server
// whose keys come in another order each time is not withheld.
func normalSchema(schema any) (normal any) {
	text, ok := schema.(json.RawMessage)
	if !ok || json.Unmarshal(text, &normal) != nil {
		return schema
	}
	return normal
}
