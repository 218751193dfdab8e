package providers_test

import (
	"net/http"
	"testing"

	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// only plays the demo at one address, and for one key.
func only(address, header, key string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() != address || r.Header.Get(header) != key {
			http.Error(w, "nothing at "+r.URL.RequestURI(), http.StatusNotFound)
			return
		}
		mock.Model(demo.Model).ServeHTTP(w, r)
	}
}

func TestAzure(t *testing.T) {
	sdk{
		module: "openai", script: []string{"chat_agent.py", "azure"},
		upstream: only("/openai/deployments/m/chat/completions?api-version=2024-10-21", "Api-Key", "test"),
		env: func(upstream string) []string {
			return []string{"AZURE_OPENAI_ENDPOINT=" + upstream, "AZURE_OPENAI_API_KEY=test", "OPENAI_API_VERSION=2024-10-21"}
		},
	}.passes(t)
}

func TestGroq(t *testing.T) {
	sdk{
		module: "groq", script: []string{"chat_agent.py", "groq"},
		upstream: only("/openai/v1/chat/completions", "Authorization", "Bearer test"),
		env:      func(upstream string) []string { return []string{"GROQ_BASE_URL=" + upstream, "GROQ_API_KEY=test"} },
	}.passes(t)
}
