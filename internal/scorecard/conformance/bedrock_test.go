package conformance_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
)

func TestBedrockAgrees(t *testing.T) {
	spoil := func(reply, arguments string) string {
		return strings.Replace(reply, `"input":{}`, `"input":`+arguments, 1)
	}
	everyCaseAgrees(t, reading{conformance.Bedrock, bedrockReceived, spoil, true})
}

// bedrockReceived returns what a reply, plain or streamed, tells its client.
func bedrockReceived(reply string) (got outcome) {
	docs := []rawjson.Value{rawjson.Value(reply)}
	for frames := strings.NewReader(reply); reply[0] != '{' && frames.Len() > 0; {
		frame, _ := eventstream.NewDecoder().Decode(frames, nil)
		docs = append(docs, rawjson.Value(frame.Payload))
	}
	var tool, input string
	var report rawjson.Value
	for _, doc := range docs {
		for block := range doc.Get("output").Get("message").Get("content").Elements() {
			tool += block.Get("toolUse").Get("name").Text()
			input += string(block.Get("toolUse").Get("input"))
		}
		tool += doc.Get("start").Get("toolUse").Get("name").Text()
		input += doc.Get("delta").Get("toolUse").Get("input").Text()
		report = cmp.Or(report, doc.Get("additionalModelResponseFields").Get("argfence"), doc.Get("argfence"))
	}
	if tool+input != "" {
		got = outcome{verdict: "allow", runs: running(tool, input)}
	}
	for stop := range report.Get("stopped").Elements() {
		stopped := outcomeOf(stop)
		got.verdict, got.rules = stopped.verdict, stopped.rules
	}
	return got
}
