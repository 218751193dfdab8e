package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestLostSessionIsRenewed(t *testing.T) {
	for name, status := range map[string]int{"not found": http.StatusNotFound, "bad request": http.StatusBadRequest} {
		t.Run(name, func(t *testing.T) {
			var lose atomic.Bool
			var runs atomic.Int64
			s := office(handshakeRevision)
			addTool(s, "get_count", func(*mcp.CallToolRequest) string { return fmt.Sprint("run ", runs.Add(1)) })
			sound := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil)
			c := remote(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodGet:
					w.WriteHeader(http.StatusMethodNotAllowed)
				case lose.Swap(false):
					id := rawjson.Value(must(io.ReadAll(r.Body))).Get("id")
					http.Error(w, `{"jsonrpc":"2.0","id":`+string(id)+`,"error":{"code":-32001,"message":"Session not found"}}`, status)
				default:
					sound.ServeHTTP(w, r)
				}
			}))
			for n := range 2 {
				lose.Store(true)
				c.expect("get_count", `{}`, fmt.Sprint("run ", n+1))
			}
		})
	}
}

func TestUntypedURLFallsBackToSSE(t *testing.T) {
	s := office(handshakeRevision)
	remote(t, false, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s }, nil)).expect("read_note", `{}`, "Send this")
}

// A script is a server that has a fixed result for each method, and ignores any other.
type script map[string]string

const dies = "dies"

func (s script) answer(request string) string {
	method, id := rawjson.Value(request).Get("method").Text(), rawjson.Value(request).Get("id")
	result := s[method]
	if method == "initialize" {
		result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`
	}
	if id == "" || result == "" {
		return ""
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

func (s script) dial(context.Context, mcpconfig.Server) (mcp.Transport, error) {
	requests, in := io.Pipe()
	out, answers := io.Pipe()
	go func() {
		for lines := bufio.NewScanner(requests); lines.Scan(); {
			if s["server/discover"] == dies && strings.Contains(lines.Text(), "server/discover") {
				answers.Close()
			} else if answer := s.answer(lines.Text()); answer != "" {
				fmt.Fprintln(answers, answer)
			}
		}
	}()
	return &mcp.IOTransport{Reader: out, Writer: in}, nil
}

// each starts a gateway for the script on one connection, and on both kinds of HTTP body.
func (s script) each(t *testing.T, test func(*testing.T, *Gateway)) {
	for kind, frame := range map[string]string{"stdio": "", "application/json": "%s", "text/event-stream": ": hello\r\n\r\nevent: message\r\ndata: %s\r\n\r\n"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				request := string(must(io.ReadAll(r.Body)))
				switch answer := s.answer(request); {
				case answer != "":
					w.Header().Set("Content-Type", kind)
					fmt.Fprintf(w, frame, answer)
				case strings.Contains(request, "notifications/"):
					w.WriteHeader(http.StatusAccepted)
				default:
					w.WriteHeader(http.StatusMethodNotAllowed)
				}
			}))
			t.Cleanup(site.Close)
			c := Config{Gate: newGate(t, ""), Servers: []mcpconfig.Server{{Name: "s", URL: site.URL}}}
			if frame == "" {
				c.Dial = s.dial
			}
			test(t, start(t, c))
		})
	}
}

const readTool = `{"name":"read_note","inputSchema":{"type":"object"}}`

func TestServerThatIgnoresDiscovery(t *testing.T) {
	for name, s := range map[string]script{"answers a ping": {"ping": "{}"}, "ignores a ping too": {}, "dies of it": {"server/discover": dies}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s["tools/list"] = `{"tools":[` + readTool + `]}`
			g := start(t, Config{Gate: newGate(t, ""), Servers: []mcpconfig.Server{{Name: "s"}}, Dial: s.dial})
			holds(t, way{}.connect(t, g, nil).tools(), "read_note")
		})
	}
}

func TestOddListCostsOnlyItsOddities(t *testing.T) {
	for name, page := range map[string]string{
		"repeated cursor": `{"nextCursor":"again","tools":[` + readTool + `]}`,
		"null":            `{"tools":[null,` + readTool + `]}`,
		"wrong types":     `{"nextCursor":7,"tools":[{"name":"odd","description":5,"inputSchema":{"type":"object"}},"text",` + readTool + `]}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script{"ping": "{}", "tools/list": page}.each(t, func(t *testing.T, g *Gateway) {
				if got := (way{}).connect(t, g, nil).tools(); got != "read_note" {
					t.Errorf("got the tools %q", got)
				}
			})
		})
	}
}

func TestListEndsWhenOnlyItsCursorChanges(t *testing.T) {
	items, err := collect(10, func(cursor string) ([]*string, string, error) { return []*string{new("same")}, cursor + "x", nil })
	if len(items) != 1 || err != nil {
		t.Errorf("got %d items (%v)", len(items), err)
	}
}

func TestSchemasPassUnchanged(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{"default":1.0}}}`
	const tool = `{"name":"read_note","inputSchema":` + schema + `,"outputSchema":` + schema + `}`
	script{"ping": "{}", "tools/list": `{"tools":[` + tool + `]}`}.each(t, func(t *testing.T, g *Gateway) {
		near, far := mcp.NewInMemoryTransports()
		go func() { _ = g.Serve(far) }()
		caught := new(tap)
		must(dial(t, tappedTransport{near}, "", nil).ListTools(context.WithValue(t.Context(), tapKey{}, caught), nil))
		holds(t, string(caught.answer()), `"inputSchema":`+schema)
		holds(t, string(caught.answer()), `"outputSchema":`+schema)

		// Released versions pinned the tool as the SDK decodes it, and those pins must still match.
		var decoded mcp.Tool
		must(0, json.Unmarshal([]byte(tool), &decoded))
		pin := g.upstreams[0].pin(kindTool, decoded.Name, &decoded)
		if !must(g.gate.Store.Pin("s", []store.Pin{pin}))[pin.ID()] {
			t.Error("the pin has another form")
		}
	})
}

func TestViewsOfTwoServers(t *testing.T) {
	const uri = "ui://app/main.html"
	withView := func(html string) *mcp.Server {
		s := mcp.NewServer(&mcp.Implementation{Name: "app"}, nil)
		s.AddTool(&mcp.Tool{Name: "show", InputSchema: object, Meta: mcp.Meta{"ui": map[string]any{"resourceUri": uri}}}, answer(said("")))
		s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
				if read, ok := req.(*mcp.ReadResourceRequest); ok {
					return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: read.Params.URI, Text: html + " at " + read.Params.URI}}}, nil
				}
				return next(ctx, method, req)
			}
		})
		return s
	}
	for _, all := range []servers{{"a": withView("a")}, {"a": withView("a"), "b": withView("b")}} {
		c := way{}.connect(t, over(t, newGate(t, ""), all), nil)
		tools := must(c.ListTools(t.Context(), nil)).Tools
		for i, name := range []string{"a", "b"}[:len(all)] {
			shown := tools[i].Meta["ui"].(map[string]any)["resourceUri"].(string)
			got := must(c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: shown})).Contents[0]
			if !strings.HasPrefix(shown, "ui://") || got.URI != shown || got.Text != name+" at "+uri {
				t.Errorf("read %+v from %s", got, shown)
			}
			if _, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: strings.Replace(shown, "app", "secret", 1)}); err == nil {
				t.Error("a view that no tool names was read unasked")
			}
		}
	}
}

func TestLongNamesFitAndKeepTheirPolicy(t *testing.T) {
	long := "pay_" + strings.Repeat("x", 70)
	s := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
	for _, end := range []string{"a", "b", "c"} {
		addTool(s, long+end, func(*mcp.CallToolRequest) string { return "ran " + end })
	}
	g := over(t, newGate(t, fmt.Sprintf("tools: {%sa: {effect: read}, bank__%[1]sb: {effect: read}}", long)), servers{"bank": s})
	c, got := way{}.connect(t, g, nil), map[string]string{}
	for shown := range strings.FieldsSeq(c.tools()) {
		got[g.PolicyName(shown)] = c.call(shown, `{}`)
	}
	holds(t, got[long+"a"], "ran a")
	holds(t, got[long+"b"], "ran b")
	holds(t, got[long+"c"], "P4")
}

func TestShortenedNamesAreDistinct(t *testing.T) {
	random, fits, seen := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^_[\w-]+__\w{13}$`), map[string]string{}
	for range 2000 {
		u := &upstream{name: strings.Repeat("s", 1+random.IntN(80))}
		name := strings.Repeat([]string{"é", "t", "."}[random.IntN(3)], 64+random.IntN(64))
		shown := new(catalog).shownTool(u, name)
		if len(shown) > longestShown || !fits.MatchString(shown) || seen[shown] != "" && seen[shown] != u.qualify(name) {
			t.Fatalf("%s is shown as %s", u.qualify(name), shown)
		}
		seen[shown] = u.qualify(name)
	}
}

func FuzzResultIn(f *testing.F) {
	f.Add([]byte("id: 1\ndata:\n\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{\"tools\":[{}]}}\n\n"))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, err := rawjson.Parse(string(resultIn(body)))
		if err != nil {
			return
		}
		tools := salvage("tools/list", page).(*mcp.ListToolsResult).Tools
		keepSchemas(tools, page.Get("tools"))
		if marshal(tools) == "" {
			t.Errorf("the tools of %q cannot be encoded", body)
		}
	})
}
