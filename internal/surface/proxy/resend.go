package proxy

import (
	"errors"
	"net/http"
	"net/http/httptrace"
	"os"
	"sync/atomic"

	"github.com/argfence/argfence/internal/wire"
)

// maxResends is small because the upstream may have read the request, and may bill each.
const maxResends = 3

// A resender sends a request again if a reused connection fails with no answer. Some servers
// close one after each reply without saying so, and net/http does not repeat a POST that it has begun.
type resender struct{ next http.RoundTripper }

func (t resender) RoundTrip(r *http.Request) (*http.Response, error) {
	var stale atomic.Bool // The connection was used before, and has given no byte of an answer.
	r = r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GetConn:              func(string) { stale.Store(false) },
		GotConn:              func(c httptrace.GotConnInfo) { stale.Store(c.Reused) },
		GotFirstResponseByte: func() { stale.Store(false) },
	}))
	for resends := 0; ; resends++ {
		resp, err := t.next.RoundTrip(r)
		if err == nil || !stale.Load() || resends == maxResends || r.GetBody == nil || r.Context().Err() != nil || !isBroken(err) {
			return resp, err
		}
		r = r.WithContext(r.Context()) // The transport may still be reading the old request.
		r.Body, err = r.GetBody()
		if err != nil {
			return nil, err
		}
	}
}

// isBroken reports whether an error comes from the connection, and not from a time-out or from argfence stopping the upload.
func isBroken(err error) bool {
	_, refused := errors.AsType[*wire.Error](err)
	return !refused && !errors.Is(err, errRecalled) && !os.IsTimeout(err)
}
