package direct

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"
)

// MaxHeader is the size limit of a response's headers.
const MaxHeader = 1 << 20

var errLongHeader = errors.New("the response's headers are over the size limit")

// A conn carries one exchange at a time.
type conn struct {
	home   *pool
	origin origin
	host   string
	socket net.Conn
	stream net.Conn // the socket, or TLS over it

	limited io.LimitedReader
	in      *bufio.Reader
	rested  time.Time
}

func newConn(home *pool, to origin, host string, socket, stream net.Conn) *conn {
	c := &conn{home: home, origin: to, host: host, socket: socket, stream: stream, limited: io.LimitedReader{R: stream}}
	c.in = bufio.NewReader(&c.limited)
	return c
}

// close never waits, as closing TLS can.
func (c *conn) close() { c.socket.Close() }

// longAgo is a deadline that has passed.
var longAgo = time.Unix(1, 0)

// isDrained reports whether nothing that was taken from the socket is still unread.
// TLS has buffers of its own, which only a read can look into.
func (c *conn) isDrained() bool {
	if c.stream == c.socket {
		return c.in.Buffered() == 0
	}
	if c.socket.SetReadDeadline(longAgo) != nil {
		return false
	}
	_, err := c.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && c.socket.SetReadDeadline(time.Time{}) == nil
}

// A writeError says that the connection failed before the request was whole.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.stream.Write(p)
	if err != nil {
		return n, writeError{err}
	}
	return n, nil
}

// exchange sends a request, and returns the response as soon as its headers are there.
func (c *conn) exchange(r *http.Request) (resp *http.Response, err error) {
	b := &body{conn: c, ctx: r.Context(), unwatch: context.AfterFunc(r.Context(), c.close)}
	receive := c.receiver(r)
	unsent := c.send(r)
	// A server that refuses a request may say why, and close, without reading it all.
	if _, cut := errors.AsType[writeError](unsent); unsent == nil || cut {
		resp, err = receive()
	}
	if resp == nil {
		b.Close()
		return nil, cmp.Or(context.Cause(b.ctx), unsent, err)
	}
	b.rest, b.reusable = resp.Body, unsent == nil && !resp.Close && resp.StatusCode != http.StatusSwitchingProtocols
	resp.Body = b
	return resp, nil
}

// A request of this size may not fit into the sockets' buffers. If it is not sent
// within slowSend, the server may have refused it and stopped reading.
const (
	mayBlock = 64 << 10
	slowSend = time.Second
)

// receiver returns what waits for the response to a request that is about to be
// sent. A refusal that comes during a slow send ends the sending.
func (c *conn) receiver(r *http.Request) func() (*http.Response, error) {
	if r.ContentLength < mayBlock {
		return func() (*http.Response, error) { return c.receive(r) }
	}
	var resp *http.Response
	var err error
	received := make(chan struct{})
	listener := time.AfterFunc(slowSend, func() {
		defer close(received)
		resp, err = c.receive(r)
		if err != nil || resp.StatusCode >= http.StatusMultipleChoices { //nolint:bodyclose // the caller does
			_ = c.socket.SetWriteDeadline(longAgo) // it fails only once the socket is closed
		}
	})
	return func() (*http.Response, error) {
		if listener.Stop() {
			return c.receive(r)
		}
		<-received
		_ = c.socket.SetWriteDeadline(time.Time{}) // the request may have been whole, and the connection be used again
		return resp, err
	}
}

// writers hold a small request whole, so that it leaves in one write.
var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

func (c *conn) send(r *http.Request) error {
	defer r.Body.Close()
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	w.Reset(c)
	// A bufio.Writer keeps its first error for Flush.
	_, _ = w.WriteString(r.Method + " " + r.URL.RequestURI() + " HTTP/1.1\r\nHost: " + c.host +
		"\r\nContent-Length: " + strconv.FormatInt(r.ContentLength, 10) + "\r\n")
	_ = r.Header.Write(w)
	_, _ = w.WriteString("\r\n")
	if _, err := io.Copy(w, r.Body); err != nil {
		return err
	}
	return w.Flush()
}

func (c *conn) receive(r *http.Request) (*http.Response, error) {
	for c.limited.N = MaxHeader; ; {
		resp, err := http.ReadResponse(c.in, r)
		switch {
		case err != nil && c.limited.N == 0:
			return nil, errLongHeader
		case err != nil:
			return nil, err
		case resp.StatusCode/100 != 1 || resp.StatusCode == http.StatusSwitchingProtocols:
			c.limited.N = math.MaxInt64
			return resp, nil
		}
	}
}
