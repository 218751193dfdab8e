package proxy

import (
	"io"
	"strings"

	"github.com/argfence/argfence/internal/wire"
)

// upload returns a request's body. A large request is sent while it is still
// being checked, so its last byte waits for mayEnd. If mayEnd fails, the
// upstream never gets a whole request and cannot act on it.
func upload(body wire.Pieces, mayEnd func() error) io.ReadCloser {
	if body.Len() < minOverlapped {
		return io.NopCloser(strings.NewReader(body.String()))
	}
	all := io.MultiReader(strings.NewReader(body.Before), strings.NewReader(body.New), strings.NewReader(body.After))
	end := readFunc(func(p []byte) (int, error) {
		if err := mayEnd(); err != nil {
			return 0, err
		}
		return all.Read(p)
	})
	return io.NopCloser(io.MultiReader(io.LimitReader(all, int64(body.Len()-1)), end))
}
