package gateway

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestResultsArriveWholeOnEveryWay(t *testing.T) {
	result := strings.NewReplacer("\n", "", "bulk", strings.Repeat("bulk", 5000)).Replace(everyKind)
	want := readResult(answerWith(result))
	script{"tools/list": `{"tools":[` + readTool + `]}`, "tools/call": result, "server/discover": "{}"}.each(t, func(t *testing.T, g *Gateway) {
		eachWay(t, func(t *testing.T, w way) {
			got := must(w.connect(t, g, nil).CallTool(t.Context(), &mcp.CallToolParams{Name: "read_note"}))
			if marshal(got.Content) != marshal(want.Content) || marshal(got.StructuredContent) != marshal(want.StructuredContent) || !got.IsError || got.Meta["a"] != 1.0 {
				t.Errorf("got %.500s", marshal(got))
			}
		})
	})
}

func TestEachResultOfABatchArrives(t *testing.T) {
	s, release := office(""), make(chan struct{})
	addTool(s, "get_slowly", func(*mcp.CallToolRequest) string {
		<-release
		return "slow"
	})
	conn := serveOnPipe(over(t, newGate(t, ""), servers{"office": s}))
	defer conn.Close()
	answers := bufio.NewReader(conn)
	call := func(id int, tool string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q}}`, id, tool)
	}
	nextAnswer := func() string {
		for {
			if line := must(answers.ReadString('\n')); strings.Contains(line, `"result"`) {
				return line
			}
		}
	}
	fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`)
	nextAnswer()
	fmt.Fprintf(conn, "[%s,%s]\n%s\n", call(2, "read_note"), call(3, "get_slowly"), call(4, "read_note"))
	holds(t, nextAnswer(), `"id":4`)
	close(release)
	batch := nextAnswer()
	holds(t, batch, "Send this")
	holds(t, batch, `"slow"`)
}

func TestShelfKeepsNothingAndSendsNoTicket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, isCancelled := range []bool{false, true} {
			s := newShelf(false)
			ctx, cancel := context.WithCancel(context.WithValue(t.Context(), shelfKey{}, s))
			message, want := marshal(shelve(ctx, &toolResult{CallToolResult: said("a")}, handshakeRevision)), marshal(said("a"))
			if isCancelled {
				cancel()
				synctest.Wait()
				want = ""
			}
			var sent strings.Builder
			must(outlet{&sent, s}.Write([]byte(message)))
			if sent.String() != want {
				t.Errorf("sent %q, want %q", sent.String(), want)
			}
			for key := range s.held.Range {
				t.Errorf("it still holds %s", key)
			}
			cancel()
		}
	})
}
