package proxy

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// ask sends a request to the model and reads its whole reply. Text of a stream reaches the client meanwhile.
func (s *session) ask(body wire.Pieces, retry bool) (*wire.Turn, error) {
	if !retry {
		// The scene is set while the model reads the request, so that the client waits for only one of them.
		go s.staged() //nolint:errcheck // the call to s.staged below gets the error
	}
	s.attempt.hangUp()
	s.attempt = newAttempt(s.r.Context(), s.Stall)
	resp, err := s.attempt.call(s.to.transport, s.upstreamRequest(body, retry)) //nolint:bodyclose // hangUp closes it
	if err != nil {
		return nil, unreachable(s.to.url, err)
	}
	if err := cmp.Or(s.mayEnd(), s.staged()); err != nil {
		return nil, err
	}
	if resp.StatusCode/100 == 3 {
		return nil, errors.New("it is a redirect, which would lead the client around the fence; set --upstream to the final address")
	}
	if resp.StatusCode/100 == 2 || !retry {
		s.client.adopt(resp.Header)
	}
	source := readFunc(func(p []byte) (int, error) {
		if err := s.flush(false); err != nil {
			return 0, err
		}
		return s.attempt.Read(p)
	})
	peeked := bufio.NewReaderSize(source, 16) // Larger reads pass this small buffer by.
	if resp.StatusCode/100 != 2 || !s.isStream(resp.Header, peeked) {
		return s.readWhole(resp, peeked)
	}
	if retry && !s.streamed {
		return nil, errors.New("it is streamed, unlike the one before")
	}
	s.streamed = true
	s.client.keepAlive(s.KeepAlive, s.exchange.KeepAlive)
	turn, err := s.readStream(peeked, resp.Header, s.client.emit)
	s.attempt.finished = err == nil
	return turn, err
}

func (s *session) upstreamRequest(body wire.Pieces, retry bool) *http.Request {
	mayEnd := s.mayEnd
	req := &http.Request{
		Method: http.MethodPost, URL: s.to.url, Header: make(http.Header, len(s.r.Header)+1),
		Body: upload(body, mayEnd), ContentLength: int64(body.Len()), GetBody: func() (io.ReadCloser, error) { return upload(body, mayEnd), nil },
	}
	copyHeader(req.Header, s.r.Header)
	req.Header.Set("Accept-Encoding", "gzip")
	if retry {
		req.Header.Del("Idempotency-Key")
	}
	return req
}

func (s *session) readWhole(resp *http.Response, source io.Reader) (*wire.Turn, error) {
	if resp.ContentLength == 0 {
		resp.Header.Del("Content-Encoding")
	}
	reply, err := readAll(source, resp.Header, resp.ContentLength, s.Limits.body(), func(int) error { return nil })
	switch {
	case err != nil:
		return nil, err
	case resp.StatusCode/100 != 2:
		return nil, &rejection{resp.StatusCode, reply}
	case s.streamed:
		return nil, errors.New("it is not streamed, unlike the one before")
	}
	s.reply = reply
	s.noteReply(s.reply)
	return s.exchange.ReadReply(s.reply)
}

func (s *session) readStream(body io.Reader, header http.Header, emit wire.Emit) (*wire.Turn, error) {
	x, limit := s.exchange, s.Limits.body()
	decoded, err := decode(body, header)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	size := 0
	for event, err := range s.client.framing.Read(decoded, limit) {
		size += len(event.Data)
		if size > limit || errors.Is(err, sse.ErrTooLong) {
			return nil, errTooLarge
		}
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", wire.ErrCut, err)
		}
		s.noteReply(event.Data)
		if turn, err := x.ReadEvent(event, emit); turn != nil || err != nil {
			return turn, err
		}
	}
	return x.EndOfStream()
}

// isStream reports whether a reply is a stream. SDKs go by what they asked for and
// not by the Content-Type, so servers get away with a wrong one, or none.
func (s *session) isStream(header http.Header, body *bufio.Reader) bool {
	kind := strings.ToLower(header.Get("Content-Type"))
	switch {
	case strings.HasPrefix(kind, s.client.framing.ContentType):
		return true
	case !s.request.Stream:
		return false
	case s.client.framing.ReadsPlain, !strings.HasPrefix(kind, "application/json"):
		return true
	}
	// The server may have ignored the wish for a stream. No JSON document starts as an event does.
	first, _ := body.Peek(1)
	return len(first) == 1 && strings.ContainsRune("de:", rune(first[0]))
}

type readFunc func([]byte) (int, error)

func (read readFunc) Read(p []byte) (int, error) { return read(p) }
