package proxy

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"strings"

	"github.com/argfence/argfence/internal/wire"
)

// A rejection is the upstream's own HTTP error.
type rejection struct {
	status int
	body   string
}

func (r *rejection) Error() string {
	return fmt.Sprintf("the upstream answered with status %d", r.status)
}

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

// Unrecorded returns the error for calls that could not be recorded. Its cause may
// name the database, so only the log has it.
func Unrecorded(log *slog.Logger, cause error) *wire.Error {
	if failure, ok := errors.AsType[*wire.Error](cause); ok { // There was no memory to judge them.
		return failure
	}
	log.Error("cannot record", "error", cause)
	return &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_store_unavailable",
		Message: "argfence cannot write to its store, so it released no tool call. Its log has the cause; it resumes by itself."}
}

func (p *Proxy) unrecorded(cause error) *wire.Error { return Unrecorded(p.log, cause) }

// internalError logs a panic, and returns what the client is told.
func (p *Proxy) internalError(cause any) *wire.Error {
	p.log.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
	return &wire.Error{Status: http.StatusInternalServerError, Code: "argfence_internal_error", Message: "argfence failed, and released no tool call. Its log has the cause."}
}

// unreachable names the host only: the rest of a URL may hold a key.
func unreachable(upstream *url.URL, err error) *wire.Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return &wire.Error{Status: http.StatusBadGateway, Code: "argfence_upstream_unreachable",
		Message: fmt.Sprintf("argfence cannot reach the model at %s: %v.", upstream.Host, err)}
}

// report tells the client why there is no reply.
func (s *session) report(err error) {
	if s.r.Context().Err() != nil {
		return
	}
	if rejected, ok := errors.AsType[*rejection](err); ok && s.client.answer(rejected.status, rejected.body) {
		return
	}
	if failed, ok := errors.AsType[*wire.UpstreamError](err); ok {
		s.client.emit(failed.Event)
		return
	}
	e, ok := errors.AsType[*wire.Error](err)
	if !ok {
		e = &wire.Error{Status: http.StatusBadGateway, Code: "argfence_bad_reply",
			Message: "argfence cannot read the model's reply, so it released no tool call: " + err.Error() + "."}
	}
	e.Log(s.log)
	s.client.fail(e)
}

// headerOf returns the headers with which an API reports an error.
func headerOf(api wire.API, e *wire.Error) http.Header {
	header := http.Header{"Content-Type": {"application/json"}}
	if e.Status < http.StatusInternalServerError {
		header.Set("X-Should-Retry", "false")
	}
	if headed, ok := api.(wire.ErrorHeaded); ok {
		for name, value := range headed.ErrorHeaders(e) {
			header.Set(name, value)
		}
	}
	return header
}

// responseOf returns an error as if the upstream had sent it, for a transport that will not send a request.
func responseOf(api wire.API, e *wire.Error) *http.Response {
	body := api.ErrorBody(e)
	return &http.Response{StatusCode: e.Status, Header: headerOf(api, e), Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body))}
}
