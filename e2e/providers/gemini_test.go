package providers_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// geminiAt plays the demo for one model's path, and for one key.
func geminiAt(model string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, model+":") || r.Header.Get("X-Goog-Api-Key") != "test" {
			http.Error(w, "nothing at "+r.URL.RequestURI(), http.StatusNotFound)
			return
		}
		mock.Model(demo.Model).ServeHTTP(w, r)
	}
}

func TestGemini(t *testing.T) {
	sdk{
		module: "google.genai", script: []string{"gemini_agent.py"}, upstream: geminiAt("/v1/models/m"),
		env: func(upstream string) []string {
			return []string{"GOOGLE_GEMINI_BASE_URL=" + upstream, "GEMINI_API_KEY=test"}
		},
	}.passes(t)
}

func TestGeminiOnVertex(t *testing.T) {
	sdk{
		module: "google.genai", script: []string{"gemini_agent.py", "vertex"}, upstream: geminiAt("/v1beta1/publishers/google/models/m"),
		env: func(upstream string) []string {
			return []string{"GOOGLE_VERTEX_BASE_URL=" + upstream, "GOOGLE_API_KEY=test"}
		},
	}.passes(t)
}
