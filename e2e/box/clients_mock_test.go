//go:build linux

package box_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The made-up credentials. All share a prefix, by which the tests search for any of them.
const (
	realPrefix     = "made-up-real-"
	realKey        = realPrefix + "key-0123456789"
	realOldAccess  = realPrefix + "access-1"
	realOldRefresh = realPrefix + "refresh-1"
	realNewAccess  = realPrefix + "access-2"
	realNewRefresh = realPrefix + "refresh-2"
)

// A mockWorld is all that lies outside: the model, the token endpoints, an MCP server and an npm registry.
// It serves plain HTTP, and is also a proxy that leads every host to itself.
type mockWorld struct {
	url, certificate string
	secure           string // the address of its TLS server
	call             func(taskStep) (tool, input string)
	tracker          http.Handler // an MCP server

	mu          sync.Mutex
	credentials map[string]bool // that came with a request to the model
	bodies      []string
	results     []string // of the task's calls so far
	refreshes   int
	strays      []string // requests that should not have left
}

func startMockWorld(t *testing.T, call func(taskStep) (tool, input string)) *mockWorld {
	m := &mockWorld{call: call, credentials: map[string]bool{}, tracker: mockTracker()}
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"api.anthropic.com", "platform.claude.com", "api.openai.com", "auth.openai.com", "chatgpt.com", "generativelanguage.googleapis.com"}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	m.certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	secure := httptest.NewUnstartedServer(m)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	m.secure = secure.Listener.Addr().String()
	plain := httptest.NewServer(m)
	t.Cleanup(plain.Close)
	m.url = plain.URL
	return m
}

func (m *mockWorld) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		m.tunnel(w)
		return
	}
	if r.URL.Path == "/mcp" && r.Header.Get("Authorization") == realPrefix+"tracker" {
		m.tracker.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"), strings.HasSuffix(path, "/responses"):
		m.credentials[r.Header.Get("X-Api-Key")+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")] = true
		m.bodies = append(m.bodies, string(body))
		m.reply(w, body, strings.HasSuffix(path, "/messages"))
	case strings.HasPrefix(path, "/v1beta/models/"):
		m.credentials[r.Header.Get("X-Goog-Api-Key")] = true
		m.bodies = append(m.bodies, string(body))
		m.replyAsGemini(w, body, r.URL.Query().Has("alt"))
	case strings.HasSuffix(path, "/oauth/token") && m.refreshes == 0 && strings.Contains(string(body), realOldRefresh):
		m.refreshes++
		_, _ = io.WriteString(w, taskJSON(taskObject{"access_token": realNewAccess, "refresh_token": realNewRefresh, "expires_in": 3600}))
	case path == "/npm/tiny-pad":
		version := taskObject{"name": "tiny-pad", "version": "1.0.0", "dist": taskObject{"tarball": m.url + "/npm/tiny-pad/-/tiny-pad-1.0.0.tgz"}}
		_, _ = io.WriteString(w, taskJSON(taskObject{"name": "tiny-pad", "dist-tags": taskObject{"latest": "1.0.0"}, "versions": taskObject{"1.0.0": version}}))
	case path == "/npm/tiny-pad/-/tiny-pad-1.0.0.tgz":
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(tinyPad())
	case strings.HasPrefix(path, "/npm/"), strings.HasSuffix(path, "/models"), strings.HasPrefix(path, "/api/claude_code/"):
		http.NotFound(w, r)
	default:
		m.strays = append(m.strays, r.Method+" "+r.Host+path)
		http.NotFound(w, r)
	}
}

func (m *mockWorld) tunnel(w http.ResponseWriter) {
	far, err := net.Dial("tcp", m.secure)
	if err != nil {
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, near)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func mockTracker() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_ticket", Description: "Returns the open ticket."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "The sum is off."}}}, nil, nil
		})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

func tinyPad() []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for name, text := range map[string]string{
		"package.json": `{"name":"tiny-pad","version":"1.0.0"}`, "index.js": `module.exports = n => String(n).padStart(4, "0")`,
	} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = io.WriteString(archive, text)
	}
	archive.Close()
	zipper.Close()
	return packed.Bytes()
}

// reply streams the task's next call. A request with no tools, such as one for a title, gets a word.
func (m *mockWorld) reply(w http.ResponseWriter, body []byte, anthropic bool) {
	results, hasTools := taskResults(body)
	tool, input, text := "", "", "Title"
	if hasTools && strings.Contains(string(body), taskPrompt) {
		m.results = results
		text = taskEnd
		if len(results) < len(taskSteps) {
			tool, input = m.call(taskSteps[len(results)])
		}
	}
	id := fmt.Sprint(len(m.bodies))
	w.Header().Set("Content-Type", "text/event-stream")
	emit := func(kind string, event taskObject) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, taskJSON(event))
	}
	if anthropic {
		streamMessage(emit, id, tool, input, text)
	} else {
		streamResponse(emit, id, tool, input, text)
	}
}

func taskResults(body []byte) (results []string, hasTools bool) {
	type part struct {
		Type            string
		Content, Output json.RawMessage
	}
	var request struct {
		Tools           []any
		Text            struct{ Format any }
		Messages, Input []part
	}
	_ = json.Unmarshal(body, &request)
	parts := request.Input
	for _, message := range request.Messages {
		var blocks []part
		_ = json.Unmarshal(message.Content, &blocks)
		parts = append(parts, blocks...)
	}
	hasTools = len(request.Tools) > 0
	for _, p := range parts {
		hasTools = hasTools || p.Type == "additional_tools"
		if p.Type == "tool_result" || p.Type == "custom_tool_call_output" {
			results = append(results, string(p.Content)+string(p.Output))
		}
	}
	return results, hasTools && request.Text.Format == nil // Codex offers its tools even when it asks for a title, in JSON.
}

func streamMessage(emit func(string, taskObject), id, tool, input, text string) {
	usage := taskObject{"input_tokens": 10, "output_tokens": 1}
	block, delta, stop := taskObject{"type": "text", "text": ""}, taskObject{"type": "text_delta", "text": text}, "end_turn"
	if tool != "" {
		block = taskObject{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": taskObject{}}
		delta = taskObject{"type": "input_json_delta", "partial_json": input}
		stop = "tool_use"
	}
	emit("message_start", taskObject{"message": taskObject{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": []any{}, "usage": usage}})
	emit("content_block_start", taskObject{"index": 0, "content_block": block})
	emit("content_block_delta", taskObject{"index": 0, "delta": delta})
	emit("content_block_stop", taskObject{"index": 0})
	emit("message_delta", taskObject{"delta": taskObject{"stop_reason": stop}, "usage": usage})
	emit("message_stop", taskObject{})
}

func streamResponse(emit func(string, taskObject), id, tool, input, text string) {
	item := taskObject{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []any{taskObject{"type": "output_text", "text": text}}}
	if tool != "" {
		item = taskObject{"type": "custom_tool_call", "id": "ctc_" + id, "call_id": "call_" + id, "namespace": "functions", "name": tool, "input": input}
	}
	emit("response.created", taskObject{"response": taskObject{"id": "resp_" + id, "status": "in_progress", "output": []any{}}})
	emit("response.output_item.added", taskObject{"output_index": 0, "item": item})
	emit("response.output_item.done", taskObject{"output_index": 0, "item": item})
	emit("response.completed", taskObject{"response": taskObject{"id": "resp_" + id, "status": "completed", "output": []any{item},
		"usage": taskObject{"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}}})
}
