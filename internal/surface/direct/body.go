package direct

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
)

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
	case b.unwatch() && b.reusable && b.ended && c.isDrained():
		c.home.put(c)
	default:
		c.close()
	}
	b.conn = nil
	return nil
}
