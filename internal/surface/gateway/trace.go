package gateway

import (
	"cmp"
	"context"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/gate"
)

// joinTrace makes a request's calls part of the trace that its _meta names, or else its HTTP header.
// It replaces any trace in ctx, which may be that of the request that began the session.
func joinTrace(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		var inMeta, inHeader string
		// A request with no parameters has a nil pointer here, on which GetMeta would panic.
		if params := reflect.ValueOf(req.GetParams()); params.IsValid() && !params.IsZero() {
			inMeta, _ = req.GetParams().GetMeta()[gate.TraceParent].(string)
		}
		if extra := req.GetExtra(); extra != nil {
			inHeader = extra.Header.Get(gate.TraceParent)
		}
		return next(gate.WithTraceParent(ctx, cmp.Or(inMeta, inHeader)), method, req)
	}
}
