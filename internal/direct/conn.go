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
	"strconv"
	"sync"
	"time"
)

// maxHeader is the size limit of a response's headers.
const maxHeader = 1 << 20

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
	unsent := c.send(r)
	// A server that refuses a request may say why, and close, without reading it all.
	if _, cut := errors.AsType[writeError](unsent); unsent == nil || cut {
		resp, err = c.receive(r)
	}
	if resp == nil {
		b.Close()
		return nil, cmp.Or(context.Cause(b.ctx), unsent, err)
	}
	b.rest, b.reusable = resp.Body, unsent == nil && !resp.Close && resp.StatusCode != http.StatusSwitchingProtocols
	resp.Body = b
	return resp, nil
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
	for c.limited.N = maxHeader; ; {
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

// A body is a response's. Closing it keeps the connection only if it was read to its end.
type body struct {
	conn     *conn // nil once closed
	ctx      context.Context
	unwatch  func() bool
	rest     io.Reader
	reusable bool
	ended    bool
}

func (b *body) Read(p []byte) (int, error) {
	if b.conn == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := b.rest.Read(p)
	if errors.Is(err, io.EOF) {
		b.ended = true
	} else if err != nil {
		b.reusable, err = false, cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *body) Close() error {
	switch c := b.conn; {
	case c == nil:
	case b.unwatch() && b.reusable && b.ended && c.in.Buffered() == 0:
		c.home.put(c)
	default:
		c.close()
	}
	b.conn = nil
	return nil
}
