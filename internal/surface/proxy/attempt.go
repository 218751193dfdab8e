package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

var errStalled = errors.New("it has been silent for too long")

// An attempt is one request to the upstream. It is cancelled if the upstream stays silent for too long.
type attempt struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	began    time.Time
	lastRead atomic.Int64 // This is the time of the last read, counted from began. Resetting the timer on each read would cost more.

	body     io.ReadCloser
	ended    bool // The body has been read to its end.
	finished bool // The reply is whole, so little of the body is left to read.
}

func newAttempt(ctx context.Context, stall time.Duration) *attempt {
	a := &attempt{began: time.Now()}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	made := make(chan struct{})
	defer close(made)
	a.watchdog = time.AfterFunc(stall, func() {
		<-made
		if left := time.Duration(a.lastRead.Load()) + stall - time.Since(a.began); left > 0 {
			a.watchdog.Reset(left)
		} else {
			a.cancel(errStalled)
		}
	})
	return a
}

// call sends the request. The response's body is read through a.
func (a *attempt) call(transport http.RoundTripper, r *http.Request) (*http.Response, error) {
	resp, err := transport.RoundTrip(r.WithContext(a.ctx))
	if err == nil {
		a.body = resp.Body
	}
	return resp, err
}

func (a *attempt) Read(p []byte) (int, error) {
	a.lastRead.Store(int64(time.Since(a.began)))
	n, err := a.body.Read(p)
	a.ended = err != nil
	return n, err
}

// hangUp ends the request, if there is one. After a whole reply it reaches the
// body's end first, so that the connection can be used again.
func (a *attempt) hangUp() {
	if a == nil {
		return
	}
	if a.finished && !a.ended {
		deadline := time.AfterFunc(100*time.Millisecond, func() { a.cancel(nil) })
		_, _ = io.CopyN(io.Discard, a.body, 4<<10)
		deadline.Stop()
	}
	if a.body != nil {
		a.body.Close()
	}
	a.watchdog.Stop()
	a.cancel(nil)
}
