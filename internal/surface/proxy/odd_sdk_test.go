// OpenAI's SDK is slow to compile a second time, for the race detector.

//go:build !race

package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
)

// accumulated returns the text and the calls that OpenAI's SDK makes of a stream.
func accumulated(t *testing.T, stream string) string {
	var sum openai.ChatCompletionAccumulator
	for _, data := range dataOf(stream) {
		var chunk openai.ChatCompletionChunk
		if err := chunk.UnmarshalJSON([]byte(data)); err != nil || !sum.AddChunk(chunk) {
			t.Fatalf("the SDK rejects %s", data)
		}
	}
	message := sum.Choices[0].Message
	whole := fmt.Sprintln(message.Content, sum.Usage.TotalTokens)
	for _, c := range message.ToolCalls {
		whole += fmt.Sprintln(c.ID, c.Function.Name, c.Function.Arguments)
	}
	return whole
}

func TestOddChatStreamsAssembleAsInTheSDK(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var bodies []string
	for range 100 {
		var lists [][]string
		for i := range 1 + random.IntN(3) {
			part := func(key, value string) string { return piece(object{"index": i, "function": object{key: value}}) }
			arguments := fmt.Sprintf(`{"path":"file %d"}`, i)
			a, n := random.IntN(len(arguments)), random.IntN(len("read_file"))
			lists = append(lists, shuffled(random,
				[]string{part("arguments", arguments[:a]), part("name", ""), part("arguments", arguments[a:])},
				[]string{part("name", "read_file"[:n]), part("name", "read_file"[n:])},
				[]string{piece(object{"index": i, "id": fmt.Sprint("c", i), "type": "function"})}))
		}
		lists = append(lists, []string{delta(object{"content": "One "}), delta(object{"content": "two.", "function_call": object{"name": "", "arguments": ""}})},
			[]string{`data: {"id":"r","choices":[{"index":0,"delta":{}}],"usage":{"total_tokens":7}}` + "\n\n"})
		bodies = append(bodies, strings.Join(shuffled(random, lists...), "")+end)
	}
	g := newRig(t, inTurn(bodies...))
	for _, body := range bodies {
		equal(t, body, accumulated(t, g.post(request(true)).raw), accumulated(t, body))
	}
}
