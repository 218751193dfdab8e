package gateway

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// serveOversize is a server on stdio whose tool answers in the shape that it is asked for, or else
// with the number of calls so far.
func serveOversize() {
	s, calls := script{"ping": "{}", "tools/list": `{"tools":[` + readTool + `]}`}, 0
	long := func() string { return `{"id":0,"text":"\"}` + strings.Repeat("x", maxMessage) + `\\"}` }
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := rawjson.Value(lines.Text())
		if request.Get("method").Text() != "tools/call" {
			fmt.Println(s.answer(lines.Text()))
			continue
		}
		calls++
		id, line := request.Get("id"), ""
		switch request.Get("params").Get("arguments").Get("shape").Text() {
		case "id first":
			line = fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, long())
		case "id last":
			line = fmt.Sprintf(`{"result":%s,"jsonrpc":"2.0","id":%s}`, long(), id)
		case "deep":
			line = fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, strings.Repeat("[", 2000)+strings.Repeat("]", 2000))
		case "notification":
			line = fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/message","params":%s}`, long())
		default:
			line = fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"call %d"}]}}`, id, calls)
		}
		fmt.Println(line)
	}
}

func TestAnswerPastALimitCostsOnlyItsCall(t *testing.T) {
	if testing.Short() {
		t.Skip("it has large inputs")
	}
	c := way{}.connect(t, start(t, Config{Gate: newGate(t, ""), Servers: []mcpconfig.Server{child("notes", "oversize")}}), nil)
	c.expect("read_note", `{"shape":"id first"}`, "limit of 16 MiB")
	c.expect("read_note", `{"shape":"id last"}`, "limit of 16 MiB")
	c.expect("read_note", `{"shape":"deep"}`, "1,000 levels")
	c.expect("read_note", `{}`, "call 4")

	// A message that answers no call ends the server.
	c.expect("read_note", `{"shape":"notification"}`, "limit of 16 MiB")
	eventually(t, "the server is back", func() bool { return c.call("read_note", `{}`) == "call 1" })
}

func TestLongAnswerOverSSENamesTheLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it has large inputs")
	}
	s := office(handshakeRevision)
	addTool(s, "get_all", func(*mcp.CallToolRequest) string { return strings.Repeat("x", maxMessage) })
	remote(t, true, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s }, nil)).expect("get_all", `{}`, "limit of 16 MiB")
}

func TestDeepAnswerOverHTTPNamesTheLimit(t *testing.T) {
	s := office(handshakeRevision)
	// The message and its result are two more levels.
	for name, levels := range map[string]int{"get_deepest": 1000 - 2, "get_too_deep": 1001 - 2} {
		nested := json.RawMessage(strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels))
		s.AddTool(&mcp.Tool{Name: name, InputSchema: object}, answer(&mcp.CallToolResult{Content: said("whole").Content, StructuredContent: nested}))
	}
	server := func(*http.Request) *mcp.Server { return s }
	for name, handler := range map[string]http.Handler{
		"events": mcp.NewStreamableHTTPHandler(server, nil),
		"JSON":   mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{JSONResponse: true}),
		"SSE":    mcp.NewSSEHandler(server, nil),
	} {
		t.Run(name, func(t *testing.T) {
			c := remote(t, name == "SSE", handler)
			c.expect("get_deepest", `{}`, "whole")
			c.expect("get_too_deep", `{}`, "1,000 levels")
			if name == "SSE" { // All calls share its stream, so the gateway has to reconnect.
				eventually(t, "the server is back", func() bool { return strings.HasPrefix(c.call("read_note", `{}`), "Send this") })
			}
			c.expect("read_note", `{}`, "Send this")
		})
	}
}

func TestEndlessLineIsGivenUp(t *testing.T) {
	s := lineSplitter{skipping: &outline{size: maxSkipped}}
	_, _, err := s.split([]byte("x"), false)
	holds(t, fmt.Sprint(err), "limit of 16 MiB")
}

// FuzzDepth checks that the gateway finds a message too deep exactly when the SDK does.
func FuzzDepth(f *testing.F) {
	for _, value := range []string{`1`, `[]`, `[[]]`, `["[[\"[", "\\"]`, "[\n{}]"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		message := []byte(`{"jsonrpc":"2.0","id":1,"result":` + strings.Repeat("[", maxDepth-2) + value + strings.Repeat("]", maxDepth-2) + "}")
		_, err := jsonrpc.DecodeMessage(message)
		if json.Valid(message) && isTooDeep(message) != (limitIn(err) != nil) {
			t.Errorf("for %s the SDK says: %v", value, err)
		}
	})
}

func FuzzOutline(f *testing.F) {
	f.Add([]byte(`{"result":{"id":1,"a":["\"}","\\"]},"b":"{","id":2}`), uint(24))
	f.Fuzz(func(t *testing.T, message []byte, cut uint) {
		var o outline
		cut %= uint(len(message) + 1)
		o.add(message[:cut])
		o.add(message[cut:])
		var whole, outer map[string]json.RawMessage
		if json.Unmarshal(message, &whole) != nil || len(o.text) == maxOutline {
			return
		}
		must(0, json.Unmarshal(o.text, &outer))
		for key, want := range whole {
			if want[0] == '{' || want[0] == '[' {
				want = []byte{want[0], want[len(want)-1]}
			}
			if !bytes.Equal(outer[key], want) {
				t.Errorf("the outline of %s is %s", message, o.text)
			}
		}
	})
}
