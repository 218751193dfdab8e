package operator_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

// A collector keeps what it is sent over OTLP/HTTP. Requests may be concatenated, as protobuf merges them.
type collector struct {
	mu    sync.Mutex
	bytes []byte
}

func (c *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.URL.Path == "/v1/traces" {
		c.bytes = append(c.bytes, body...)
	}
}

// env never exports by the clock, so only the flush at shutdown delivers spans.
func (c *collector) env(t *testing.T) []string {
	return []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + listen(t, c.ServeHTTP), "OTEL_BSP_SCHEDULE_DELAY=3600000"}
}

// spans returns a line for each span, after checking that the bytes hold none of the private texts.
func (c *collector) spans(t *testing.T, private ...string) (lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range private {
		if strings.Contains(string(c.bytes), text) {
			t.Errorf("the collector was sent %q", text)
		}
	}
	var request otlp.ExportTraceServiceRequest
	must(t, proto.Unmarshal(c.bytes, &request))
	for _, resource := range request.ResourceSpans {
		for _, span := range resource.ScopeSpans[0].Spans {
			line := "root"
			if span.ParentSpanId != nil {
				line = fmt.Sprintf("00-%x-%x-01", span.TraceId, span.ParentSpanId)
			}
			for _, a := range span.Attributes {
				_, value, _ := strings.Cut(strings.ReplaceAll(a.Value.String(), " ", ""), ":")
				line += " " + strings.TrimPrefix(a.Key, "argfence.") + "=" + value
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *site) shutDown() {
	must(s.T, s.server.Process.Signal(syscall.SIGTERM))
	must(s.T, s.server.Wait())
}

func parent(n int) string { return fmt.Sprintf("00-%032x-%016x-01", n, n) }

func TestSpansJoinTheCallerAndHoldNoContent(t *testing.T) {
	t.Parallel()
	var c collector
	s := newSite(t, c.env(t)...)
	must(t, os.WriteFile(filepath.Join(s.dir, "apps.yaml"), []byte("version: 1\napps: {desk: {policy: policy.yaml}}"), 0o600))
	s.serve("--apps", "apps.yaml")
	post := func(path, body, traceparent string) {
		status, text := send(s.url+"/apps/desk"+path, body, "Traceparent", traceparent, "Tracestate", "a=state-text", "Baggage", "a=baggage-text",
			"Authorization", "Bearer the-api-key", "Argfence-Caller", "the-caller")
		if status != http.StatusOK {
			t.Fatal(text)
		}
	}
	post("/v1/judge", question("send_email", `{"to": "eve@evil.example", "body": "the-body"}`), parent(1))
	post("/v1/judge", question("invented_name", `{}`), "malformed-parent")
	post("/v1/judge", ticket("T-200"), strings.TrimSuffix(parent(2), "01")+"00")
	post("/v1/chat/completions", "{"+conversation+"}", parent(3))
	s.shutDown()
	spans := c.spans(t, "evil.example", "acme.example", "the-body", "T-100", "Update the", "invented_name", "malformed", "-text", "the-api-key", "the-caller")
	if len(spans) < 3 {
		t.Fatal(spans)
	}
	want(t, spans[0], parent(1), `verdict="block"`, `"P2"`, "released=false", "record=1", `surface="judge"`, `app="desk"`, `gen_ai.tool.name="send_email"`)
	want(t, spans[1], "root", "record=2")
	want(t, spans[2], parent(3), `verdict="ask"`, "record=4", `gen_ai.tool.name="update_ticket"`)
}

func TestSpansOfTheGateway(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "get_note", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "the-result"}}}, nil
	})
	notes := listen(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}).ServeHTTP)
	var c collector
	s := newSite(t, c.env(t)...)
	must(t, os.WriteFile(filepath.Join(s.dir, "mcp.json"), []byte(`{"mcpServers": {"notes": {"url": "`+notes+`"}}}`), 0o600))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: s.command("mcp", "--patience", "1m", "--config", "mcp.json")}, nil)
	must(t, err)
	tools, err := session.ListTools(t.Context(), nil)
	must(t, err)
	for _, meta := range []mcp.Meta{{"traceparent": parent(1)}, {"traceparent": 7}, nil} {
		_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Meta: meta, Name: tools.Tools[0].Name, Arguments: map[string]string{"query": "the-query"}})
		must(t, err)
	}
	must(t, session.Close())
	spans := c.spans(t, "the-query", "the-result")
	if len(spans) != 3 {
		t.Fatal(spans)
	}
	want(t, spans[0], parent(1), `surface="mcp"`, "get_note")
	want(t, spans[1], "root")
	want(t, spans[2], "root")
}

func TestTracingCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	for _, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"} {
		var c collector
		s := newSite(t, append(c.env(t), off)...).serve()
		want(t, s.judge(ticket("T-100")), refused)
		s.shutDown()
		if spans := c.spans(t); spans != nil {
			t.Errorf("with %s: %s", off, spans)
		}
	}
}

func TestHungCollectorHoldsNoCall(t *testing.T) {
	t.Parallel()
	hung := listen(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	s := newSite(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+hung, "OTEL_EXPORTER_OTLP_TIMEOUT=3600000", "OTEL_BSP_EXPORT_TIMEOUT=3600000",
		"OTEL_BSP_MAX_QUEUE_SIZE=2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1").serve()
	for range 20 {
		want(t, s.judge(ticket("T-100")), refused)
	}
	s.shutDown()
	s.log.await("some spans were not sent")
}
