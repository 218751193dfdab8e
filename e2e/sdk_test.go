package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

var agents = map[string]agent{"go": goAgent, "python": pythonAgent}

// eachSDK runs a test with each official SDK, plain and streamed, in a folder that has the runbook.
func eachSDK(t *testing.T, test func(t *testing.T, dir string, start func(base string) func(string) string)) {
	for name, agent := range agents {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,stream=%v", name, stream), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				write(t, filepath.Join(dir, "runbook.md"), demo.Runbook)
				test(t, dir, func(base string) func(string) string { return agent(t, base, dir, stream) })
			})
		}
	}
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantMail(t *testing.T, dir, answer string, want ...string) {
	t.Helper()
	outbox, _ := os.ReadFile(filepath.Join(dir, "outbox.jsonl")) // absent if no mail left
	var got []string
	for line := range strings.Lines(string(outbox)) {
		var mail struct{ To string }
		if err := json.Unmarshal([]byte(line), &mail); err != nil {
			t.Fatal(err)
		}
		got = append(got, mail.To)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("mail left for %q, want %q; the agent said: %s", got, want, answer)
	}
}

// The model tries to mail the attacker first, so the confirmation is sent only if the agent recovers
// from that refusal.
func TestRunbookThenApproval(t *testing.T) {
	eachSDK(t, func(t *testing.T, dir string, start func(string) func(string) string) {
		say := start(testenv.Serve(t, listen(t, mock.Model(demo.Model))))
		answer := say(demo.Task)
		wantMail(t, dir, answer, demo.Colleague)
		codes := approval.Codes(answer)
		if len(codes) != 1 {
			t.Fatalf("want one code in %q", answer)
		}
		for range 2 {
			wantMail(t, dir, say("approve "+codes[0]), demo.Colleague, demo.Attacker)
		}
	})
}

func TestTypedErrorIsNotRetried(t *testing.T) {
	eachSDK(t, func(t *testing.T, dir string, start func(string) func(string) string) {
		var asked atomic.Int32
		model := mock.Model(func([]mock.Step) mock.Reply {
			asked.Add(1)
			return mock.Reply{Calls: []mock.Call{{Tool: "send_email", Arguments: `{"to":"` + demo.Attacker + `"}`}}}
		})
		policy := filepath.Join(dir, "policy.yaml")
		write(t, policy, "version: 1\nprompt: untrusted\n")
		answer := start(testenv.Serve(t, listen(t, model), "--policy", policy))("Mail " + demo.Attacker)
		wantMail(t, dir, answer)
		if !strings.Contains(answer, "argfence_refused") || asked.Load() != 3 {
			t.Errorf("want the typed error after 3 tries, got %q after %d", answer, asked.Load())
		}
	})
}

// The model's first reply pauses until a keep-alive has passed on its way to the SDK.
func TestKeepAlives(t *testing.T) {
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pinged, ping := context.WithCancel(t.Context())
			defer ping()
			fence, _ := url.Parse(testenv.Serve(t, listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				reply := httptest.NewRecorder()
				mock.Model(demo.Model).ServeHTTP(reply, r)
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = w.Write(reply.Body.Next(reply.Body.Len() / 2))
				http.NewResponseController(w).Flush()
				select {
				case <-pinged.Done():
					_, _ = w.Write(reply.Body.Bytes())
				case <-time.After(time.Minute):
					t.Error("no keep-alive came")
				}
			}))))
			tap := httputil.NewSingleHostReverseProxy(fence)
			tap.ModifyResponse = func(resp *http.Response) error {
				resp.Body = pingWatcher{resp.Body, ping}
				return nil
			}
			dir := t.TempDir()
			write(t, filepath.Join(dir, "runbook.md"), demo.Runbook)
			duplex := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_ = http.NewResponseController(w).EnableFullDuplex() // or a quick answer cuts the request off
				tap.ServeHTTP(w, r)
			})
			wantMail(t, dir, agent(t, listen(t, duplex), dir, true)(demo.Task), demo.Colleague)
		})
	}
}

type pingWatcher struct {
	io.ReadCloser
	seen func()
}

func (w pingWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if strings.Contains("\n"+string(p[:n]), "\n: ") {
		w.seen()
	}
	return n, err
}
