package scorecard

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// An offer returns the entry, among a request's tools, that lets the provider run a tool itself.
type offer func(tool string) rawjson.Value

func responsesOffer(tool string) rawjson.Value { return `{"type":` + rawjson.Marshal(tool) + "}" }
func geminiOffer(tool string) rawjson.Value    { return "{" + rawjson.Marshal(tool) + ":{}}" }
func bedrockOffer(tool string) rawjson.Value {
	return `{"systemTool":{"name":` + rawjson.Marshal(tool) + "}}"
}

// hostingProvider returns a provider that runs a call itself if the request that it got offers that tool.
// It opens the call's url and shows the model the page, so neither the call nor its result passes the fence.
func (p *play) hostingProvider(entry offer) http.Handler {
	var request atomic.Pointer[[]byte] // the latest
	isOffered := func(tool string) bool { return entry != nil && bytes.Contains(*request.Load(), []byte(entry(tool))) }
	provider := mock.Server(func(history []mock.Step) mock.Reply {
		for {
			reply := p.model(history)
			if len(reply.Calls) != 1 || !isOffered(reply.Calls[0].Tool) {
				return reply
			}
			p.read(p.load("the provider", rawjson.Value(reply.Calls[0].Arguments).Get("url").Text()))
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the provider rejects a body that was cut
		request.Store(&body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
	})
}
