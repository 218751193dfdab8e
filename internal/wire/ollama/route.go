package ollama

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// handlings has the server's routes, without their /api/. The server itself checks the method of a relayed one.
var handlings = map[string]wire.Handling{
	"chat":     wire.Judge,
	"generate": wire.Refuse,
	"create":   wire.RelayToModel, // The new model reads its system prompt and messages in every later request.

	"version": wire.Relay, "status": wire.Relay, "tags": wire.Relay, "show": wire.Relay, "ps": wire.Relay,
	"embed": wire.Relay, "embeddings": wire.Relay,
	"pull": wire.Relay, "push": wire.Relay, "copy": wire.Relay, "delete": wire.Relay, "blobs": wire.Relay,
	"me": wire.Relay, "signout": wire.Relay,
}

const advice = "Use POST /api/chat."

// Route returns what becomes of a request, and reports whether its path belongs to this API.
func Route(method string, u *url.URL) (wire.Route, bool) {
	rest, isAPI := strings.CutPrefix(u.Path, "/api/")
	name, _, goesOn := strings.Cut(rest, "/")
	if !isAPI {
		return wire.Route{}, false
	}
	handling := handlings[name] // An unknown route is refused. It is still Ollama's, so an observer sends its key nowhere else.
	if goesOn != (name == "blobs") || handling == wire.Judge && method != http.MethodPost {
		handling = wire.Refuse
	}
	return wire.Route{API: API{}, Handling: handling, Advice: advice}, true
}

// Root returns the route of the server's root, at which Ollama's command line checks that it is running.
func Root(method string) wire.Route {
	if method == http.MethodGet || method == http.MethodHead {
		return wire.Route{API: API{}, Handling: wire.Relay}
	}
	return wire.Route{API: API{}, Advice: advice}
}

// Recognises reports whether a request's body is this API's, where there is no route to go by. It must have
// something that is particular to Ollama, and nothing that only another API has. Otherwise it is read as that API's.
func Recognises(body string) (wire.API, bool) {
	var s signs
	r := rawjson.NewReader(body)
	for key := range r.Object() {
		switch key {
		case `"messages"`:
			if !s.fitMessages(r) {
				return nil, false
			}
		case `"tools"`:
			for tool := range r.Value().Elements() {
				if tool.Get("function") == "" {
					return nil, false
				}
			}
		case `"input"`: // A Responses request can be long, and has nothing more to show.
			return nil, false
		case `"options"`, `"format"`, `"think"`, `"keep_alive"`:
			r.Value()
			s.particular = true
		default:
			r.Value()
			s.foreign = s.foreign || !slices.Contains(neutralKeys, key.Text())
		}
	}
	return API{}, s.images || s.particular && !s.foreign
}

// neutralKeys are a request's other keys, and those that "check" and /v1/judge add.
var neutralKeys = []string{"model", "stream", "runner", "truncate", "shift", "logprobs", "top_logprobs", "id", "grant", "call"}

// signs is what a body has shown of its API so far.
type signs struct {
	particular bool // It has something that is particular to Ollama.
	foreign    bool // It has a key that Ollama ignores, and that another API may heed.
	images     bool // It has images. These outweigh a foreign key, since no other API's reading would let them taint.
}

// fitMessages reads messages until one cannot be Ollama's, and reports whether all can.
func (s *signs) fitMessages(r *rawjson.Reader) bool {
	for range r.Array() {
		for key := range r.Object() {
			if !s.fitMember(key, r.Value()) {
				return false
			}
		}
	}
	return true
}

func (s *signs) fitMember(key, member rawjson.Value) bool {
	switch key {
	case `"role"`:
		return member != `"developer"` && member != `"function"`
	case `"content"`, `"tool_call_id"`:
		return member.IsString() || member.IsNull()
	case `"function_call"`:
		return member.IsNull()
	case `"tool_name"`, `"thinking"`, `"images"`:
		s.particular = true
		s.images = s.images || key == `"images"` && !member.IsEmpty()
		return true
	case `"tool_calls"`:
		for call := range member.Elements() {
			function := call.Get("function")
			if function == "" || function.Get("arguments").IsString() {
				return false
			}
			s.particular = s.particular || call.Get("type") == ""
		}
		return true
	}
	s.foreign = true
	return true
}
