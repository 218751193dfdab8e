package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/argfence/argfence/internal/wire"
)

// Bodies between these sizes reuse their memory: allocating and collecting a
// megabyte costs more than judging it.
const (
	minPooled = 16 << 10
	maxPooled = 32 << 20
)

// A body is a request's bytes. Whatever outlives the request must copy what it takes from them.
type body struct {
	buffer bytes.Buffer
	users  atomic.Int32
}

var bodies = sync.Pool{New: func() any { return new(body) }}

func (b *body) text() string {
	return unsafe.String(unsafe.SliceData(b.buffer.Bytes()), b.buffer.Len())
}

func (b *body) release() {
	if size := b.buffer.Cap(); b.users.Add(-1) == 0 && minPooled <= size && size <= maxPooled {
		b.buffer.Reset()
		bodies.Put(b)
	}
}

var errTooLarge = errors.New("it is over the size limit")

// readBody reads and decompresses a request's body.
func readBody(r *http.Request, limit int) (*body, *wire.Error) {
	b := new(body)
	if r.ContentLength >= minPooled {
		b = bodies.Get().(*body)
	}
	b.users.Store(1)
	err := fill(&b.buffer, r.Body, r.Header, r.ContentLength, limit)
	switch {
	case err == nil:
		return b, nil
	case errors.Is(err, errTooLarge):
		return nil, &wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "argfence_request_too_large",
			Message: fmt.Sprintf("The request is over argfence's limit of %d bytes; --max-body raises it.", limit)}
	}
	return nil, badRequest(err)
}

// ReadBody returns a copy of a request's body, decompressed and of at most limit bytes.
func ReadBody(r *http.Request, limit int) (string, *wire.Error) {
	b, failure := readBody(r, limit)
	if failure != nil {
		return "", failure
	}
	defer b.release()
	return b.buffer.String(), nil
}

func badRequest(err error) *wire.Error {
	return &wire.Error{Status: http.StatusBadRequest, Code: "argfence_bad_request", Message: "argfence cannot read the request: " + err.Error() + "."}
}

// fill reads a body of at most limit bytes, decoded.
func fill(buffer *bytes.Buffer, body io.Reader, header http.Header, length int64, limit int) error {
	if length > int64(limit) {
		return errTooLarge
	}
	decoded, err := decode(body, header, limit)
	if err != nil {
		return err
	}
	defer decoded.Close()
	// A claimed length gets its memory in steps, as the bytes arrive.
	for step := int64(2 << 20); ; step *= 8 {
		step = min(step, int64(limit)+1)
		buffer.Grow(max(0, int(min(length, step))-buffer.Len()) + bytes.MinRead)
		if _, err := buffer.ReadFrom(io.LimitReader(decoded, step-int64(buffer.Len()))); err != nil {
			return err
		}
		if int64(buffer.Len()) < step || buffer.Len() > limit {
			break
		}
	}
	if buffer.Len() > limit {
		return errTooLarge
	}
	return nil
}

func decode(body io.Reader, header http.Header, limit int) (io.ReadCloser, error) {
	switch encoding := strings.ToLower(strings.Join(header["Content-Encoding"], ",")); encoding {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(max(limit, 8<<20))))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return nil, fmt.Errorf("its encoding %.40q is not supported; use gzip, zstd or none", encoding)
	}
}
