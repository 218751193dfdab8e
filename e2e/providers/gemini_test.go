package providers_test

import (
	"io"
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

func TestGeminiRaisesAnErrorInMidStream(t *testing.T) {
	cut := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, `data: {"candidates":[{"content":{"role":"model","parts":[{"text":"One moment. "}]}}]}`+"\n\n")
		http.NewResponseController(w).Flush()
	})
	a := sdk{
		module: "google.genai", script: []string{"gemini_agent.py"}, upstream: cut,
		env: func(upstream string) []string {
			return []string{"GOOGLE_GEMINI_BASE_URL=" + upstream, "GEMINI_API_KEY=test"}
		},
	}.start(t, true)
	if answer := a.say("Hello."); !strings.HasPrefix(answer, "raised: argfence cannot read the model's reply") {
		t.Errorf("the SDK said %q", answer)
	}
}
