// Package sse reads and writes server-sent events.
//
// The proxy writes each event anew instead of passing bytes on, so a client
// cannot frame the stream in another way than the judge did.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

// An Event is one message of a stream. Comments, ids and retry hints are not kept.
type Event struct{ Name, Data string }

// ErrTooLong is returned for an event over the reader's limit.
var ErrTooLong = errors.New("an event is over the size limit")

// Read yields the events of r, each of at most limit bytes, or a final error.
// A last event whose lines are complete counts even without its blank line.
func Read(r io.Reader, limit int) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, limit)
		lines.Split(new(splitter).line)
		var name string
		var data []byte // each line with its newline
		dispatch := func() bool {
			more := len(data) < 2 || yield(Event{name, string(data[:len(data)-1])}, nil)
			name = ""
			data = data[:0]
			return more
		}
		for lines.Scan() && len(data) <= limit {
			field, value, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")), []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case string(field) == "data":
				data = append(append(data, value...), '\n')
			case string(field) == "event":
				name = string(value)
			case len(lines.Bytes()) == 0 && !dispatch():
				return
			}
		}
		switch err := lines.Err(); {
		case len(data) > limit, errors.Is(err, bufio.ErrTooLong):
			yield(Event{}, ErrTooLong)
		case err != nil:
			yield(Event{}, err)
		default:
			dispatch()
		}
	}
}

// A splitter finds lines that end in LF, CR or CRLF, without waiting after a CR
// and without searching any byte twice.
type splitter struct {
	searched int
	afterCR  bool
}

func (s *splitter) line(data []byte, _ bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, s.searched)
	n := bytes.IndexAny(data[from:], "\r\n")
	if n < 0 {
		s.searched = len(data)
		return 0, nil, nil
	}
	s.searched = 0
	s.afterCR = data[from+n] == '\r'
	return from + n + 1, data[start : from+n], nil
}

// Append appends the event's wire form to b.
func (e Event) Append(b []byte) []byte {
	if e.Name != "" {
		b = append(append(append(b, "event: "...), e.Name...), '\n')
	}
	for line := range strings.SplitSeq(e.Data, "\n") {
		b = append(append(append(b, "data: "...), line...), '\n')
	}
	return append(b, '\n')
}
