// Package textfile reads text files as editors and shells save them.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest text that is read, in bytes.
const MaxSize = 512 << 20

// Read returns a file's text in UTF-8. The name "-" stands for standard input.
func Read(name string) (string, error) { return ReadUpTo(name, MaxSize) }

// ReadUpTo is [Read] for a text of at most limit bytes, a whole number of MiB.
func ReadUpTo(name string, limit int) (string, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		file, err = os.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
	}
	data, err := readUpTo(name, file, NewReader(file), limit)
	return string(data), err
}

// ReadBytes returns a file as it is on disk, if it has at most limit bytes, a whole number of MiB.
func ReadBytes(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readUpTo(name, file, file, limit)
}

// readUpTo reads content, which comes from file. A file that is plainly too large is refused unread.
func readUpTo(name string, file *os.File, content io.Reader, limit int) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is over the limit of %d MiB", name, limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(content, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge
	}
	return data, err
}

// NewReader turns r's text into UTF-8, going by its byte order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
