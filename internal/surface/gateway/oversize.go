package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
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
	maxOutline = 1024
)

// An outline is the outermost level of a JSON message, with the objects and arrays in it left empty.
// It tells which request a message answers, wherever the id stands, without holding the message.
type outline struct {
	text              []byte
	size, depth       int
	inString, escaped bool
}

// add reads the next part of the message.
func (o *outline) add(part []byte) {
	o.size += len(part)
	for _, b := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = b != '"', b == '\\'
		case b == '"':
			o.inString = true
		case b == '{', b == '[':
			o.depth++
		case b == '}', b == ']':
			o.depth--
		}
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
	tooLong func()
}

func newBoundedBody(body io.ReadCloser, tooLong func()) boundedBody {
	return boundedBody{http.MaxBytesReader(nil, body, maxMessage), tooLong}
}

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		b.tooLong()
		return n, errTooLong
	}
	return n, err
}
