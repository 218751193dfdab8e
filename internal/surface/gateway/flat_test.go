package gateway

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestFlatResultsEncodeAsTheSDKsDo(t *testing.T) {
	const full = `{"_meta":{"a":1},"structuredContent":{"n":12345678901234567890},"isError":true,"content":[{"type":"text","text":""},
		{"type":"text","text":"<\"é\">","_meta":{"b":2},"annotations":{"priority":1}},{"type":"image","mimeType":"image/png","data":"AA=="}]`
	for wire, revision := range map[string]string{
		`{"content":[]}`: handshakeRevision, `{"content":[],"structuredContent":null}`: handshakeRevision,
		full + `}`: handshakeRevision, full + `,"resultType":"complete"}`: statelessRevision,
	} {
		r := new(mcp.CallToolResult)
		must(0, r.UnmarshalJSON([]byte(wire)))
		if got, want := marshal(flatten(r, revision)), marshal(r); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
