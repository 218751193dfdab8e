package proxy_test

import (
	"bufio"
	"compress/gzip"
	"io"
	"net/http"
	"testing"
)

func TestCompressedTextPassesAtOnce(t *testing.T) {
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = io.WriteString(packer, delta(says("assistant", "Working. ")))
		packer.Flush()
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	resp := g.open(http.MethodPost, route, request(true))
	defer resp.Body.Close()
	first, _ := bufio.NewReader(resp.Body).ReadString('\n')
	holds(t, first, "Working.", true)
}

func TestEmptyRejectionThatClaimsCompression(t *testing.T) {
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	resp := g.open(http.MethodPost, route, request(false))
	defer resp.Body.Close()
	equal(t, "status", resp.StatusCode, http.StatusTooManyRequests)
}
