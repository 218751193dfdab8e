package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/wire"
)

func TestRecalledUploadIsNeverWholeOverHTTP2(t *testing.T) {
	text := strings.Repeat("x", 2*minOverlapped)
	for _, verdict := range []error{nil, errRecalled} {
		arrived, whole := make(chan struct{}), make(chan bool, 1)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor != 2 {
				t.Errorf("the protocol is %s", r.Proto)
			}
			close(arrived)
			body, _ := io.ReadAll(r.Body)
			whole <- string(body) == text
		}))
		server.EnableHTTP2 = true
		server.StartTLS()
		t.Cleanup(server.Close)
		transport := newTransport(time.Minute)
		transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
		t.Cleanup(transport.CloseIdleConnections)
		body := upload(wire.Whole(text), func() error {
			<-arrived
			return verdict
		})
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, body)
		r.ContentLength = int64(len(text))
		resp, err := transport.RoundTrip(r)
		if err == nil {
			resp.Body.Close()
		}
		if got := <-whole; got != (verdict == nil) {
			t.Errorf("with the verdict %v, the upstream got the whole request: %v (%v)", verdict, got, err)
		}
	}
}
