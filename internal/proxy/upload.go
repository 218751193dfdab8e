package proxy

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"unsafe"
)

// reader returns text, which may be part of b, for a transport that can go on
// reading it after the request has ended. Its last byte waits for gate.
func (b *body) reader(text string, gate func() error) io.ReadCloser {
	if b.buffer.Cap() < minPooled {
		return io.NopCloser(strings.NewReader(text)) // sent in one write with the headers
	}
	b.users.Add(1)
	return &upload{rest: text, body: b, gate: gate}
}

// An upload is a request's body on its way to the upstream.
type upload struct {
	mu   sync.Mutex
	rest string
	body *body // nil once closed
	gate func() error
}

// next hands up to limit bytes to use, which must not keep them.
func (u *upload) next(limit int, use func([]byte) (int, error)) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.body == nil:
		return 0, io.ErrClosedPipe
	case u.rest == "":
		return 0, io.EOF
	case len(u.rest) > limit:
	case len(u.rest) >= minOverlapped:
		limit = len(u.rest) - 1
	default:
		if err := u.gate(); err != nil {
			return 0, err
		}
		limit = len(u.rest)
	}
	n, err := use(unsafe.Slice(unsafe.StringData(u.rest), limit))
	u.rest = u.rest[n:]
	return n, err
}

func (u *upload) Read(p []byte) (int, error) {
	return u.next(len(p), func(part []byte) (int, error) { return copy(p, part), nil })
}

func (u *upload) Close() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.body != nil {
		u.body.release()
		u.body = nil
	}
	return nil
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func dialDirect(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return directConn{conn}, nil
	}
}

// A directConn writes an upload from where it lies, where net/http would copy it 32 KB at a time.
type directConn struct{ net.Conn }

func (c directConn) ReadFrom(r io.Reader) (total int64, err error) {
	limited, ok := r.(*io.LimitedReader)
	if !ok {
		return io.Copy(c.Conn, r)
	}
	u, ok := limited.R.(*upload)
	if !ok {
		return io.Copy(c.Conn, r)
	}
	for n := 0; limited.N > 0 && err == nil; {
		n, err = u.next(int(limited.N), c.Write)
		total, limited.N = total+int64(n), limited.N-int64(n)
	}
	return total, err
}
