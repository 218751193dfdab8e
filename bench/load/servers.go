package main

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// bareCommand serves the baseline: Go's reverse proxy, which reads nothing.
func bareCommand() *cobra.Command {
	return &cobra.Command{Use: "bare ADDRESS UPSTREAM", Hidden: true, Args: cobra.ExactArgs(2), RunE: func(_ *cobra.Command, args []string) error {
		upstream, err := url.Parse(args[1])
		if err != nil {
			return err
		}
		relay := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }}
		return http.ListenAndServe(args[0], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex() // or a fast answer can cut its request off
			relay.ServeHTTP(w, r)
		}))
	}}
}

// modelCommand serves the model, over TLS if it is given a file for its certificate.
func modelCommand() *cobra.Command {
	return &cobra.Command{Use: "model ADDRESS [CERTIFICATE]", Hidden: true, Args: cobra.RangeArgs(1, 2), RunE: func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			return http.ListenAndServe(args[0], new(model))
		}
		sample := httptest.NewTLSServer(nil)
		sample.Close()
		if err := os.WriteFile(args[1], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sample.Certificate().Raw}), 0o600); err != nil {
			return err
		}
		server := http.Server{Addr: args[0], Handler: new(model), TLSConfig: &tls.Config{Certificates: sample.TLS.Certificates}}
		return server.ListenAndServeTLS("", "")
	}}
}

// A model replays the reply that a request's API key names. The key carries the choice because every
// gateway forwards it.
type model struct{ replies sync.Map }

// tokenPause is how long a slow stream waits before each event.
const tokenPause = 200 * time.Millisecond

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var s shape
	key := r.Header.Get("Authorization")
	if _, err := fmt.Sscanf(key, keyFormat, &s.api, &s.stream, &s.text, &s.reply); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	recorded, ok := m.replies.Load(key)
	if !ok {
		recorded = s.answer()
		m.replies.Store(key, recorded)
	}
	body := readers.Get().(*bytes.Buffer)
	defer readers.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	reply := strings.ReplaceAll(recorded.(string), blank, newWord())
	w.Header().Set("Content-Type", "application/json")
	if !s.stream {
		_, _ = io.WriteString(w, reply)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for event := range strings.SplitAfterSeq(reply, "\n\n") {
		if _, err := io.WriteString(w, event); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		if s.reply == slow {
			time.Sleep(tokenPause)
		}
	}
}

var readers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
