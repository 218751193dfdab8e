package launch

import (
	"cmp"
	"net"
	"os"
	"strings"

	"github.com/argfence/argfence/internal/surface/proxy"
)

// A BaseVariable is one from which a provider's SDKs take their base URL.
type BaseVariable struct {
	Name     string
	Provider proxy.Provider
	path     string // This follows the proxy's address in the variable's new value.
}

// BaseVariables lists the variables that point SDKs at the proxy. Of two for one provider, the first wins.
var BaseVariables = []BaseVariable{
	{"OPENAI_BASE_URL", proxy.OpenAI, "/v1"},
	{"OPENAI_API_BASE", proxy.OpenAI, "/v1"},
	// Anthropic's own SDKs add /v1 and @ai-sdk/anthropic does not; the proxy takes a route either way.
	{"ANTHROPIC_BASE_URL", proxy.Anthropic, ""},
	{"AZURE_OPENAI_ENDPOINT", proxy.Azure, proxy.Azure.Path()},
	{"GROQ_BASE_URL", proxy.Groq, proxy.Groq.Path()},
	{"GROQ_API_BASE", proxy.Groq, proxy.Groq.Path()},
	{"GOOGLE_GEMINI_BASE_URL", proxy.Gemini, proxy.Gemini.Path()},
	{"GOOGLE_VERTEX_BASE_URL", proxy.Vertex, proxy.Vertex.Path()},
	{"OLLAMA_HOST", proxy.Ollama, proxy.Ollama.Path()},
	{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", proxy.Bedrock, proxy.Bedrock.Path()},
}

// Earlier returns the base URL that the variable gives an SDK without argfence, or "" for its default.
func (v BaseVariable) Earlier() string {
	value := strings.TrimSpace(os.Getenv(v.Name))
	switch {
	case v.Provider == proxy.Bedrock:
		return cmp.Or(value, os.Getenv("AWS_ENDPOINT_URL"))
	case v.Provider == proxy.Ollama && value != "" && !strings.Contains(value, "://"):
		return ollamaURL(value)
	}
	return value
}

// ollamaURL completes a value of $OLLAMA_HOST, which may lack its scheme, host or port.
func ollamaURL(value string) string {
	address, path, _ := strings.Cut(value, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return "http://" + net.JoinHostPort(cmp.Or(host, Host), cmp.Or(port, "11434")) + "/" + path
}

// pointedAt returns the variables as entries of an environment, for a proxy at base.
func pointedAt(base, pass string) (entries []string) {
	for _, v := range BaseVariables {
		// Frameworks choose Azure when they see its variable, so it is only ever replaced.
		if v.Provider == proxy.Azure && v.Earlier() == "" {
			continue
		}
		entry := v.Name + "=" + base + v.path
		if v.Provider == proxy.Bedrock {
			entry += "/" + pass
		}
		entries = append(entries, entry)
	}
	// Gemini CLI ignores its base URL if the user signed in with Google. This makes the proxy refuse those requests, which would go around it.
	return append(entries, "CODE_ASSIST_ENDPOINT="+base+proxy.Gemini.Path())
}
