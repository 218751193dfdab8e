package conformance_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
)

func TestGeminiAgrees(t *testing.T) {
	spoil := func(reply, arguments string) string {
		return strings.Replace(reply, `"args":{}`, `"args":`+arguments, 1)
	}
	everyCaseAgrees(t, reading{Dialect: conformance.Gemini, received: geminiReceived, spoil: spoil})
}

func geminiReceived(reply string) (got outcome) {
	var calls []string
	var report rawjson.Value
	for line := range strings.Lines(reply) {
		chunk, _ := rawjson.Parse(strings.TrimPrefix(line, "data: "))
		for candidate := range chunk.Get("candidates").Elements() {
			for part := range candidate.Get("content").Get("parts").Elements() {
				if call := part.Get("functionCall"); call != "" {
					calls = append(calls, running(call.Get("name").Text(), string(call.Get("args"))))
					got.verdict = "allow"
				}
			}
		}
		report += chunk.Get("argfence") + chunk.Get("error").Get("argfence")
	}
	for stop := range report.Get("stopped").Elements() {
		got = outcomeOf(stop)
	}
	got.runs = strings.Join(calls, " and ")
	return got
}
