package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"

	"github.com/argfence/argfence/internal/wire"
)

// A Body is a request's text, and its share of the memory that open requests may hold.
type Body struct {
	text  string
	share share
}

// Release gives the body's share of memory back, so that other requests can use it.
func (b *Body) Release() { b.share.giveBack() }

// Reserve counts more memory against the body's share. It is a [gate.Opening]'s Reserve.
func (b *Body) Reserve(bytes int) error { return b.share.take(bytes) }

// ReadBody reads and decompresses a request's body. The caller must release it.
func ReadBody(r *http.Request, limits Limits) (*Body, *wire.Error) {
	limit := limits.body()
	b := &Body{share: share{budget: limits.memory()}}
	err := b.share.take(requestCost)
	if err == nil {
		b.text, err = readAll(r.Body, r.Header, r.ContentLength, limit, b.share.take)
	}
	if err == nil {
		return b, nil
	}
	b.Release()
	switch {
	case errors.Is(err, errTooLarge):
		err = tooLarge(fmt.Sprintf("The request is over argfence's limit of %d bytes; --max-body raises it.", limit))
	case errors.Is(err, errOverloaded): // Many clients read no answer until they have sent everything, so read the rest.
		_, _ = io.CopyN(io.Discard, r.Body, int64(limit))
	}
	return nil, unread(err)
}

// Parse runs read, which returns how many messages and tools it made of the
// body, and counts those against the memory of open requests.
func (b *Body) Parse(read func(text string) (parts int, err error)) *wire.Error {
	if len(b.text) >= minOverlapped {
		parsers <- struct{}{}
		defer func() { <-parsers }()
	}
	parts, err := read(b.text)
	if err == nil {
		err = b.share.take(parts * messageCost)
	}
	if err != nil {
		return unread(err)
	}
	return nil
}

// parsers limits how many large bodies are parsed at once, because the memory that one needs is known only after parsing.
var parsers = make(chan struct{}, runtime.GOMAXPROCS(0))
