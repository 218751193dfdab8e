package mail

import (
	"bytes"
	"regexp"
)

const (
	minStripped = 16 << 10 // a smaller mail is not worth a second pass
	base64Line  = 60       // the shortest that programs write; most write 76
)

var (
	binaryType = regexp.MustCompile(`(?m)^content-type:\s*((?:image|audio|video|application)/[\w.+-]+)`)
	readType   = regexp.MustCompile(`[./](ics|eml)\b|=\?`) // an encoded file name could be either
)

// withoutAttachments drops the base64 of pictures and documents. Nothing reads
// them, and decoding one takes several times its size in memory.
func withoutAttachments(data []byte) []byte {
	if len(data) < minStripped {
		return data
	}
	var kept []byte
	from, at := 0, 0 // data[from:at] is yet to be kept
	header, dropping := -1, false
	for line := range bytes.Lines(data) {
		switch {
		case bytes.HasPrefix(line, []byte("--")):
			header, dropping = at, false
		case header >= 0 && len(bytes.TrimSpace(line)) == 0:
			header, dropping = -1, isUnread(bytes.ToLower(data[header:at]))
		case dropping && len(line) > base64Line && bytes.IndexByte(line, ' ') < 0:
			kept = append(kept, data[from:at]...)
			from = at + len(line)
		}
		at += len(line)
	}
	if from == 0 {
		return data
	}
	return append(kept, data[from:]...)
}

// isUnread reports whether a part's header, in lower case, is that of a binary file in base64.
func isUnread(header []byte) bool {
	kind := binaryType.FindSubmatch(header)
	if kind == nil || !bytes.Contains(header, []byte("base64")) {
		return false
	}
	vague := string(kind[1]) == "application/octet-stream" || string(kind[1]) == "application/ics"
	return !vague || !readType.Match(header)
}
