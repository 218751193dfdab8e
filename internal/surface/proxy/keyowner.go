package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/wire"
)

// This file keeps a credential that says whose it is from another provider's public host.

// keyKinds has how each owner's credentials begin. The last few owners are not among the [Providers].
var keyKinds = []struct {
	prefix string
	owner  Provider
}{
	{"sk-proj-", OpenAI}, {"sk-svcacct-", OpenAI}, {"sk-admin-", OpenAI},
	{"sk-ant-", Anthropic},
	{"gsk_", Groq},
	{"AIza", Gemini}, {"AQ.", Gemini}, {"ya29.", Gemini}, {"auth_tokens/", Gemini},
	{"ABSK", Bedrock}, {"bedrock-api-key-", Bedrock}, {"AWS4-", Bedrock},
	{"sk-or-", "openrouter"}, {"xai-", "xai"}, {"pplx-", "perplexity"}, {"hf_", "huggingface"}, {"r8_", "replicate"},
}

// anybody owns a key that stands where most SDKs put theirs, and does not say whose it is.
// It goes where its path leads, so no other credential beside it may choose another provider.
const anybody Provider = "anybody"

// ownersOfKeys returns the owners of the credentials that a request would pass on, in order of name.
func ownersOfKeys(r *http.Request) (owners []Provider) {
	forAzure := hasParameter(r, "api-version")
	collect := func(places map[string][]string) {
		for name, values := range places {
			if !holdsKey(name) || isOwnHeader(name) || hopHeaders[name] {
				continue
			}
			for _, value := range values {
				owners = appendOwners(owners, name, value, forAzure)
			}
		}
	}
	collect(r.Header)
	if r.URL.RawQuery != "" {
		collect(r.URL.Query())
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

// holdsKey reports whether a header or a parameter is named as a credential is. SDKs differ in how such names begin.
func holdsKey(name string) bool {
	for _, end := range [...]string{"key", "token", "authorization", "credential"} {
		if len(name) >= len(end) && strings.EqualFold(name[len(name)-len(end):], end) {
			return true
		}
	}
	return false
}

// appendOwners appends the owners that a value names. If it names none, its place may be one that only one provider's SDKs use.
func appendOwners(owners []Provider, place, value string, forAzure bool) []Provider {
	before := len(owners)
	for word := range strings.FieldsSeq(value) { // A scheme such as "Bearer" may come first.
		for _, kind := range keyKinds {
			if strings.HasPrefix(word, kind.prefix) {
				owners = append(owners, kind.owner)
			}
		}
	}
	switch {
	case len(owners) > before, value == "":
		return owners
	case place == "X-Goog-Api-Key", place == "key":
		return append(owners, Gemini)
	case strings.HasPrefix(place, "X-Amz-"):
		return append(owners, Bedrock)
	case forAzure && (place == "Api-Key" || strings.HasPrefix(value, "Bearer eyJ")): // The latter is a JWT, from Microsoft Entra.
		return append(owners, Azure)
	case place == "Authorization", place == "X-Api-Key", place == "Api-Key":
		return append(owners, anybody)
	}
	return owners
}

// soleProvider returns the provider that owns every key, if there is one.
func soleProvider(owners []Provider) Provider {
	if len(owners) == 1 && slices.Contains(Providers, owners[0]) {
		return owners[0]
	}
	return ""
}

// strayOwner returns the owner of a key that must not go to a provider's default host, if there is one.
func strayOwner(owners []Provider, to Provider) Provider {
	if to == Ollama { // Its default host is this machine, and its clients send whatever key they have.
		return ""
	}
	for _, owner := range owners {
		if owner != anybody && !to.serves(owner) {
			return owner
		}
	}
	return ""
}

// withholding is the transport of a request that has a stray key. It sends nothing, on any route.
type withholding struct {
	api       wire.API
	owner, to Provider
}

func (w withholding) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		r.Body.Close()
	}
	return responseOf(w.api, &wire.Error{Status: http.StatusBadRequest, Code: "argfence_wrong_provider", Message: fmt.Sprintf(
		"This request has a key for %s, so argfence did not send it to the public host of %s. "+
			"Correct the client's key or base URL, or name the server that should get it with --upstream URL.", w.owner, w.to)}), nil
}
