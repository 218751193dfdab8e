package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
)

var errGone = errors.New("it is no longer offered")

func errorResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (g *Gateway) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	p := req.Params
	tool, offered := g.catalog.Load().tools[p.Name]
	x, err := newExchange(g, req, p.RequestState, p.InputResponses, kindTool, p.Name, string(p.Arguments))
	if !offered || err != nil {
		return errorResult(cmp.Or(err, errGone).Error()), nil
	}
	call := core.Call{Tool: tool.from.qualify(tool.own), Arguments: string(p.Arguments)}
	if call.Arguments == "" || call.Arguments == "null" {
		call.Arguments = "{}"
	}
	out, err := x.run(ctx, job{tool.from, call, func(ctx context.Context, s *mcp.ClientSession, meta mcp.Meta, arguments string) (mcp.Result, error) {
		r, err := callWithBypass(ctx, s, &mcp.CallToolParams{Meta: meta, Name: tool.own, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return nil, err
		}
		r.Meta = g.catalog.Load().shownMeta(tool.from, passable(r.Meta))
		x.noteLinks(tool.from, r.Content...)
		x.hearResult(call, r)
		return r, nil
	}})
	if own, ok := errors.AsType[serverError](err); ok {
		return nil, own.wire
	}
	switch {
	case err != nil:
		return errorResult(err.Error()), nil
	case out.result == nil:
		return &mcp.CallToolResult{InputRequests: out.questions, RequestState: out.state}, nil
	}
	return shelve(ctx, out.result.(*toolResult), req.ProtocolVersion()), nil
}

// textOf returns what can be read of some content.
func textOf(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.EmbeddedResource:
		return resourceText(c.Resource)
	case *mcp.ImageContent, *mcp.AudioContent:
		return ""
	}
	return marshal(content)
}

func resourceText(r *mcp.ResourceContents) string {
	switch {
	case r == nil:
		return ""
	case utf8.Valid(r.Blob):
		return r.Text + string(r.Blob)
	}
	return r.Text
}

func (g *Gateway) getPrompt(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	p := req.Params
	prompt, offered := g.catalog.Load().prompts[p.Name]
	x, err := newExchange(g, req, p.RequestState, p.InputResponses, kindPrompt, p.Name, marshal(p.Arguments))
	if !offered || err != nil {
		return nil, cmp.Or(err, errGone)
	}
	out, err := x.run(ctx, job{prompt.from, g.promptCall(prompt.from, p.Arguments), func(ctx context.Context, s *mcp.ClientSession, meta mcp.Meta, released string) (mcp.Result, error) {
		arguments, err := promptArguments(released, p.Arguments)
		if err != nil {
			return nil, err
		}
		r, err := s.GetPrompt(ctx, &mcp.GetPromptParams{Meta: meta, Name: prompt.own, Arguments: arguments})
		if err != nil {
			return nil, err
		}
		heard := []string{r.Description}
		for _, m := range r.Messages {
			x.noteLinks(prompt.from, m.Content)
			heard = append(heard, textOf(m.Content))
		}
		x.hearAttachments(heard...)
		return &mcp.GetPromptResult{Meta: passable(r.Meta), Description: r.Description, Messages: r.Messages}, nil
	}})
	if err != nil || out.result == nil {
		return &mcp.GetPromptResult{InputRequests: out.questions, RequestState: out.state}, err
	}
	return out.result.(*mcp.GetPromptResult), nil
}

func (g *Gateway) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	catalog, p := g.catalog.Load(), req.Params
	var from *upstream
	ref := *cmp.Or(p.Ref, new(mcp.CompleteReference))
	if ref.Name != "" {
		from, ref.Name = catalog.prompts[ref.Name].from, catalog.prompts[ref.Name].own
	} else {
		from, ref.URI = g.route(catalog, ref.URI)
	}
	x, err := newExchange(g, req, "", nil)
	if from == nil || err != nil {
		return nil, cmp.Or(err, fmt.Errorf("cannot complete: %w", errGone))
	}
	x.canAsk = false
	out, err := x.run(ctx, job{to: from, send: func(ctx context.Context, s *mcp.ClientSession, meta mcp.Meta, _ string) (mcp.Result, error) {
		// No rule reads the text to complete, so a box's goes to no server.
		if has := s.InitializeResult().Capabilities; has == nil || has.Completions == nil || g.config.Box != nil {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}, nil
		}
		r, err := s.Complete(ctx, &mcp.CompleteParams{Meta: meta, Argument: p.Argument, Context: p.Context, Ref: &ref})
		if err != nil {
			return nil, err
		}
		x.hearAttachments(strings.Join(r.Completion.Values, "\n"))
		return &mcp.CompleteResult{Completion: r.Completion}, nil
	}})
	if err != nil {
		return nil, err
	}
	return out.result.(*mcp.CompleteResult), nil
}
