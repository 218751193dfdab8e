package value

import (
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// Both halves of a code name come from closed lists. If either were free, an outsider
// could register a domain that fits, and have the model spell it out as a lure.
const (
	codeOwners = `log|logger|logging|console|self|this|ctx|req|res|request|response|user|item|obj|row|node|event|error|err|` +
		`result|config|options|args|props|model|file|fs|os|db|df|plt|re|app|window|document|element|socket|system|java|` +
		`subprocess|asyncio|requests|datetime|application|gradle`
	codeMembers = `info|io|ai|dev|app|id|name|data|date|next|open|read|run|save|search|select|show|style|call|new|now|` +
		`email|host|int|post|properties|total`
)

// codeName matches a name whose ending is a top-level domain, but which is better known from programs.
var codeName = lazy.Regexp(`^((?i:` + codeOwners + `)\.(?:` + codeMembers + `))(?:\([\w"',]*\)?)?$`)

// CodeName returns the name, if a link is only one such as logger.info or Socket.io.
func (v Value) CodeName() string {
	match := codeName().FindStringSubmatch(v.Raw)
	if match == nil {
		return ""
	}
	return match[1]
}
