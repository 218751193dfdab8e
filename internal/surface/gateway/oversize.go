package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
)

// A limitError says which limit a server has passed. It quotes nothing from the server, so the
// client may be told.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooLong limitError = "it sent a message over the limit of 16 MiB"
	errTooDeep limitError = "it sent a message over the limit on nesting depth, 1,000 levels"
	errFlood   limitError = "it flooded argfence past the limit of 5,000 messages or 32 MiB a second"
)

const (
	maxMessage = 16 << 20  // bytes, the same as the SDK's limit on an event
	maxSkipped = 256 << 20 // A line that is longer still may never end.
	maxDepth   = 1000      // the same as the SDK's limit
	maxOutline = 1024
)

// A nesting follows how deep a JSON text is, as its bytes arrive.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) step(b byte) {
	switch {
	case b == '\n': // No string goes on past a line, so a stray quote in an event's comment changes nothing.
		n.inString, n.escaped = false, false
	case n.escaped:
		n.escaped = false
	case n.inString:
		n.inString, n.escaped = b != '"', b == '\\'
	case b == '"':
		n.inString = true
	case b == '{', b == '[':
		n.depth++
	case b == '}', b == ']':
		n.depth--
	}
}

func isTooDeep(message []byte) bool {
	var n nesting
	for _, b := range message {
		n.step(b)
		if n.depth > maxDepth {
			return true
		}
	}
	return false
}

// limitIn returns the limit that an error says a server has passed, or nil. The SDK's error for deep
// nesting has no type of its own, so it is known by its words.
func limitIn(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	if err != nil && strings.Contains(err.Error(), "exceeded maximum nesting depth") {
		return errTooDeep
	}
	return nil
}

// An outline is the outermost level of a JSON message, with the objects and arrays in it left empty.
// It tells which request a message answers, wherever the id stands, without holding the message.
type outline struct {
	nesting
	text []byte
	size int
}

// add reads the next part of the message.
func (o *outline) add(part []byte) {
	o.size += len(part)
	for _, b := range part {
		before := o.depth
		o.step(b)
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, b)
		}
	}
}

// A lineSplitter is [bufio.ScanLines] that searches each byte once. That one starts again after each
// read, which for a line of megabytes from a pipe means hundreds of times. It also reads past a line
// that is too long, and returns its outline instead.
type lineSplitter struct {
	searched int
	skipping *outline // of the line that is being read past
	outlined bool     // the last token was an outline
}

func (s *lineSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	if s.skipping != nil {
		return s.skip(data, atEOF)
	}
	if atEOF || bytes.IndexByte(data[s.searched:], '\n') >= 0 {
		s.searched, s.outlined = 0, false
		return bufio.ScanLines(data, atEOF)
	}
	if len(data) >= maxMessage {
		s.searched, s.skipping = 0, new(outline)
		return s.skip(data, atEOF)
	}
	s.searched = len(data)
	return 0, nil, nil
}

func (s *lineSplitter) skip(data []byte, atEOF bool) (int, []byte, error) {
	part, _, ended := bytes.Cut(data, []byte("\n"))
	s.skipping.add(part)
	switch {
	case s.skipping.size > maxSkipped, atEOF && !ended:
		return 0, nil, errTooLong
	case !ended:
		return len(data), nil, nil
	}
	text := s.skipping.text
	s.skipping, s.outlined = nil, true
	return len(part) + 1, text, nil
}

// A boundedBody is an HTTP body that is one message.
type boundedBody struct {
	io.ReadCloser
	fail func(limitError)
}

func newBoundedBody(body io.ReadCloser, fail func(limitError)) boundedBody {
	return boundedBody{http.MaxBytesReader(nil, body, maxMessage), fail}
}

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		b.fail(errTooLong)
		return n, errTooLong
	}
	return n, err
}
