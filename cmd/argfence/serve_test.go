package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

// startServe runs the command until the test ends, and returns its base URL.
func startServe(t *testing.T, flags ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	log, stderr := io.Pipe()
	cmd, ended := serveCommand(), make(chan struct{})
	cmd.SetArgs(append(flags, "--listen=127.0.0.1:0", "--log-format=json", "--store", filepath.Join(t.TempDir(), "store.db")))
	cmd.SetErr(stderr)
	go func() {
		defer close(ended)
		stderr.CloseWithError(cmd.ExecuteContext(ctx))
	}()
	t.Cleanup(func() { stop(); <-ended })
	defer log.Close()
	var line struct {
		BaseURL string `json:"base_url"`
	}
	for lines := json.NewDecoder(log); line.BaseURL == ""; {
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
	}
	return line.BaseURL
}

func TestServeTwoProviders(t *testing.T) {
	provider := func(name string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, name) }))
		t.Cleanup(server.Close)
		return server.URL
	}
	base := startServe(t, "--upstream", provider("openai"), "--anthropic-upstream", provider("anthropic"))
	for route, want := range map[string]string{"/responses/input_tokens": "openai", "/messages/count_tokens": "anthropic"} {
		resp, err := http.Post(base+route, "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
}

func TestServeNamesTheBadURLFlag(t *testing.T) {
	cmd := serveCommand()
	cmd.SetArgs([]string{"--upstream=http://127.0.0.1:1", "--anthropic-upstream=llm.test"})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	if err := cmd.Execute(); err == nil || !strings.HasPrefix(err.Error(), "--anthropic-upstream must") {
		t.Errorf("got %v", err)
	}
}
