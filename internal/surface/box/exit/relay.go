package exit

import (
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// A refusal is the reason why a released request still did not leave.
type refusal string

func (r refusal) Error() string { return string(r) }

// reach sends a released request. If its host leads to a private address, that is a call of its own.
// Released is the number of the call that then stays in the box with it, or zero.
func (e *Exit) reach(out *http.Request, released int64) (*http.Response, error) {
	answer, err := e.Network.Public(out.Clone(out.Context()))
	private, isPrivate := errors.AsType[*PrivateError](err)
	if !isPrivate {
		return answer, err
	}
	address := url.URL{Scheme: out.URL.Scheme, Host: net.JoinHostPort(private.Address.String(), portOf(out.URL)), Path: "/"}
	origin := canonical(&address).String()
	result := e.Judge.Rule(out.Context(), Case{
		Tool: store.ToolPrivate, Args: map[string]string{"host": out.URL.Hostname(), "address": origin}, NeedsGrant: true,
		Follows: released, WasTyped: e.Judge.originOf(out.URL.String()) == core.OriginUser,
		Why:       "The address " + inert.Quote(origin) + " is not public, so even a typed link to it needs a grant or a person's approval.",
		WouldPass: "It would pass if the policy's destinations had " + origin + "**",
	})
	if result.Refusal != "" {
		return nil, refusal(result.Refusal)
	}
	if out.GetBody != nil {
		out.Body, _ = out.GetBody() // It reads from memory, so it cannot fail.
	}
	return e.Network.At(private.Address, out)
}

// relay streams to the box the answer that fetch gets.
func (e *Exit) relay(w http.ResponseWriter, r *http.Request, fetch func() (*http.Response, error)) {
	answer, err := fetch()
	if why, isRefused := errors.AsType[refusal](err); isRefused {
		Refuse(w, string(why))
		return
	}
	if err != nil {
		// The error of a request could quote a mirror's credentials, so only its cause is given.
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		http.Error(w, "argfence could not reach "+inert.Quote(r.URL.Host)+": "+inert.Line(err.Error(), 200), http.StatusBadGateway)
		return
	}
	Relay(w, r, answer)
}

// Relay streams an answer to the box, and closes it.
func Relay(w http.ResponseWriter, r *http.Request, answer *http.Response) {
	defer answer.Body.Close()
	maps.Copy(w.Header(), answer.Header)
	// A cookie could be a session that the user's credentials opened. Ranges are headers, which do not leave.
	for _, name := range []string{"Connection", "Keep-Alive", "Upgrade", "Alt-Svc", "Set-Cookie", "Accept-Ranges"} {
		w.Header().Del(name)
	}
	var to io.Writer = w
	if answer.ContentLength >= 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(answer.ContentLength, 10))
	} else {
		to = flushing{w}
	}
	w.WriteHeader(answer.StatusCode)
	if r.Method == http.MethodHead {
		return
	}
	if _, err := io.Copy(to, answer.Body); err != nil && !errors.Is(err, http.ErrBodyNotAllowed) {
		panic(http.ErrAbortHandler) // The box must see that the answer was cut short.
	}
}

// flushing passes each piece of a stream on at once.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}
