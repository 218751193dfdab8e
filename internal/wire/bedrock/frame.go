package bedrock

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// exception starts the name of an event that is framed as an exception.
const exception = "exception:"

// maxHeaders limits the bytes of a frame's headers. Bedrock's take about a hundred.
const maxHeaders = 8 << 10

var errHeaders = fmt.Errorf("a frame's headers are over the limit of %d KiB", maxHeaders>>10)

// Framing implements [wire.Framed]. One goroutine at a time may use its Append.
func (API) Framing() wire.Framing {
	encoder := eventstream.NewEncoder()
	return wire.Framing{ContentType: "application/vnd.amazon.eventstream", Read: readFrames, Append: func(e sse.Event, b []byte) []byte {
		class, header := "event", ":event-type"
		name, failed := strings.CutPrefix(e.Name, exception)
		if failed {
			class, header = "exception", ":exception-type"
		}
		out := bytes.NewBuffer(b)
		_ = encoder.Encode(out, eventstream.Message{Payload: []byte(e.Data), Headers: eventstream.Headers{ // A buffer cannot fail, and names are short.
			{Name: header, Value: eventstream.StringValue(name)},
			{Name: ":content-type", Value: eventstream.StringValue("application/json")},
			{Name: ":message-type", Value: eventstream.StringValue(class)},
		}})
		return out.Bytes()
	}}
}

func readFrames(r io.Reader, limit int) iter.Seq2[sse.Event, error] {
	return func(yield func(sse.Event, error) bool) {
		source, decoder, payload := bufio.NewReader(r), eventstream.NewDecoder(), make([]byte, 2<<10)
		for {
			lengths, err := source.Peek(8)
			if len(lengths) == 0 && errors.Is(err, io.EOF) {
				return
			}
			// The decoder has no limit of its own, so check the lengths that the frame claims.
			var frame eventstream.Message
			switch {
			case err != nil:
			case int64(binary.BigEndian.Uint32(lengths)) > int64(limit):
				err = sse.ErrTooLong
			case binary.BigEndian.Uint32(lengths[4:]) > maxHeaders:
				err = errHeaders
			default:
				frame, err = decoder.Decode(source, payload)
			}
			if !yield(eventOf(frame), err) || err != nil {
				return
			}
		}
	}
}

func eventOf(frame eventstream.Message) sse.Event {
	header := func(name string) string {
		text, _ := frame.Headers.Get(name).(eventstream.StringValue)
		return string(text)
	}
	switch header(":message-type") {
	case "event":
		return sse.Event{Name: header(":event-type"), Data: string(frame.Payload)}
	case "exception":
		return sse.Event{Name: exception + header(":exception-type"), Data: string(frame.Payload)}
	}
	message := rawjson.Marshal(header(":error-code") + ": " + header(":error-message"))
	return sse.Event{Name: exception + "internalServerException", Data: `{"message":` + string(message) + "}"}
}
