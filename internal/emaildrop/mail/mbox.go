package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

const lineBuffer = 64 << 10

var (
	fromPrefix = []byte("From ")
	// postmark is the line that opens a message in an mbox: a sender, then the time.
	postmark = regexp.MustCompile(`^From .*? (Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\w{3} +\d+ \d+:\d\d.* \d{4}|\d+ \w{3} \d{4} \d+:\d\d:\d\d)`)
)

// Messages yields each message of a file: every message of an mbox, one at a
// time, or else the whole file. name is the file's name, a hint only.
//
// An oversized message yields an error that wraps ErrTooLarge, and the rest go
// on. An error from r is the last thing yielded. The caller may keep the slices.
func Messages(name string, r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		r := textfile.NewReader(bufio.NewReaderSize(r, lineBuffer/4))
		first := make([]byte, 1<<10)
		n, err := io.ReadFull(r, first)
		first = first[:n]
		all := io.MultiReader(bytes.NewReader(first), r)
		switch {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			all = bytes.NewReader(first)
		case err != nil:
			yield(nil, err)
			return
		}
		named := strings.EqualFold(filepath.Ext(name), ".mbox")
		start := bytes.TrimLeft(first, "\r\n")
		if line, rest, _ := bytes.Cut(withLF(start), []byte("\n")); opensMessage(line, rest, named) {
			if endsLinesWithCR(start) {
				all = crReader{all}
			}
			splitMbox(bufio.NewReaderSize(all, lineBuffer), named, yield)
			return
		}
		var whole spool
		if _, err := io.Copy(&whole, io.LimitReader(all, MaxSize+1)); err != nil {
			yield(nil, err)
			return
		}
		yield(whole.take())
	}
}

// opensMessage reports whether line, which next follows, starts a message of an
// mbox. Some programs leave "From " unquoted in a body, so a header has to come
// next. named says that the file's name is that of an mbox.
func opensMessage(line, next []byte, named bool) bool {
	if !bytes.HasPrefix(line, fromPrefix) {
		return false
	}
	name, ok := fieldName(next)
	return ok && (postmark.Match(line) || named && isTransportField(name))
}

func splitMbox(in *bufio.Reader, named bool, yield func([]byte, error) bool) {
	var msg spool
	opened, lineStart := false, true
	for {
		line, err := in.ReadSlice('\n')
		if bytes.HasPrefix(line, []byte("\ufeffFrom ")) { // where files were joined
			line = line[len("\ufeff"):]
		}
		boundary := false
		if lineStart && err == nil && bytes.HasPrefix(line, fromPrefix) {
			line = bytes.Clone(line) // Peek may move the buffer
			var next []byte
			next, err = in.Peek(128)
			if errors.Is(err, io.EOF) {
				err = nil
			}
			boundary = opensMessage(line, next, named)
		}
		switch {
		case boundary:
			if opened && !yield(msg.takeMessage()) {
				return
			}
			opened = true
		case opened && lineStart:
			msg.add(unquoteFrom(line))
		case opened:
			msg.add(line)
		}
		lineStart = err == nil
		switch {
		case errors.Is(err, io.EOF):
			yield(msg.takeMessage())
			return
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			yield(nil, err)
			return
		}
	}
}

func unquoteFrom(line []byte) []byte {
	if len(line) > 0 && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), fromPrefix) {
		return line[1:]
	}
	return line
}

// A spool gathers one message, and forgets it once it passes MaxSize.
type spool struct {
	data []byte
	size int
}

// smallMessage is the size up to which a spool grows by steps and is reused.
const smallMessage = 4 << 20

func (s *spool) add(p []byte) {
	s.size += len(p)
	if s.size > MaxSize {
		return
	}
	if s.size > smallMessage && s.size > cap(s.data) {
		// Growing by steps would leave several times the message's size as garbage.
		// Collecting first lets this message take the last large one's memory.
		runtime.GC()
		s.data = append(make([]byte, 0, MaxSize), s.data...)
	}
	s.data = append(s.data, p...)
}

func (s *spool) Write(p []byte) (int, error) {
	s.add(p)
	return len(p), nil
}

// take returns what was gathered and empties the spool.
func (s *spool) take() ([]byte, error) {
	data, size := s.data, s.size
	s.data, s.size = data[:0], 0
	switch {
	case size > MaxSize:
		return nil, ErrTooLarge
	case size > smallMessage:
		s.data = nil
		return data, nil
	}
	return bytes.Clone(data), nil
}

// takeMessage is take without the blank line that an mbox puts after each message.
func (s *spool) takeMessage() ([]byte, error) {
	data, err := s.take()
	for _, eol := range []string{"\r\n", "\n"} {
		if bytes.HasSuffix(data, []byte("\n"+eol)) {
			return data[:len(data)-len(eol)], err
		}
	}
	return data, err
}
