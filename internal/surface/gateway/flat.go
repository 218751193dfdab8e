package gateway

import "github.com/modelcontextprotocol/go-sdk/mcp"

// A flatResult is a finished [mcp.CallToolResult] without its MarshalJSON
// methods. The encoder scans and copies all that such a method returns, which
// for a long text costs several times as much as encoding it.
type flatResult struct {
	mcp.ResultBase
	Content           []any  `json:"content"`
	StructuredContent any    `json:"structuredContent,omitempty"`
	IsError           bool   `json:"isError,omitempty"`
	ResultType        string `json:"resultType,omitempty"`
}

type flatText struct {
	Type        string           `json:"type"`
	Text        string           `json:"text"`
	Meta        mcp.Meta         `json:"_meta,omitempty"`
	Annotations *mcp.Annotations `json:"annotations,omitempty"`
}

func flatten(r *mcp.CallToolResult, revision string) *flatResult {
	flat := &flatResult{Content: make([]any, len(r.Content)), StructuredContent: r.StructuredContent, IsError: r.IsError}
	flat.Meta = r.Meta
	if revision >= statelessRevision {
		flat.ResultType = "complete"
	}
	for i, content := range r.Content {
		flat.Content[i] = content
		if text, ok := content.(*mcp.TextContent); ok {
			flat.Content[i] = flatText{"text", text.Text, text.Meta, text.Annotations}
		}
	}
	return flat
}
