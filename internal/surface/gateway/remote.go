package gateway

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

var errFlood = errors.New("it flooded its event streams")

// A remoteServer carries the requests to a server over HTTP. It adds the entry's
// headers, lets no redirect take a request elsewhere, and bounds what comes back.
type remoteServer struct {
	origin  *url.URL
	headers map[string]string
	end     context.CancelCauseFunc

	mu      sync.Mutex
	unasked meter // counts events, minus one for each request, to detect a flood
}

func dialRemote(entry mcpconfig.Server, end context.CancelCauseFunc) (mcp.Transport, error) {
	address, err := url.Parse(entry.URL)
	if err != nil {
		return nil, errors.New("its url cannot be read")
	}
	client := &http.Client{Transport: &remoteServer{origin: address, headers: entry.Headers, end: end}}
	if entry.SSE {
		return &mcp.SSEClientTransport{Endpoint: entry.URL, HTTPClient: client}, nil
	}
	return &mcp.StreamableClientTransport{Endpoint: entry.URL, HTTPClient: client}, nil
}

func (s *remoteServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != s.origin.Scheme || r.URL.Host != s.origin.Host {
		return nil, errors.New("the server pointed to another origin")
	}
	r = r.Clone(r.Context())
	for name, value := range s.headers {
		r.Header.Set(name, value)
	}
	s.floods(-1)
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind == "text/event-stream" && response.StatusCode == http.StatusOK {
		response.Body = &eventStream{ReadCloser: response.Body, from: s} // the SDK bounds each event
	} else {
		response.Body = http.MaxBytesReader(nil, response.Body, mcp.DefaultMaxEventSize)
	}
	return response, nil
}

// floods counts events, and reports whether there are too many.
func (s *remoteServer) floods(events int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unasked.add(events, 0)
	return s.unasked.lines > maxUnasked
}

// An eventStream counts the blank lines that end its events.
type eventStream struct {
	io.ReadCloser
	from *remoteServer
	last byte // the last byte that was not a carriage return
}

func (e *eventStream) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	events := 0
	for _, b := range p[:n] {
		if b == '\n' && e.last == '\n' {
			events++
		}
		if b != '\r' {
			e.last = b
		}
	}
	if e.from.floods(events) {
		e.from.end(errFlood)
		return 0, errFlood
	}
	return n, err
}
