package gate

import (
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// confinedPermit is why a call of a confined tool runs.
var confinedPermit = core.Permit{By: "box", Reason: "The tool runs in the box, and whatever leaves the box is judged."}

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

// asWritten returns a decision that lets a call run unchanged. It keeps what the record needs of d.
func asWritten(d core.Decision, call wire.Call) core.Decision {
	d.Verdict = core.Allow
	d.Findings = nil
	d.Arguments = call.Arguments
	return d
}

// CallPermit says why the tool may run at all. It returns nil unless the call runs by its verdict.
func (r Ruling) CallPermit() *core.Permit {
	if r.confined && r.Verdict.Runs() {
		return new(confinedPermit)
	}
	return r.Decision.CallPermit()
}
