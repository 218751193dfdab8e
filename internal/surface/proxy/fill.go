package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var errTooLarge = errors.New("it is over the size limit")

// fill appends a body of at most limit bytes, decoded, and asks take before it makes more room.
func fill(text []byte, body io.Reader, header http.Header, length int64, limit int, take func(bytes int) error) ([]byte, error) {
	if length > int64(limit) {
		return nil, errTooLarge
	}
	decoded, err := decode(body, header)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	for {
		if len(text) == cap(text) {
			room := roomFor(len(text), int(length), limit)
			if err := take(room - cap(text)); err != nil {
				return nil, err
			}
			text = append(make([]byte, 0, room), text...)
		}
		n, err := decoded.Read(text[len(text):cap(text)])
		text = text[:len(text)+n]
		switch {
		case len(text) > limit:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return text, nil
		case err != nil:
			return nil, err
		}
	}
}

// roomFor returns the next capacity for a body. A claimed length gets its memory
// in steps, as the bytes arrive, and a little more for the conversation's next request.
func roomFor(have, claimed, limit int) int {
	if have < claimed {
		return min(claimed+claimed/16, max(8*have, 2<<20), limit) + 1
	}
	return min(max(2*have, 4<<10), limit) + 1
}

func decode(body io.Reader, header http.Header) (io.ReadCloser, error) {
	switch encoding := strings.ToLower(strings.Join(header["Content-Encoding"], ",")); encoding {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return nil, fmt.Errorf("its encoding %.40q is not supported; use gzip, zstd or none", encoding)
	}
}

// maxWindow is the most that RFC 9659 lets a zstd body ask its reader to hold.
const maxWindow = 8 << 20
