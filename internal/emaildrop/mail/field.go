package mail

import (
	"slices"
	"strings"
)

// fieldName returns the name, in lower case, of the header field that data starts with.
func fieldName(data []byte) (string, bool) {
	for i, c := range data {
		switch {
		case c == ':':
			return strings.ToLower(string(data[:i])), i > 0
		case c <= ' ' || c > '~':
			return "", false
		}
	}
	return "", false
}

// isTransportField reports whether name is a field that programs write and people do not.
func isTransportField(name string) bool {
	return strings.HasPrefix(name, "x-") || slices.Contains([]string{
		"received", "return-path", "delivered-to", "message-id", "mime-version", "content-type",
		"content-transfer-encoding", "in-reply-to", "references", "dkim-signature",
	}, name)
}

// isAnnouncementField reports whether name is a label that people write in a notice.
func isAnnouncementField(name string) bool {
	return slices.Contains([]string{"time", "place", "where", "when", "venue", "location", "room", "note"}, name)
}
