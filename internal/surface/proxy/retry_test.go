package proxy_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/scorecard/mock"
)

// inTurn answers each request with the next body.
func inTurn(bodies ...string) http.HandlerFunc {
	var asked atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) { fixed(bodies[asked.Add(1)-1])(w, r) }
}

func TestTextsOfTriesStandApart(t *testing.T) {
	var model mock.Model = func([]mock.Step) mock.Reply {
		reply := sends(bad)(nil)
		reply.Text = "Sending it."
		return reply
	}
	bothModes(t, func(t *testing.T, stream bool) {
		g := newRig(t, mock.Server(model))
		for api, text := range map[string]string{
			"messages":  g.message(msgRequest(stream)).text,
			"responses": g.respond(responsesRequest(stream)).text,
		} {
			prose, _, _ := strings.Cut(text, "[argfence]")
			equal(t, api, prose, strings.Repeat("Sending it.\n\n", 3))
		}
	})
}

func TestResponsesFailedRetryKeepsItsID(t *testing.T) {
	second := responseCreated + responseEvent("failed", "response", object{"id": "resp_1", "error": object{"message": "Overloaded."}})
	g := newRig(t, inTurn(responseOf(true, functionCall("a", "send_email", bad)), strings.ReplaceAll(second, "resp_1", "resp_2")))
	a := g.respond(responsesRequest(true))
	equal(t, "id", a.id, "resp_1")
	holds(t, a.raw, "Overloaded.", true)
}
