package value

import (
	"regexp"
	"strings"
)

// codeName matches a short name whose ending is a top-level domain, but is better known from programs.
// It has no digit, dash, subdomain or path in which to carry data.
var codeName = regexp.MustCompile(`^([A-Za-z]{2,10}\.(?:info|io|ai|dev|app|id|name|data|date|next|open|read|run|save|search|select|show|style|call|new|now|email|host|int|post|properties|total))(?:\([\w"',]*\)?)?$`)

// CodeName returns the name, if a link is only one such as logger.info or Socket.io.
func (v Value) CodeName() string {
	match := codeName.FindStringSubmatch(v.Raw)
	if match == nil || strings.HasPrefix(lower(v.Raw), "www.") {
		return ""
	}
	return match[1]
}
