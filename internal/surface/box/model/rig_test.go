package model_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/surface/box/clients"
	"github.com/argfence/argfence/internal/surface/box/model"
)

const (
	openAIKey    = "real-openai-key-0123"
	anthropicKey = "real-anthropic-key-0123"
	typedLink    = "https://typed.example/a.png"

	chatURL      = "https://api.openai.com/v1/chat/completions"
	responsesURL = "https://api.openai.com/v1/responses"
	messagesURL  = "https://api.anthropic.com/v1/messages"
	hello        = `{"model":"m","messages":[{"role":"user","content":"Hi."}]}`
)

// A sent is a request that reached the outside.
type sent struct {
	url, body string
	header    http.Header
}

// A rig is a Model whose transport answers for every host, with no network.
type rig struct {
	*testing.T
	model    *model.Model
	config   model.Config
	upstream http.HandlerFunc
	words    []string

	mu       sync.Mutex
	sent     []sent
	asked    []string // what MayFetch was asked
	searched []string
	rulings  []gate.Ruling
}

func newRig(t *testing.T, command string, files map[string]string, environ ...string) *rig {
	g := &rig{T: t, upstream: replying(`{"id":"r","choices":[],"content":[],"output":[]}`)}
	host := clients.Host{Home: t.TempDir(), Workspace: t.TempDir(), Environ: environ}
	for name, text := range files {
		path := filepath.Join(host.Home, name)
		g.must(os.MkdirAll(filepath.Dir(path), 0o700))
		g.must(os.WriteFile(path, []byte(text), 0o600))
	}
	setup, err := clients.Prepare([]string{command}, host, t.TempDir(), "")
	g.must(err)
	fence, err := gate.Scratch(gate.Config{Judged: func(r gate.Ruling) { g.rulings = append(g.rulings, r) }})
	g.must(err)
	t.Cleanup(func() { fence.Store.Close() })
	g.config = model.Config{
		Gate: fence, Setup: setup, Host: host, Transport: g,
		Words:    func() []string { return g.words },
		Searched: func(addresses []string) { g.searched = append(g.searched, addresses...) },
		MayFetch: func(_ context.Context, url string) string {
			g.asked = append(g.asked, url)
			if url == typedLink {
				return ""
			}
			return "Nobody typed it."
		},
	}
	g.model = model.New(g.config)
	return g
}

func withKeys(t *testing.T, command string) *rig {
	return newRig(t, command, nil, "OPENAI_API_KEY="+openAIKey, "ANTHROPIC_API_KEY="+anthropicKey)
}

func replying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	}
}

func (g *rig) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *rig) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		var err error
		body, err = io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
	}
	g.mu.Lock()
	g.sent = append(g.sent, sent{r.URL.String(), string(body), r.Header})
	g.mu.Unlock()
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	w := httptest.NewRecorder()
	g.upstream(w, r)
	return w.Result(), nil
}

// do sends a request from the box. The answer is nil if the model left it to the exit.
func (g *rig) do(method, url, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(g.Context(), method, url, strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	if !g.model.Serve(w, r) {
		return nil
	}
	return w
}

func (g *rig) post(url, body string, header ...string) *httptest.ResponseRecorder {
	return g.do(http.MethodPost, url, body, header...)
}

// left returns everything that reached the outside as one text, and forgets it.
func (g *rig) left() string {
	var all strings.Builder
	for _, s := range g.sent {
		all.WriteString(s.url + "\n")
		_ = s.header.Write(&all)
		all.WriteString(s.body + "\n")
	}
	g.sent = nil
	return all.String()
}

func (g *rig) wantIn(text string, want bool, parts ...string) {
	g.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			g.Errorf("holds %q: want %v, in %.1500s", part, want, text)
		}
	}
}
