package gemini

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/messages"
)

const (
	segment  = `[\w.@-]+`
	location = `(projects/[\w.:-]+/locations/[\w-]+/)?`
	version  = `/v1(alpha|beta|beta1)?/`
	model    = version + location + `(models|tunedModels|endpoints|publishers/` + segment + `/models)/` + segment
)

var (
	// Under /v1, OpenAI has models and files too. The proxy tells those apart by the key.
	ours = lazy.Regexp(`^/((upload/|download/)?v1(alpha|beta|beta1)/|upload/v1/|v1internal|ws/google\.|` +
		`(v1/)?(projects|publishers)/|v1/(models|files|tunedModels|cachedContents|interactions)\b)`)
	generates = lazy.Regexp(`^` + model + `$`)
	claude    = lazy.Regexp(`^(/v1(beta1)?)?/` + location + `publishers/anthropic/models/` + segment + `:(rawPredict|streamRawPredict)$`)
	asOpenAI  = lazy.Regexp(`^` + version + `(openai|` + location + `endpoints/` + segment + `)/chat/completions$`)
	toModel   = lazy.Regexp(`^(` + model + `:(countTokens|computeTokens)|` + version + location + `cachedContents)$`)
	// Vertex's predict serves any kind of model, so it is relayed only for those that return no text.
	harmless = lazy.Regexp(`^(POST ` + model + `:(embedContent|batchEmbedContents)|POST ` + version + `openai/embeddings|` +
		`POST ` + version + location + `(publishers/google/)?models/(imagen-|[\w-]*embedding)[\w.@-]*:predict|` +
		`GET ` + version + location + `(models|openai/models|tunedModels|publishers/` + segment + `/models)(/` + segment + `)?|` +
		`(GET|PATCH|DELETE) ` + version + location + `(files|cachedContents)(/[\w-]+)?|(POST|PUT) (/upload)?` + version + `files)$`)
)

const (
	usualAdvice = "Use generateContent or streamGenerateContent."
	loginAdvice = "This is Code Assist, which Gemini CLI uses when you sign in with Google. Set GEMINI_API_KEY, and choose the key or Vertex AI with /auth."
)

// Route returns what becomes of a request, and reports whether its path belongs to this API.
func Route(method string, u *url.URL) (wire.Route, bool) {
	post := method == http.MethodPost
	if delivery, ok := deliveryOf(u); ok && post {
		return wire.Route{API: API{Delivery: delivery}, Handling: wire.Judge}, true
	}
	if !ours().MatchString(u.Path) {
		return wire.Route{}, false
	}
	route := wire.Route{API: API{}, Advice: usualAdvice}
	path := u.EscapedPath() // Google may read an escaped slash or colon in another way, so a relayed path has none.
	switch {
	case post && claude().MatchString(path) && strings.HasSuffix(path, "/count-tokens:rawPredict"):
		route = wire.Route{API: messages.API{}, Handling: wire.RelayToModel}
	case post && claude().MatchString(u.Path):
		route = wire.Route{API: messages.API{}, Handling: wire.Judge}
	case post && asOpenAI().MatchString(path):
		route = wire.Route{API: chat.API{}, Handling: wire.Judge}
	case post && toModel().MatchString(path):
		route.Handling = wire.RelayToModel
	case harmless().MatchString(method + " " + path):
		route.Handling = wire.Relay
	case strings.HasPrefix(path, "/v1internal"):
		route.Advice = loginAdvice
	}
	return route, true
}

// deliveryOf reports whether a URL asks a model for a reply, and in which form.
func deliveryOf(u *url.URL) (Delivery, bool) {
	if name, ok := strings.CutSuffix(u.Path, ":generateContent"); ok {
		return Whole, generates().MatchString(name)
	}
	name, ok := strings.CutSuffix(u.Path, ":streamGenerateContent")
	if !ok || !generates().MatchString(name) {
		return Whole, false
	}
	if query := u.Query(); query.Get("alt") == "sse" || query.Get("$alt") == "sse" {
		return Events, true
	}
	return List, true
}

// Recognises reports whether a request's body is this API's, where there is no route to go by.
func Recognises(body string) (wire.API, bool) {
	if !strings.Contains(body, `"contents"`) {
		return nil, false
	}
	found := false
	r := rawjson.NewReader(body)
	for key := range r.Object() {
		if name := key.Text(); name == "messages" || name == "input" {
			return nil, false
		}
		found = found || key == `"contents"`
		r.Value()
	}
	return API{}, found
}
