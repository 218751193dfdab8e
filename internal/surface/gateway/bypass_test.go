package gateway

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// readResult decodes a line as the SDK does, and returns nil if it holds no result.
func readResult(line []byte) *mcp.CallToolResult {
	message, _ := jsonrpc.DecodeMessage(line)
	var r mcp.CallToolResult
	if response, ok := message.(*jsonrpc.Response); !ok || json.Unmarshal(response.Result, &r) != nil {
		return nil
	}
	return &r
}

func openBypass(id float64) (*bypasses, *bypass) {
	all, b := new(bypasses), new(bypass)
	all.expect(context.WithValue(context.Background(), bypassKey{}, b), &jsonrpc.Request{ID: must(jsonrpc.MakeID(id)), Method: "tools/call"})
	return all, b
}

// answerWith returns an answer to call 1, in which each ~ has become a long text.
func answerWith(result string) []byte {
	return []byte(`{"jsonrpc":"2.0","id":1,"result":` + strings.ReplaceAll(result, "~", strings.Repeat("x", longText)) + "}")
}

// Whatever the SDK can read alone, it reads alike with a bypass.
func FuzzBypass(f *testing.F) {
	for _, result := range []string{
		`{"content":[{"type":"text","text":"~\n\"\u00e9\ud83d\ude00\ud83d \udc00\/é"},{"type":"text","text":""},{"text":"~2","type":"text"}]}`,
		`{"content":[{"type":"text","text":"~` + "\xff" + `"}],"isError":true}`,
		`{"content":[{"type":"text","text":"~","text":"~2"}]}`,
		`{"content":[{"type":"text","Text":"~","t\u0065xt":"~2"}]}`,
		`{"content":[{"type":"text","text":"~"}],"content":[{"type":"image"}]}`,
		`{"content":[{"type":"image","text":"~"},{"type":"text","text":"~","_meta":{"text":"~"}}],"structuredContent":{"text":"~"}}`,
	} {
		f.Add(result)
	}
	f.Fuzz(func(t *testing.T, result string) {
		all, b := openBypass(1)
		want, got := readResult(answerWith(result)), readResult(all.lighten(answerWith(result)))
		if want == nil {
			return
		}
		if got == nil {
			t.Fatal("the result was lost")
		}
		b.restore(got)
		if marshal(got) != marshal(want) {
			t.Errorf("got %.200s, want %.200s", marshal(got), marshal(want))
		}
	})
}

func TestBypassTakesOnlyTheFirstAnswerToItsOpenCall(t *testing.T) {
	line := answerWith(`{"content":[{"type":"text","text":"~"}]}`)
	isTaken := func(all *bypasses) bool { return len(all.lighten(line)) < longText }
	mine, _ := openBypass(1)
	if first, second := isTaken(mine), isTaken(mine); !first || second {
		t.Errorf("took the first answer: %v; the second: %v", first, second)
	}
	other, _ := openBypass(2)
	ended, b := openBypass(1)
	b.end()
	if isTaken(other) || isTaken(ended) {
		t.Error("took the answer to another call, or to one that has ended")
	}
}
