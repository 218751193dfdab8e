package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/surface/mcplogin"
)

// A remoteServer carries the requests to a server over HTTP. It adds the entry's
// headers and the user's login, lets no redirect take a request elsewhere, and bounds what comes back.
type remoteServer struct {
	origin *url.URL
	of     *upstream
	next   http.RoundTripper
	end    context.CancelCauseFunc

	turnedAway atomic.Bool // the last POST got a status with which a server of the SSE transport answers one

	mu      sync.Mutex
	unasked meter // counts events, minus one for each request, to detect a flood
}

func (u *upstream) dialRemote(end context.CancelCauseFunc) (mcp.Transport, error) {
	entry := u.entry
	address, err := url.Parse(entry.URL)
	if err != nil {
		return nil, errors.New("its url cannot be read")
	}
	client := &http.Client{Transport: &remoteServer{origin: address, of: u, next: mcplogin.Transport(entry, http.DefaultTransport), end: end}}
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
	for name, value := range s.of.entry.Headers {
		r.Header.Set(name, value)
	}
	s.floods(-1)
	response, err := s.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if err := s.refusal(r, response); err != nil {
		response.Body.Close()
		return nil, err
	}
	if t := tapOf(r.Context()); t != nil && response.StatusCode == http.StatusOK {
		response.Body = t.through(response.Body)
	}
	return s.bounded(r, response)
}

// bounded holds an answer to the limits. If the SDK cannot read an answer in a revision with a
// handshake, it gives up the whole session. So a flight's answer that is past a limit never reaches it.
func (s *remoteServer) bounded(r *http.Request, response *http.Response) (*http.Response, error) {
	fail := func(limit limitError) { s.fail(r, limit) }
	isOK, isFlight := response.StatusCode == http.StatusOK, r.Context().Value(flightKey{}) != nil
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if isOK && kind == "text/event-stream" {
		response.Body = &eventStream{ReadCloser: lightenBody(r, response.Body, true), from: s, fail: fail, isFlight: isFlight}
		return response, nil
	}
	response.Body = lightenBody(r, newBoundedBody(response.Body, fail), false)
	if !isOK || !isFlight {
		return response, nil
	}
	message, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	if isTooDeep(message) {
		fail(errTooDeep)
		return nil, errTooDeep
	}
	response.Body = io.NopCloser(bytes.NewReader(message))
	return response, nil
}

// refusal returns an error if an answer says that the login or the session is no good. The SDK
// would take either for the answer to that one request.
func (s *remoteServer) refusal(r *http.Request, response *http.Response) error {
	// A server may refuse the optional event stream alone, and the SDK can do without that.
	isOptional := r.Method != http.MethodPost && r.Header.Get("Mcp-Protocol-Version") != ""
	if !isOptional && mcplogin.IsRefusal(response) && mcplogin.Applies(s.of.entry) == nil {
		s.of.needsLogin.Store(true)
		return errLogin
	}
	if r.Method == http.MethodPost {
		s.turnedAway.Store(response.StatusCode/100 == 4)
	}
	f, _ := r.Context().Value(flightKey{}).(*flight)
	isFirst := f != nil && response.StatusCode/100 != 3 && !f.posted.Swap(true)
	if !isSessionLost(r, response) {
		return nil
	}
	if isFirst {
		f.unheard.Store(true)
	}
	s.end(errSessionLost)
	return errSessionLost
}

// fail tells the calls that will fail why, since the SDK does not pass the reason on. A message past
// a limit costs one call, unless it comes on a stream that all calls share.
func (s *remoteServer) fail(r *http.Request, limit limitError) {
	if f, ok := r.Context().Value(flightKey{}).(*flight); ok {
		f.cancel(limit)
	} else if r.Method == http.MethodGet {
		s.quit(limit)
	}
}

// quit fails the server's calls for passing a limit, and has it restarted.
func (s *remoteServer) quit(limit limitError) {
	s.of.abandonFlights(limit)
	s.end(limit)
}

// floods counts events, and reports whether there are too many.
func (s *remoteServer) floods(events int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unasked.add(events, 0)
	return s.unasked.lines > maxUnasked
}

// An eventStream counts and measures its events, which end in a blank line.
type eventStream struct {
	io.ReadCloser
	from     *remoteServer
	fail     func(limitError)
	isFlight bool    // the stream answers one flight
	nesting  nesting // of the event so far
	last     byte    // the last byte that was not a carriage return
	size     int     // of the event so far
	longest  int
}

func (e *eventStream) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	events := 0
	e.size += n
	for i, b := range p[:n] {
		if b == '\n' && e.last == '\n' {
			events++
			rest := n - 1 - i
			e.longest, e.size = max(e.longest, e.size-rest), rest
			e.nesting = nesting{}
		}
		e.nesting.step(b)
		if e.isFlight && e.nesting.depth > maxDepth {
			e.fail(errTooDeep)
			return 0, errTooDeep
		}
		if b != '\r' {
			e.last = b
		}
	}
	if max(e.longest, e.size) > maxMessage {
		e.fail(errTooLong)
		return 0, errTooLong
	}
	if e.from.floods(events) {
		e.from.quit(errFlood)
		return 0, errFlood
	}
	return n, err
}
