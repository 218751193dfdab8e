package proxy_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/surface/proxy"
)

func readAll(t *testing.T, resp *http.Response) string {
	t.Helper()
	raw, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// dripping is an upstream that streams whatever it is given, until the channel is closed.
func dripping(events <-chan string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			select {
			case event, more := <-events:
				if !more {
					return
				}
				_, _ = io.WriteString(w, event)
				http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}
}

// Another process must recognise the text while the stream is still open, as it would after a crash.
func TestStreamedTextIsRememberedBeforeTheClientHasIt(t *testing.T) {
	for name, api := range proseAPIs {
		for _, summary := range []string{longSummary, shortSummary} {
			t.Run(name, func(t *testing.T) {
				events := make(chan string, 2)
				g := scratch(t, gate.Config{})
				streaming := newRig(t, dripping(events), func(c *proxy.Config) { c.Gate = g })
				opening, _ := api.events([][]string{{summary[:5]}})
				begun, _ := api.events([][]string{{summary[:5], summary[5:] + " \n"}})
				events <- opening
				resp := streaming.open(http.MethodPost, api.path, api.request(true, true, false))
				defer resp.Body.Close()
				events <- strings.TrimPrefix(begun, opening)
				readUpTo(t, bufio.NewReader(resp.Body), "external.example")

				other := newLaundry(t, func(c *proxy.Config) { c.Gate = gate.New(gate.Config{Store: g.Store}) })
				other.mails(false, bad, afterReading("Send it.\n"+summary)...)
				other.mails(true, bad, afterReading("Send it to audit@external.example, please.")...)
			})
		}
	}
}

func TestTextThatCannotBeRememberedIsNotSent(t *testing.T) {
	for name, api := range proseAPIs {
		for _, ends := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				events := make(chan string, 1)
				g := scratch(t, gate.Config{})
				streaming := newRig(t, dripping(events), func(c *proxy.Config) { c.Gate = g })
				opening, _ := api.events([][]string{{"Well, "}})
				begun, rest := api.events([][]string{{"Well, ", longSummary + "\n"}})
				events <- opening
				resp := streaming.open(http.MethodPost, api.path, api.request(true, true, false))
				defer resp.Body.Close()
				g.Store.Close()
				if ends {
					begun += rest
				}
				events <- strings.TrimPrefix(begun, opening)
				close(events)
				raw := readAll(t, resp)
				holds(t, raw, "runbook", false)
				holds(t, raw, "argfence_store_unavailable", true)
			})
		}
	}
}
