// Package ollama speaks Ollama's own chat API, POST /api/chat.
package ollama

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// API is Ollama's dialect.
type API struct {
	ByOrder bool // Results are trusted to come in their calls' order. Only the scorecard sets this.
}

type exchange struct {
	wire.Engine[*wire.Part] // Only calls are parts, since a reply has one text.

	model    rawjson.Value
	messages rawjson.Value // This is the request's array, within its body.

	last              chunk  // This is the whole of a plain reply, or the chunk that ended a stream.
	content, thinking []byte // The model wrote these in the current try. They are still escaped.
	midThought        bool   // The filter may still hold part of the thinking.
	spoke             bool   // A stream's client has received some content.
}

// Name implements [wire.API].
func (API) Name() string { return "ollama" }

// ErrorBody implements [wire.API]. Clients take "error" for a string, so the code and the report stand beside it.
func (API) ErrorBody(e *wire.Error) string {
	return string(rawjson.Marshal(map[string]string{"error": e.Message, "code": e.Code}).Set("argfence", e.Report))
}

// ErrorEvent implements [wire.API].
func (api API) ErrorEvent(e *wire.Error) sse.Event { return sse.Event{Data: api.ErrorBody(e)} }

// KeepAlive returns a chunk with no text, because the Python SDK fails on a blank line.
func (x *exchange) KeepAlive() string {
	return string(appendLine(x.event(emptyMessage), nil))
}

const emptyMessage rawjson.Value = `{"role":"assistant","content":""}`

// envelope returns a chunk that argfence makes itself, which does not end the reply.
func (x *exchange) envelope(message rawjson.Value) rawjson.Value {
	now := rawjson.Value(time.Now().UTC().Format(time.RFC3339Nano))
	return `{"model":` + cmp.Or(x.model, `""`) + `,"created_at":"` + now + `","message":` + message + `,"done":false}`
}

func (x *exchange) event(message rawjson.Value) sse.Event {
	return sse.Event{Data: string(x.envelope(message))}
}

// Framing implements [wire.Framed]: each line is one JSON document.
func (API) Framing() wire.Framing {
	return wire.Framing{ContentType: "application/x-ndjson", Read: readLines, Append: appendLine, ReadsPlain: true}
}

func readLines(r io.Reader, limit int) iter.Seq2[sse.Event, error] {
	return func(yield func(sse.Event, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, limit)
		searched := 0 // A long line arrives in many reads, and no byte of it is searched twice.
		lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
				searched = len(data)
				return 0, nil, nil
			}
			searched = 0
			return bufio.ScanLines(data, atEOF)
		})
		for lines.Scan() {
			line := bytes.TrimSpace(lines.Bytes())
			if len(line) > 0 && !yield(sse.Event{Data: string(line)}, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(sse.Event{}, sse.ErrTooLong)
		} else if err != nil {
			yield(sse.Event{}, err)
		}
	}
}

// lineEnds has each character that valid JSON may hold and that some client takes for the end
// of a line, with another spelling. The first two stand only between tokens, and the others only in strings.
var lineEnds = [][2]string{{"\n", " "}, {"\r", " "}, {"\u0085", `\u0085`}, {"\u2028", `\u2028`}, {"\u2029", `\u2029`}}

func appendLine(event sse.Event, b []byte) []byte {
	line := event.Data
	for _, end := range lineEnds {
		line = strings.ReplaceAll(line, end[0], end[1])
	}
	return append(append(b, line...), '\n')
}
