package proxy

import (
	"io"
	"strings"
)

// upload returns text as a request's body. A large request is sent while it is
// still being checked, so its last byte waits for mayEnd. If mayEnd fails, the
// upstream never gets a whole request and cannot act on it.
func upload(text string, mayEnd func() error) io.ReadCloser {
	if len(text) < minOverlapped {
		return io.NopCloser(strings.NewReader(text))
	}
	lastByte := strings.NewReader(text[len(text)-1:])
	end := readFunc(func(p []byte) (int, error) {
		if err := mayEnd(); err != nil {
			return 0, err
		}
		return lastByte.Read(p)
	})
	return io.NopCloser(io.MultiReader(strings.NewReader(text[:len(text)-1]), end))
}
