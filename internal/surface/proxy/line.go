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

// A line is one request to the upstream, which is cut if that stays silent.
type line struct {
	ctx      context.Context
	cut      context.CancelCauseFunc
	watchdog *time.Timer
	began    time.Time
	heard    atomic.Int64 // how long after it began; moving the timer for each read would wake a thread

	body     io.ReadCloser
	ended    bool // the body has no more
	finished bool // the reply is whole, so the body's end is near
}

func newLine(ctx context.Context, stall time.Duration) *line {
	l := &line{began: time.Now()}
	l.ctx, l.cut = context.WithCancelCause(ctx)
	made := make(chan struct{})
	defer close(made)
	l.watchdog = time.AfterFunc(stall, func() {
		<-made
		if left := time.Duration(l.heard.Load()) + stall - time.Since(l.began); left > 0 {
			l.watchdog.Reset(left)
		} else {
			l.cut(errStalled)
		}
	})
	return l
}

// call sends the request. The response's body is read through l.
func (l *line) call(transport http.RoundTripper, r *http.Request) (*http.Response, error) {
	resp, err := transport.RoundTrip(r.WithContext(l.ctx))
	if err == nil {
		l.body = resp.Body
	}
	return resp, err
}

func (l *line) Read(p []byte) (int, error) {
	l.heard.Store(int64(time.Since(l.began)))
	n, err := l.body.Read(p)
	l.ended = err != nil
	return n, err
}

// hangUp ends the request, if there is one. After a whole reply it reaches the
// body's end first, so that the connection can be used again.
func (l *line) hangUp() {
	if l == nil {
		return
	}
	if l.finished && !l.ended {
		impatience := time.AfterFunc(100*time.Millisecond, func() { l.cut(nil) })
		_, _ = io.CopyN(io.Discard, l.body, 4<<10)
		impatience.Stop()
	}
	if l.body != nil {
		l.body.Close()
	}
	l.watchdog.Stop()
	l.cut(nil)
}
