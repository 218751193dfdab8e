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

func TestEndlessLineIsGivenUp(t *testing.T) {
	s := lineSplitter{skipping: &outline{size: maxSkipped}}
	_, _, err := s.split([]byte("x"), false)
	holds(t, fmt.Sprint(err), "limit of 16 MiB")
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
