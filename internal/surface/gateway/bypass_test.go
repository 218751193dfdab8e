package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// everyKind is a result with each kind of content whose bulk is taken out, and some whose bulk is not.
const everyKind = `{"content":[{"type":"text","text":"bulk\n\"\u00e9\ud83d\ude00\ud83d \udc00\/é"}, {"text":"","type":"text"},
	{"type":"text","text":"bulk","unknown":1,"_meta":{"b":2},"annotations":{"priority":1}}, {"type":"resource_link","uri":"a:b","name":"c"},
	{"type":"image","mimeType":"image/png","data":"bulk"}, {"type":"audio","data":"bulk\/A=="}, {"type":"image","data":"AB=="},
	{"type":"resource","resource":{"uri":"a:b","text":"bulk"}}, {"type":"resource","resource":{"uri":"a:b","blob":"bulk"}}],
	"structuredContent": {"z": "bulk", "n": 12345678901234567890}, "isError":true, "_meta":{"a":1}}`

// readResult decodes a line as the SDK does, and returns nil if it holds no result.
func readResult(line string) *mcp.CallToolResult {
	message, _ := jsonrpc.DecodeMessage([]byte(line))
	var r mcp.CallToolResult
	if response, ok := message.(*jsonrpc.Response); !ok || json.Unmarshal(response.Result, &r) != nil {
		return nil
	}
	return &r
}

func openBypass(id rawjson.Value) (*bypasses, *bypass) {
	all, b := new(bypasses), new(bypass)
	all.expect(context.WithValue(context.Background(), bypassKey{}, b), "tools/call", id)
	return all, b
}

func answerWith(result string) string { return `{"jsonrpc":"2.0","id":1,"result":` + result + "}" }

// With a bypass, the conversation hears what the SDK alone would have read, and the client gets just that.
func FuzzBypass(f *testing.F) {
	for _, result := range []string{
		everyKind, `{"content":null,"structuredContent":null}`, `{"structuredContent":[1]}`,
		`{"content":[{"type":"text","text":"` + "\xff" + `"}],"isError":true}`,
		`{"content":[{"type":"text","text":"a","text":"b"}]}`,
		`{"content":[{"type":"text","Text":"a","t\u0065xt":"b"}]}`,
		`{"content":[{"type":"text","text":"a"}],"content":[{"type":"image"}]}`,
		`{"content":[{"type":"image","text":"a"},{"type":"text","text":null}],"structuredContent":{"a":1,"a":2}}`,
		`{"content":[{"type":"resource","resource":{"text":"a","blob":"AA=="}},{"type":"resource","resource":{"text":"a","blob":null}}]}`,
		`{"content":[{"type":"image","data":"not base64"}]}`, `{"content":[null]}`,
	} {
		f.Add(result)
	}
	f.Fuzz(func(t *testing.T, result string) {
		all, b := openBypass("1")
		want, light := readResult(answerWith(result)), readResult(all.lighten(answerWith(result)))
		if (want == nil) != (light == nil) {
			t.Fatalf("got %s, want %s", marshal(light), marshal(want))
		}
		if want == nil {
			return
		}
		got := b.bulk.Load().restore(light)
		if marshal(got.Content) != marshal(want.Content) || got.IsError != want.IsError || marshal(got.Meta) != marshal(want.Meta) {
			t.Fatalf("heard %s, want %s", marshal(got.whole()), marshal(want))
		}
		sent := `{"content":` + strings.Join(got.pieces(), "") + "}"
		wanted := marshal(&mcp.CallToolResult{Content: want.Content, StructuredContent: want.StructuredContent})
		if !json.Valid([]byte(sent)) || strings.ContainsAny(sent, "\r\n") || !reflect.DeepEqual(decodeExactly(sent), decodeExactly(wanted)) {
			t.Fatalf("sent %s, want %s", sent, wanted)
		}
		// A repeated key, which parsers read in different ways, would make it longer than Go's own encoding.
		tidySent, _ := tidy(sent)
		tidyWanted, _ := tidy(wanted)
		if len(tidySent) != len(tidyWanted) {
			t.Errorf("sent %s, want %s", sent, wanted)
		}
	})
}

func TestBypassTakesOnlyTheFirstAnswerToItsOpenCall(t *testing.T) {
	isTaken := func(all *bypasses) bool { return !strings.Contains(all.lighten(answerWith(everyKind)), "bulk") }
	mine, _ := openBypass("1")
	if first, second := isTaken(mine), isTaken(mine); !first || second {
		t.Errorf("took the first answer: %v; the second: %v", first, second)
	}
	other, _ := openBypass("2")
	ended, b := openBypass("1")
	b.end()
	if isTaken(other) || isTaken(ended) {
		t.Error("took the answer to another call, or to one that has ended")
	}
}

// A server that asks a question answers twice, and only the first answer may have had a bulk.
func TestBulkOfAnotherAnswerIsNotUsed(t *testing.T) {
	_, _, b := takeBulk(answerWith(everyKind))
	if got := b.restore(said("later")); marshal(got.whole()) != marshal(said("later")) {
		t.Errorf("got %s", marshal(got.whole()))
	}
}

func TestHeardTextKeepsNoAnswerInMemory(t *testing.T) {
	answer := answerWith(`{"content":[{"type":"text","text":"short"}],"structuredContent":[1]}`)
	_, light, b := takeBulk(answer)
	r := b.restore(readResult(light))
	for _, text := range []string{textOf(r.Content[0]), r.structured} {
		if reflect.ValueOf(text).Pointer()-reflect.ValueOf(answer).Pointer() < uintptr(len(answer)) {
			t.Errorf("%q is part of the answer", text)
		}
	}
}

// lightened returns what the SDK reads of the body of the answer to call 1.
func lightened(body string, isStream bool) (string, *bulk) {
	b := new(bypass)
	ctx := context.WithValue(context.Background(), bypassKey{}, b)
	call := must(jsonrpc.EncodeMessage(&jsonrpc.Request{ID: must(jsonrpc.MakeID(1.0)), Method: "tools/call", Params: []byte(marshal(strings.Repeat("long ", 99)))}))
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(string(call))))
	light := must(io.ReadAll(lightenBody(request, io.NopCloser(iotest.HalfReader(strings.NewReader(body))), isStream)))
	return string(light), b.bulk.Load()
}

func TestBodiesLoseTheirBulkWithinTheLimit(t *testing.T) {
	line := strings.ReplaceAll(answerWith(everyKind), "\n", "")
	long := strings.Replace(line, "bulk", strings.Repeat("x", mcp.DefaultMaxEventSize), 1)
	for name, c := range map[string]struct {
		body              string
		isStream, isTaken bool
	}{
		"message": {answerWith(everyKind) + "\n", false, true},
		"event":   {": hello\r\n\r\nid: 1\r\ndata: " + line + "\r\n\r\n", true, true},
		"long":    {"data: " + long + "\n\n", true, false},

		"second event":       {"data: {}\r\n\r\ndata: " + line + "\n\n", true, true},
		"part of an event":   {`data: {"id":1,"result":{"structuredContent":` + "\ndata: " + line + "\ndata: }}\n\n", true, false},
		"rest of a bad body": {"\x00" + line, false, false},
	} {
		light, b := lightened(c.body, c.isStream)
		if (b != nil) != c.isTaken || strings.Contains(light, "bulk") == c.isTaken || !c.isTaken && light != c.body {
			t.Errorf("%s: got %.300s", name, light)
		}
	}
}

// A body passes unchanged, but for the one message whose bulk is taken.
func FuzzLightBody(f *testing.F) {
	const result = `{"content":[{"type":"text","text":"a"}]}`
	f.Add("data:\n\ndata: "+answerWith(result)+"\r\n\r\ndata:"+answerWith(result), true)
	f.Add(" "+answerWith(result)+"\x00", false)
	f.Fuzz(func(t *testing.T, body string, isStream bool) {
		light, b := lightened(body, isStream)
		if b == nil && light != body || b != nil && !strings.Contains(light, b.mark) {
			t.Fatalf("got %q", light)
		}
		if !isStream {
			return
		}
		before, after, changed := strings.Split(body, "\n"), strings.Split(light, "\n"), 0
		for i := range min(len(before), len(after)) {
			if before[i] != after[i] {
				changed++
			}
		}
		if len(before) != len(after) || changed > 1 {
			t.Errorf("got %q", light)
		}
	})
}
