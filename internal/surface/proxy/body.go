package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"unsafe"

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
	b.share.giveBack()
	if minPooled <= cap(b.bytes) && cap(b.bytes) <= maxPooled {
		bodies.Put(b)
	}
}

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
	if err == nil {
		return b, nil
	}
	b.Release()
	switch {
	case errors.Is(err, errTooLarge):
		err = &wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "argfence_request_too_large",
			Message: fmt.Sprintf("The request is over argfence's limit of %d bytes; --max-body raises it.", limit)}
	case errors.Is(err, errOverloaded): // Many clients read no answer until they have sent everything.
		_, _ = io.CopyN(io.Discard, r.Body, int64(limit))
	}
	return nil, unread(err)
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
