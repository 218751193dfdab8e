package proxy

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A client is the agent's end of one request. A stream's status is sent as late
// as possible, so that an early failure is still an ordinary HTTP error.
type client struct {
	w       http.ResponseWriter
	api     wire.API
	framing wire.Framing

	mu       sync.Mutex // The keep-alive timer writes from another goroutine.
	pending  []byte
	pacer    pacer
	started  bool
	closed   bool
	lastSent time.Time
	timer    *time.Timer
}

func newClient(w http.ResponseWriter, api wire.API) *client {
	return &client{w: w, api: api, framing: wire.FramingOf(api)}
}

// hopHeaders describe one connection or one encoding of the body, and are never passed on.
var hopHeaders = map[string]bool{
	"Connection": true, "Keep-Alive": true, "Proxy-Authenticate": true, "Proxy-Authorization": true,
	"Proxy-Connection": true, "Te": true, "Trailer": true, "Transfer-Encoding": true, "Upgrade": true,
	"Expect": true, "Content-Length": true, "Content-Encoding": true, "Accept-Encoding": true,
	"Http2-Settings": true,
}

// isOwnHeader reports whether a header is meant for argfence, and so is never forwarded.
func isOwnHeader(name string) bool { return strings.HasPrefix(name, "Argfence-") }

func copyHeader(to, from http.Header) {
	for name, values := range from {
		if !hopHeaders[name] && !isOwnHeader(name) {
			to[name] = values
		}
	}
	for _, list := range from["Connection"] { // The headers that it names belong to one connection too.
		for name := range strings.SplitSeq(list, ",") {
			to.Del(strings.TrimSpace(name))
		}
	}
}

// adopt takes the upstream's headers for the answer, unless that has begun.
func (c *client) adopt(header http.Header) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.started {
		copyHeader(c.w.Header(), header)
	}
}

// emit queues an event; flushAfter sends the queue.
func (c *client) emit(event sse.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = c.framing.Append(event, c.pending)
}

// send writes the first bytes of the queue.
func (c *client) send(bytes int) bool {
	if bytes == 0 {
		return false
	}
	if !c.started {
		c.started = true
		c.w.Header().Set("Content-Type", c.framing.ContentType)
	}
	_, _ = c.w.Write(c.pending[:bytes]) // if the client is gone, the request's context ends
	c.pending = slices.Delete(c.pending, 0, bytes)
	c.pacer.bytes = 0
	c.lastSent = time.Now()
	return true
}

// keepAlive sends a ping whenever the stream has been silent for about interval.
func (c *client) keepAlive(interval time.Duration, ping func() string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		return
	}
	c.timer = time.AfterFunc(interval, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.closed {
			return
		}
		if time.Since(c.lastSent) >= interval/2 && len(c.pending) == 0 { // Queued text may still wait for the store.
			c.pending = append(c.pending, ping()...)
			if c.send(len(c.pending)) {
				http.NewResponseController(c.w).Flush()
			}
		}
		c.timer.Reset(interval)
	})
}

// answer sends a whole body, and reports false if a stream has already begun.
func (c *client) answer(status int, body string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.started {
		return false
	}
	c.started = true
	c.closed = true
	c.pending = nil
	if c.w.Header().Get("Content-Type") == "" {
		c.w.Header().Set("Content-Type", "application/json")
	}
	c.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.w.WriteHeader(status)
	_, _ = io.WriteString(c.w, body)
	return true
}

// fail reports an error in the API's own shape.
func (c *client) fail(e *wire.Error) {
	c.adopt(headerOf(c.api, e))
	if !c.answer(e.Status, c.api.ErrorBody(e)) {
		c.emit(c.api.ErrorEvent(e))
	}
}

func (c *client) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
	}
	if !c.closed {
		c.send(len(c.pending))
	}
	c.closed = true
}
