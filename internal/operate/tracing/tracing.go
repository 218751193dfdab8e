// Package tracing exports an OpenTelemetry span for each judged call.
//
// It is handed only a [gate.Span], which holds no text that a user, a tool or a model wrote.
package tracing

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/argfence/argfence/internal/gate"
)

// flushTime is how long a collector may delay the end of the process.
const flushTime = 5 * time.Second

// A Tracer queues spans, and sends them in the background. When the queue is full, it drops them.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	log      *slog.Logger
}

// Start returns a tracer if the standard OTEL_ variables ask for one, and otherwise nil. A setting
// that it cannot serve is only logged, since the variables may be meant for the agent.
func Start(log *slog.Logger) *Tracer {
	if !isWanted(os.Getenv) {
		return nil
	}
	if cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL")) == "grpc" {
		log.Warn("tracing is off, since argfence exports only over HTTP; set $OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf")
		return nil
	}
	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"))
	if endpoint != "" && !strings.Contains(endpoint, "://") {
		log.Warn("tracing is off, since its endpoint is no URL; write one such as http://127.0.0.1:4318")
		return nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("tracing failed", "error", err) }))
	exporter, err := otlptracehttp.New(context.Background())
	if err != nil {
		otel.Handle(err)
		return nil
	}
	about, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", "argfence")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		otel.Handle(err) // The attributes that could be read still count.
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(about))
	return &Tracer{provider, provider.Tracer("github.com/argfence/argfence"), log}
}

func isWanted(getenv func(string) string) bool {
	if strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") {
		return false
	}
	if exporters := getenv("OTEL_TRACES_EXPORTER"); exporters != "" {
		return slices.Contains(strings.Fields(strings.ReplaceAll(strings.ToLower(exporters), ",", " ")), "otlp")
	}
	return getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
}

// Record queues a span. It is a gate's Config.Trace.
func (t *Tracer) Record(s gate.Span) {
	rules := make([]string, len(s.Rules))
	for i, rule := range s.Rules {
		rules[i] = string(rule)
	}
	attributes := []attribute.KeyValue{
		attribute.String("argfence.verdict", s.Verdict.String()),
		attribute.StringSlice("argfence.rules", rules),
		attribute.Bool("argfence.released", s.Released),
		attribute.Int64("argfence.record", s.Seq),
		attribute.String("argfence.surface", s.Surface),
	}
	if s.App != "" {
		attributes = append(attributes, attribute.String("argfence.app", s.App))
	}
	if s.Tool != "" {
		attributes = append(attributes, attribute.String("gen_ai.tool.name", s.Tool))
	}
	// The caller's tracestate and baggage are free text, so they are left behind.
	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{gate.TraceParent: s.Parent})
	_, span := t.tracer.Start(parent, "argfence.judge", trace.WithTimestamp(s.Start), trace.WithAttributes(attributes...))
	span.End()
}

// Join makes the calls that are judged for a request part of the trace that its header names.
func Join(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(gate.WithTraceParent(r.Context(), r.Header.Get(gate.TraceParent))))
	})
}

// Close sends the spans that are still queued.
func (t *Tracer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		t.log.Warn("some spans were not sent", "error", err)
	}
}
