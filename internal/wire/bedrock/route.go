package bedrock

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

var (
	ownPath       = lazy.Regexp(`^/(model/|guardrail/|guardrail-checks/|async-invoke)`)
	modelPath     = lazy.Regexp(`^/model/((?:[\w.:-]|%3[Aa]|%2[Ff])+)/([a-z-]+)$`)
	guardrailPath = lazy.Regexp(`^/guardrail/(?:[\w.:-]|%3[Aa]|%2[Ff])+/version/\w+/apply$`)
	// mute matches the models that return only numbers. Customers cannot choose these names, unlike those in other ARNs.
	mute = lazy.Regexp(`^(arn:aws[a-z-]*:bedrock:[a-z0-9-]*::foundation-model/)?([a-z-]+\.)?` +
		`(amazon\.(titan-embed|rerank|nova-2-multimodal-embeddings)|cohere\.(embed|rerank)|twelvelabs\.marengo-embed)-[\w.:-]+$`)
)

// Route returns what becomes of a request, and reports whether its path belongs to this API.
func Route(method string, u *url.URL) (wire.Route, bool) {
	if !ownPath().MatchString(u.Path) {
		return wire.Route{}, false
	}
	route := wire.Route{API: API{}, Advice: "Use Bedrock's Converse or ConverseStream."}
	if method != http.MethodPost || strings.Contains(u.Path, "/.") { // The upstream might resolve dots to another route.
		return route, true
	}
	var model, operation string
	if match := modelPath().FindStringSubmatch(u.EscapedPath()); match != nil {
		model, _ = url.PathUnescape(match[1]) // The pattern admits only valid escapes.
		operation = match[2]
	}
	switch {
	case operation == "converse", operation == "converse-stream":
		route.API = API{Stream: operation == "converse-stream", Stored: isPrompt(model)}
		route.Handling = wire.Judge
	case operation == "count-tokens", operation == "invoke" && mute().MatchString(model), guardrailPath().MatchString(u.EscapedPath()):
		route.Handling = wire.Relay
	}
	return route, true
}

// isPrompt reports whether a model's id names a prompt that Bedrock stores.
func isPrompt(model string) bool { return strings.Contains(model, ":prompt/") }

// Recognises reports whether a request's body is this API's, where there is no route to go by.
// It stops at the first sign of another API, so a stray key cannot make this codec overlook that API's calls.
func Recognises(body string) (wire.API, bool) {
	r, own := rawjson.NewReader(body), false
	for key := range r.Object() {
		switch key.Text() {
		case "model", "tools", "functions", "input", "contents":
			return nil, false
		case "modelId", "toolConfig", "inferenceConfig", "promptVariables", "additionalModelRequestFields":
			own = true
			r.Value()
		case "messages":
			for range r.Array() {
				fits, usesTools := sniff(r)
				if !fits {
					return nil, false
				}
				own = own || usesTools
			}
		default:
			r.Value()
		}
	}
	return API{}, own
}

// sniff reads a message as far as it fits Converse, whose content is always a list of blocks with no "type".
func sniff(r *rawjson.Reader) (fits, usesTools bool) {
	for key := range r.Object() {
		if key == `"role"` {
			r.Value()
			continue
		}
		if key != `"content"` || r.Peek() != '[' {
			return false, false
		}
		for range r.Array() {
			for kind := range r.Object() {
				if kind.Text() == "type" {
					return false, false
				}
				usesTools = usesTools || kind == `"toolUse"` || kind == `"toolResult"`
				r.Value()
			}
		}
	}
	return true, usesTools
}
