package proxy

import (
	"net/http"
	"sync/atomic"

	"github.com/argfence/argfence/internal/wire"
)

// Open requests may together hold leastBudget bytes, or four of the largest if that is more.
// A request counts as its body's memory, plus requestCost, plus messageCost for each message or tool.
const (
	leastBudget = 512 << 20
	requestCost = 64 << 10
	messageCost = 200
)

var errOverloaded = &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_overloaded",
	Message: "argfence has as many open requests as its memory limit allows. Try again; a replica or a larger --max-body makes room for more."}

// held is the memory that all open requests of this process count as, in bytes.
var held atomic.Int64

// A share is one request's part of held.
type share struct{ bytes, budget int64 }

func shareOf(maxBody int) share { return share{budget: max(leastBudget, 4*min(int64(maxBody), 1<<50))} }

func (s *share) take(n int) error {
	s.bytes += int64(n)
	if held.Add(int64(n)) > s.budget {
		return errOverloaded
	}
	return nil
}

func (s *share) giveBack() {
	held.Add(-s.bytes)
	s.bytes = 0
}
