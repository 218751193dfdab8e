package gate

import (
	"context"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// TraceParent is the header, and the key of MCP's _meta, that names the caller's trace.
const TraceParent = "traceparent"

// A Span is all that a tracer learns of a judged call. It must never hold a conversation's text.
type Span struct {
	Parent   string // the caller's traceparent, unchecked
	Start    time.Time
	Seq      int64
	App      string
	Surface  string
	Tool     string // empty unless it was on offer, since a model can write anything in a name
	Verdict  core.Verdict
	Rules    []core.Rule
	Released bool
}

type traceParentKey struct{}

// WithTraceParent returns a context whose calls belong to the trace that parent names, or to none if it is empty.
func WithTraceParent(ctx context.Context, parent string) context.Context {
	return context.WithValue(ctx, traceParentKey{}, parent)
}

// startOfSpan reads the clock only if there is a tracer.
func (s *Scene) startOfSpan() time.Time {
	if s.gate.Trace == nil {
		return time.Time{}
	}
	return time.Now()
}

func (s *Scene) spanOf(ctx context.Context, start time.Time, r Ruling) Span {
	span := Span{Start: start, Seq: r.Seq, App: s.gate.App, Surface: s.surface, Verdict: r.Verdict, Rules: r.Rules(), Released: r.Released}
	span.Parent, _ = ctx.Value(traceParentKey{}).(string)
	if slices.ContainsFunc(s.Conversation.Tools, func(t core.Tool) bool { return t.Name == r.Call.Tool }) {
		span.Tool = store.Name(r.Call.Tool)
	}
	return span
}
