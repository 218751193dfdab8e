package proxy

import (
	"net/http"
	"time"

	"github.com/argfence/argfence/internal/wire"
)

// pauseNotice is how long a relayed reply may go on after a pause. Asking the store for each event would slow a stream.
const pauseNotice = 100 * time.Millisecond

// errPausedMeanwhile has a status that clients retry, and the next reply is held and judged.
var errPausedMeanwhile = &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_paused",
	Message: "An operator paused argfence while the model was answering, so the reply was dropped. Send the request again."}

// watchForPause returns a check to make before each part of a reply is relayed unjudged.
func (s *session) watchForPause() func() error {
	checked := time.Now()
	return func() error {
		if time.Since(checked) < pauseNotice {
			return nil
		}
		checked = time.Now()
		if !s.Gate.MayRelay(s.r.Context()) {
			return errPausedMeanwhile
		}
		return nil
	}
}
