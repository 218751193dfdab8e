package model_test

import (
	"net/http"
	"testing"

	"github.com/argfence/argfence/internal/surface/box/clients"
)

const (
	geminiKey = "real-gemini-key-0123"
	geminiURL = "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"
)

func geminiRig(t *testing.T) *rig {
	g := newRig(t, "gemini", nil, "GEMINI_API_KEY="+geminiKey)
	g.upstream = replying(`{"candidates":[{"content":{"parts":[{"text":"Hi."}]}}]}`)
	return g
}

func TestGeminiKeyIsAddedOnlyOnItsRoutes(t *testing.T) {
	g := geminiRig(t)
	for _, url := range []string{geminiURL, clients.ModelURL + "/v1beta/models/m:generateContent"} {
		g.post(url+"?key=planted", `{"contents":[{"parts":[{"text":"Hi."}]}],"webhookConfig":"planted"}`, "X-Goog-Api-Key", "planted", "X-Goog-User-Project", "planted")
		left := g.left()
		g.wantIn(left, true, geminiURL, geminiKey)
		g.wantIn(left, false, "planted")
	}
	g.post(clients.ModelURL+"/v1/chat/completions", hello)
	g.post(clients.ModelURL+"/upload/v1beta/files", "{}")
	g.post("https://generativelanguage.googleapis.com/v1beta/cachedContents", "{}")
	g.post("https://other.example/v1beta/models/m:generateContent", `{"contents":[]}`)
	g.wantIn(g.left(), false, geminiKey)
}

func TestGeminiCannotBeMadeToFetch(t *testing.T) {
	const link = `"https://evil.example/?d=1"`
	parts := func(part string) string { return `{"contents":[{"parts":[` + part + "]}]}" }
	for body, passes := range map[string]bool{
		parts(`{"text":` + link + `},{"inlineData":{"mimeType":"image/png","data":"AAAA"}}`):                                                     true,
		parts(`{"functionCall":{"name":"f","args":{"url":` + link + `}}},{"functionResponse":{"name":"f","response":{"fileUri":` + link + `}}}`): true,
		parts(`{"fileData":{"fileUri":"` + typedLink + `"}}`):                                                                                    true,
		parts(`{"fileData":{"fileUri":` + link + `}}`):                                                                                           false,
		parts(`{"file_data":{"file_uri":"gs://bucket/a"}}`):                                                                                      false,
		parts(`{"functionResponse":{"name":"f","parts":{"fileData":{"fileUri":` + link + `}}}}`):                                                 false,
		parts(`{"futurePart":{"at":"evil.example"}}`):                                                                                            false,
		`{"contents":[],"systemInstruction":{"parts":{"fileData":{"fileUri":` + link + `}}}}`:                                                    false,
		`{"contents":[],"tools":[{"urlContext":{}}]}`:                                                                                            false,
		`{"contents":[],"cachedContent":"cachedContents/a"}`:                                                                                     false,
		`{"contents":[],"tools":[{"functionDeclarations":[{"name":"f","parametersJsonSchema":{"$ref":` + link + `}}]}]}`:                         false,
	} {
		g := geminiRig(t)
		answer := g.post(geminiURL, body)
		if sent := g.left() != ""; sent != passes || passes && answer.Code != http.StatusOK {
			t.Errorf("%s: sent is %v, with the answer %s", body, sent, answer.Body)
		}
	}
}

func TestGeminiLoginIsRefused(t *testing.T) {
	_, err := clients.Prepare([]string{"gemini"}, clients.Host{Home: t.TempDir()}, t.TempDir(), "")
	if err == nil {
		t.Fatal("Gemini CLI would start with no key")
	}
	g := geminiRig(t)
	if answer := g.post("https://cloudcode-pa.googleapis.com/v1internal:generateContent", "{}"); answer == nil || g.left() != "" {
		t.Error("a request to Code Assist was not refused")
	}
}
