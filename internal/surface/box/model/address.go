package model

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// mayBeFetched reports whether some server could take a string for an address, given its key.
// Under a key for an address or for a file's bytes, whatever is not plainly inline counts.
func mayBeFetched(key string, v rawjson.Value) bool {
	text := v.Text()
	switch {
	case text == "":
		return false
	case key == "ref_id":
		return strings.Trim(text, alphanumerics) != "" // The provider's own references look like turn0search1.
	case strings.HasSuffix(key, "url"), strings.HasSuffix(key, "uri"), strings.HasSuffix(key, "urls"), key == "source", key == "image", key == "video":
		return !isDataURL(text)
	case key == "data", key == "file_data":
		return !isDataURL(text) && !isBase64(text)
	}
	return looksLikeAddress(text)
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func isBase64(text string) bool { return strings.TrimLeft(text, alphanumerics+"+/=-_\r\n") == "" }

// isDataURL is strict, because some gateways fetch any value that has "https://" somewhere in it.
func isDataURL(text string) bool {
	rest, isData := strings.CutPrefix(text, "data:")
	mediaType, data, isEncoded := strings.Cut(rest, ";base64,")
	return isData && isEncoded && strings.TrimLeft(mediaType, alphanumerics+"/+.-;=") == "" && isBase64(data)
}

// looksLikeAddress reports whether a text begins as a URL does, for a parser as lenient as a browser's.
func looksLikeAddress(text string) bool {
	scheme, rest, found := strings.Cut(text, ":")
	if !found {
		return false
	}
	scheme = strings.Map(func(r rune) rune {
		if r <= ' ' {
			return -1
		}
		return r
	}, scheme)
	if strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https") {
		return true
	}
	return scheme != "" && strings.TrimLeft(scheme, alphanumerics+"+.-") == "" && strings.HasPrefix(rest, "//")
}
