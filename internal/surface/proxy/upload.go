package proxy

import (
	"io"
	"math"
	"sync"
	"unsafe"
)

// upload returns text, which may be part of b, for a transport to read until b
// is released. Its last byte waits for mayEnd, and closing it runs after, whose
// error is for others to fetch.
func (b *Body) upload(text string, mayEnd, after func() error) io.ReadCloser {
	u := &upload{rest: text, mayEnd: mayEnd, after: after}
	b.uploads = append(b.uploads, u)
	return u
}

// An upload is a request's body on its way to the upstream.
type upload struct {
	mu     sync.Mutex
	rest   string
	closed bool

	mayEnd, after func() error
}

// next hands up to limit bytes to use, which must not keep them.
func (u *upload) next(limit int, use func([]byte) (int, error)) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.closed:
		return 0, io.ErrClosedPipe
	case u.rest == "":
		return 0, io.EOF
	case len(u.rest) > limit:
	case len(u.rest) >= minOverlapped:
		limit = len(u.rest) - 1
	default:
		if err := u.mayEnd(); err != nil {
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

// WriteTo writes the text from where it lies.
func (u *upload) WriteTo(w io.Writer) (total int64, err error) {
	for n := 0; err == nil; total += int64(n) {
		n, err = u.next(math.MaxInt, w.Write)
	}
	if err == io.EOF { //nolint:errorlint // only next's own
		err = nil
	}
	return total, err
}

func (u *upload) Close() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	_ = u.after()
	return nil
}
