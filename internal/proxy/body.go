package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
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

// A Body is a request's bytes. Whatever outlives the request must copy what it takes from them.
type Body struct {
	bytes   []byte
	share   share
	uploads []*upload
}

var bodies = sync.Pool{New: func() any { return new(Body) }}

func (b *Body) text() string { return unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes)) }

// Release ends the body's use, also by a transport that still has it. Its text is then no longer valid.
func (b *Body) Release() {
	for _, u := range b.uploads {
		u.Close()
	}
	b.uploads = slices.Delete(b.uploads, 0, len(b.uploads))
	if b.share.giveBack(); minPooled <= cap(b.bytes) && cap(b.bytes) <= maxPooled {
		bodies.Put(b)
	}
}

var errTooLarge = errors.New("it is over the size limit")

// ReadBody reads and decompresses a request's body of at most limit bytes. The caller must release it.
func ReadBody(r *http.Request, limit int) (*Body, *wire.Error) {
	b := bodies.Get().(*Body)
	if int64(cap(b.bytes)) > 2*max(r.ContentLength, 2*minPooled) {
		b = new(Body) // or a short request would hold a long one's memory
	}
	b.share = shareOf(limit)
	err := b.share.take(requestCost + cap(b.bytes))
	if err == nil {
		b.bytes, err = fill(b.bytes[:0], r.Body, r.Header, r.ContentLength, limit, b.share.take)
	}
	if errors.Is(err, errTooLarge) {
		err = &wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "argfence_request_too_large",
			Message: fmt.Sprintf("The request is over argfence's limit of %d bytes; --max-body raises it.", limit)}
	}
	if err != nil {
		b.Release()
		return nil, unread(err)
	}
	return b, nil
}

// Parse runs read, which returns how many messages and tools it made of the
// body, and counts those against the memory of open requests.
func (b *Body) Parse(read func(text string) (parts int, err error)) *wire.Error {
	if len(b.bytes) >= minOverlapped {
		parsers <- struct{}{}
		defer func() { <-parsers }()
	}
	parts, err := read(b.text())
	if err == nil {
		err = b.share.take(parts * messageCost)
	}
	if err != nil {
		return unread(err)
	}
	return nil
}

// parsers makes large bodies take turns, since what one needs is known only once it is read.
var parsers = make(chan struct{}, runtime.GOMAXPROCS(0))

// unread returns the error for a request that could not be read.
func unread(err error) *wire.Error {
	if failure, ok := errors.AsType[*wire.Error](err); ok {
		return failure
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &wire.Error{Status: http.StatusRequestTimeout, Code: "argfence_request_timeout", Message: "The request took too long to arrive."}
	}
	return &wire.Error{Status: http.StatusBadRequest, Code: "argfence_bad_request", Message: "argfence cannot read the request: " + err.Error() + "."}
}

// fill appends a body of at most limit bytes, decoded, and asks take before it makes more room.
func fill(text []byte, body io.Reader, header http.Header, length int64, limit int, take func(bytes int) error) ([]byte, error) {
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
			room := roomFor(len(text), int(length), limit)
			if err := take(room - cap(text)); err != nil {
				return nil, err
			}
			text = append(make([]byte, 0, room), text...)
		}
		n, err := decoded.Read(text[len(text):cap(text)])
		switch text = text[:len(text)+n]; {
		case len(text) > limit:
			return nil, errTooLarge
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
