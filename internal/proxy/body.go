package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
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
	minPooled = 2 << 10
	maxPooled = 32 << 20
)

// A body is a request's bytes. Whatever outlives the request must copy what it takes from them.
type body struct {
	bytes []byte
	users atomic.Int32
	share share
}

var bodies = sync.Pool{New: func() any { return new(body) }}

func (b *body) text() string { return unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes)) }

func (b *body) release() {
	if b.users.Add(-1) > 0 {
		return
	}
	if b.share.giveBack(); minPooled <= cap(b.bytes) && cap(b.bytes) <= maxPooled {
		bodies.Put(b)
	}
}

var errTooLarge = errors.New("it is over the size limit")

// readBody reads and decompresses a request's body.
func readBody(r *http.Request, limit int) (*body, *wire.Error) {
	b := bodies.Get().(*body)
	if int64(cap(b.bytes)) > 4*max(r.ContentLength, minPooled) {
		b = new(body) // or a short request would hold a long one's memory
	}
	b.users.Store(1)
	b.share = shareOf(limit)
	err := b.share.take(requestCost)
	if err == nil {
		b.bytes, err = fill(b.bytes[:0], r.Body, r.Header, r.ContentLength, limit, &b.share)
	}
	if err != nil {
		b.release()
		return nil, unread(err, limit)
	}
	return b, nil
}

// ReadBody returns a copy of a request's body, decompressed and of at most limit bytes.
func ReadBody(r *http.Request, limit int) (string, *wire.Error) {
	b, failure := readBody(r, limit)
	if failure != nil {
		return "", failure
	}
	defer b.release()
	return string(b.bytes), nil
}

// unread returns the error for a request whose body could not be read.
func unread(err error, limit int) *wire.Error {
	switch {
	case errors.Is(err, errTooLarge):
		return &wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "argfence_request_too_large",
			Message: fmt.Sprintf("The request is over argfence's limit of %d bytes; --max-body raises it.", limit)}
	case errors.Is(err, errOverloaded):
		return &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_overloaded",
			Message: "argfence has as many open requests as its memory limit allows. Try again, or add a replica."}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &wire.Error{Status: http.StatusRequestTimeout, Code: "argfence_request_timeout", Message: "The request took too long to arrive."}
	}
	return badRequest(err)
}

func badRequest(err error) *wire.Error {
	return &wire.Error{Status: http.StatusBadRequest, Code: "argfence_bad_request", Message: "argfence cannot read the request: " + err.Error() + "."}
}

// fill appends a body of at most limit bytes, decoded, and charges them to s if that is set.
func fill(text []byte, body io.Reader, header http.Header, length int64, limit int, s *share) ([]byte, error) {
	if length > int64(limit) {
		return nil, errTooLarge
	}
	decoded, err := decode(body, header)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	for {
		if len(text) == cap(text) {
			text = append(make([]byte, 0, roomFor(len(text), int(length), limit)), text...)
		}
		n, err := decoded.Read(text[len(text):cap(text)])
		switch text = text[:len(text)+n]; {
		case len(text) > limit:
			return nil, errTooLarge
		case s != nil && s.take(n) != nil:
			return nil, errOverloaded
		case errors.Is(err, io.EOF):
			return text, nil
		case err != nil:
			return nil, err
		}
	}
}

// roomFor returns the next capacity for a body. A claimed length gets its memory
// in steps, as the bytes arrive, and a little more for the conversation's next request.
func roomFor(have, claimed, limit int) int {
	if have < claimed {
		return min(claimed+claimed/16, max(8*have, 2<<20), limit) + 1
	}
	return min(max(2*have, 4<<10), limit) + 1
}

func decode(body io.Reader, header http.Header) (io.ReadCloser, error) {
	switch encoding := strings.ToLower(strings.Join(header["Content-Encoding"], ",")); encoding {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return nil, fmt.Errorf("its encoding %.40q is not supported; use gzip, zstd or none", encoding)
	}
}

// maxWindow is the most that RFC 9659 lets a zstd body ask its reader to hold.
const maxWindow = 8 << 20
