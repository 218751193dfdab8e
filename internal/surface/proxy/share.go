package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/argfence/argfence/internal/wire"
)

// DefaultMaxBody is the size limit of a request or a reply, after decompression.
const DefaultMaxBody = 128 << 20

// Limits bound the memory that requests take. The zero value has the defaults.
type Limits struct {
	MaxBody   int // of one request or reply
	MaxMemory int // of all open requests together; by default leastMemory, or four bodies if that is more
}

// A request counts as its body's memory, plus requestCost, plus messageCost
// for each message or tool, plus what parsing its results takes.
const (
	leastMemory = 512 << 20
	requestCost = 64 << 10
	messageCost = 200
)

func (l Limits) body() int { return cmp.Or(l.MaxBody, DefaultMaxBody) }

func (l Limits) memory() int64 {
	return cmp.Or(int64(l.MaxMemory), max(leastMemory, 4*min(int64(l.body()), 1<<50)))
}

var errOverloaded = &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_overloaded",
	Message: "argfence has as many open requests as its memory limit allows. Try again; a replica or a larger --max-memory makes room for more."}

// held is the memory that all open requests of this process count as, in bytes.
var held atomic.Int64

// A share is one request's part of held.
type share struct{ bytes, budget int64 }

// take counts n more bytes, unless it refuses them: a refused request may stay open, and must not
// crowd others out meanwhile. One that could not fit even alone gets an error that clients do not retry.
func (s *share) take(n int) error {
	more := int64(n)
	if s.bytes+more > s.budget {
		return tooLarge(fmt.Sprintf("The request needs more than argfence's memory limit of %d bytes; --max-memory raises it.", s.budget))
	}
	if held.Add(more) > s.budget {
		held.Add(-more)
		return errOverloaded
	}
	s.bytes += more
	return nil
}

func (s *share) giveBack() {
	held.Add(-s.bytes)
	s.bytes = 0
}

func tooLarge(message string) *wire.Error {
	return &wire.Error{Status: http.StatusRequestEntityTooLarge, Code: "argfence_request_too_large", Message: message}
}
