package gate

import (
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// confines reports whether a sandbox holds whatever the call does. Broken JSON is
// refused even so, because the client would get an empty object in its place.
func (s *Scene) confines(call wire.Call) bool {
	if s.confined == nil || !s.confined(call.Tool) {
		return false
	}
	if call.RawText || call.Arguments == "" {
		return true
	}
	_, err := rawjson.ParseStrict(call.Arguments)
	return err == nil
}
