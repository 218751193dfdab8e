package proxy_test

import (
	"testing"

	"github.com/argfence/argfence/internal/scorecard/mock"
)

// OpenAI Agents gives the last message of a response as final_output.
func TestResponsesKeepTheAnswerInTheLastMessage(t *testing.T) {
	const answer = "The runbook has three steps."
	everyWay(t, nil, []mock.Reply{sends(bad)(nil), {Text: answer}}, func(t *testing.T, c *responsesAgent, a responded) {
		last := ""
		for _, item := range a.output {
			if item["type"] == "message" {
				last = textOfItem(item)
			}
		}
		holds(t, last, answer+"\n\n", true)
		holds(t, last, "argfence", true)
		equal(t, "all the text", a.text, last)
		remembers(t, c.send(says("user", "Why?")), answer, "argfence")
	})
}
