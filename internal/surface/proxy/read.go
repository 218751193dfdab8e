package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var errTooLarge = errors.New("it is over the size limit, which --max-body raises")

// A chunk is as much as one call to the system reads or writes of a body.
const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// readAll returns a decompressed body of at most limit bytes. The claimed length
// is negative if it is unknown. It asks reserve before it takes more memory.
func readAll(body io.Reader, header http.Header, claimed int64, limit int, reserve func(bytes int) error) (string, error) {
	if claimed > int64(limit) {
		return "", errTooLarge
	}
	decoded, err := decode(body, header)
	if err != nil {
		return "", err
	}
	defer decoded.Close()
	text, room := new(strings.Builder), 0
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	for {
		n, readErr := decoded.Read(chunk[:])
		needed := text.Len() + n
		if needed > limit {
			return "", errTooLarge
		}
		if needed > room {
			larger := roomFor(needed, int(claimed), limit)
			if err := reserve(larger - room); err != nil {
				return "", err
			}
			text = withRoom(text.String(), larger)
			room = larger
		}
		text.Write(chunk[:n])
		if errors.Is(readErr, io.EOF) {
			return text.String(), nil
		}
		if readErr != nil {
			return "", readErr
		}
	}
}

// roomFor returns the next capacity for a body. A long body gets its memory in
// steps as its bytes arrive, so that a false Content-Length cannot claim much.
func roomFor(needed, claimed, limit int) int {
	if needed <= claimed {
		return min(claimed, max(8*needed, 2<<20))
	}
	return min(max(2*needed, 4<<10), limit)
}

// withRoom returns a new builder that holds text. Growing the old one would double its capacity as well.
func withRoom(text string, room int) *strings.Builder {
	b := new(strings.Builder)
	b.Grow(room)
	b.WriteString(text)
	return b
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
