package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// relay passes a request and its answer on unjudged. If watch is set, it sees the answer.
func (p *Proxy) relay(c *client, r *http.Request, to destination, watch func(*http.Response) error) {
	// Without this, an upstream that answers before it has read the request can be cut off.
	_ = http.NewResponseController(c.w).EnableFullDuplex()
	(&httputil.ReverseProxy{
		Transport:      to.transport,
		ModifyResponse: watch,
		ErrorLog:       slog.NewLogLogger(p.log.Handler(), slog.LevelDebug),
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, errPausedMeanwhile) {
				c.fail(errPausedMeanwhile)
			} else {
				c.fail(unreachable(to.url, err))
			}
		},
		Rewrite: func(out *httputil.ProxyRequest) {
			out.Out.URL = to.url
			out.Out.Host = ""
			maps.DeleteFunc(out.Out.Header, func(name string, _ []string) bool { return isOwnHeader(name) })
			if !to.observed { // An upgraded connection would be a tunnel to every route.
				out.Out.Header.Del("Upgrade")
				out.Out.Header.Del("Connection")
			}
			if watch != nil {
				out.Out.Header.Del("Accept-Encoding")
			}
		},
	}).ServeHTTP(c.w, r)
}

// relayHarmless relays a request that cannot return a call. If a model reads it, its approval codes are removed.
func (p *Proxy) relayHarmless(c *client, r *http.Request, to destination) {
	hides := to.Handling == wire.RelayToModel && !to.observed
	// A body that is kept can be sent again if the connection turns out to be closed. An upload is too large to keep.
	keeps := r.ContentLength > 0 && r.ContentLength <= int64(min(maxKept, p.Limits.body())) && r.Header.Get("Content-Encoding") == ""
	if !hides && !keeps {
		p.relay(c, r, to, nil)
		return
	}
	body, failure := ReadBody(r, p.Limits)
	if failure != nil {
		c.fail(failure)
		return
	}
	defer body.Release()
	text := body.text
	if hides {
		text = approval.Hide(text)
	}
	p.relay(c, withBody(r, text), to, nil)
}

// maxKept is the size of the largest body that is read whole before it is relayed.
const maxKept = 8 << 20

func withBody(r *http.Request, text string) *http.Request {
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(strings.NewReader(text))
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	r.ContentLength = int64(len(text))
	r.TransferEncoding = nil
	r.Header.Del("Content-Encoding")
	return r
}

// observe relays a request and its reply as they are, and then judges a copy. A pause cuts the reply off.
func (s *session) observe(unreadable error) {
	r := withBody(s.r, s.body.text)
	var seen bytes.Buffer
	var answer *http.Response
	checkPause := s.watchForPause()
	defer func() { // This is deferred because the relay panics if the client hangs up after the last event.
		if answer != nil && answer.StatusCode/100 == 2 {
			s.judgeCopy(answer.Header, &seen, unreadable)
		}
	}()
	s.relay(s.client, r, s.to, func(resp *http.Response) error {
		if err := checkPause(); err != nil {
			return err
		}
		body := resp.Body
		answer, resp.Body = resp, struct {
			io.Reader
			io.Closer
		}{readFunc(func(p []byte) (int, error) {
			n, err := body.Read(p)
			if paused := checkPause(); paused != nil && n > 0 {
				return 0, paused
			}
			if seen.Len() <= s.Limits.body() {
				seen.Write(p[:n])
			}
			return n, err
		}), body}
		return nil
	})
}

func (s *session) judgeCopy(header http.Header, reply *bytes.Buffer, err error) {
	var turn *wire.Turn
	switch {
	case err != nil:
	case s.isStream(header, bufio.NewReader(bytes.NewReader(reply.Bytes()))):
		turn, err = s.readStream(reply, header, func(sse.Event) {})
	default:
		s.noteReply(reply.String())
		turn, err = s.exchange.ReadReply(reply.String())
	}
	if err != nil {
		s.log.Warn("not judged: the fence would fail this request", "error", err)
		return
	}
	s.scene.Relayed = true
	_, err = s.rule(context.WithoutCancel(s.r.Context()), turn)
	if err == nil {
		err = s.scene.Remember(s.legacy(wire.Outcome{Calls: turn.Calls}))
	}
	if err != nil {
		s.log.Error("cannot record", "error", err)
	}
}
