//go:build linux

package repo

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
)

const maxPath = 4095

var errIndex = errors.New("the box's index is damaged, split or sparse")

// cleanIndex checks each entry of an index file, and returns the file without
// its extensions. Git trusts an index's lengths and offsets, so it never gets
// one straight from the box. See gitformat-index(5).
func cleanIndex(data []byte, idSize int) ([]byte, error) {
	if len(data) < 12+idSize || string(data[:4]) != "DIRC" {
		return nil, errIndex
	}
	version := binary.BigEndian.Uint32(data[4:])
	if version < 2 || version > 4 {
		return nil, errIndex
	}
	body := data[:len(data)-idSize]
	rest := body[12:]
	var previous []byte
	for range binary.BigEndian.Uint32(data[8:]) {
		path, size := readIndexEntry(rest, previous, version, idSize)
		if size == 0 || bytes.Compare(previous, path) > 0 {
			return nil, errIndex
		}
		previous = path
		rest = rest[size:]
	}
	clean := slices.Clone(body[:len(body)-len(rest)])
	for len(rest) > 0 {
		// An extension whose name begins with a capital is only a cache.
		if len(rest) < 8 || rest[0] < 'A' || rest[0] > 'Z' || int64(binary.BigEndian.Uint32(rest[4:])) > int64(len(rest)-8) {
			return nil, errIndex
		}
		rest = rest[8+binary.BigEndian.Uint32(rest[4:]):]
	}
	if idSize == sha256.Size {
		sum := sha256.Sum256(clean)
		return append(clean, sum[:]...), nil
	}
	sum := sha1.Sum(clean)
	return append(clean, sum[:]...), nil
}

// readIndexEntry returns the path and size of the first entry, or size 0.
func readIndexEntry(data, previous []byte, version uint32, idSize int) (path []byte, size int) {
	const statSize, modeOffset, extended, lengthMask = 40, 24, 0x4000, 0xfff
	size = statSize + idSize + 2
	if len(data) < size+2 || !slices.Contains([]uint32{0o100644, 0o100755, 0o120000, 0o160000}, binary.BigEndian.Uint32(data[modeOffset:])) {
		return nil, 0
	}
	flags := binary.BigEndian.Uint16(data[size-2:])
	if flags&extended != 0 {
		size += 2
	}
	if version == 4 {
		// The path begins as the previous one does, less some bytes at its end.
		dropped, width := readOffset(data[size:])
		if width == 0 || dropped > len(previous) {
			return nil, 0
		}
		path = slices.Clone(previous[:len(previous)-dropped])
		size += width
	}
	name, _, isEnded := bytes.Cut(data[size:], []byte{0})
	path = append(path, name...)
	size += len(name) + 1
	if version != 4 {
		size = (size + 7) &^ 7
	}
	if !isEnded || size > len(data) || len(path) == 0 || len(path) > maxPath || len(path) != int(flags&lengthMask) {
		return nil, 0
	}
	return path, size
}

// readOffset reads Git's variable-width number, of at most two bytes.
func readOffset(data []byte) (value, width int) {
	switch {
	case len(data) > 0 && data[0] < 0x80:
		return int(data[0]), 1
	case len(data) > 1 && data[1] < 0x80:
		return (int(data[0]&0x7f)+1)<<7 | int(data[1]), 2
	}
	return 0, 0
}
