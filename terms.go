package argfence

import "github.com/argfence/argfence/internal/core"

// A Verdict says what may happen to a call. The zero value is [Block]. Its method
// Runs reports whether the call may run without anyone's approval.
type Verdict = core.Verdict

// The verdicts, strictest first.
const (
	Block  = core.Block  // do not run the call
	Ask    = core.Ask    // run it only if a person approves
	Redact = core.Redact // run it with [Decision.Arguments], which has secrets removed
	Allow  = core.Allow  // run it
)

// A Rule is one of the checks that a call must pass.
type Rule = core.Rule

// The rules. docs/policy.md has their exact terms.
const (
	Malformed = core.Malformed // the call cannot be read one way only; no policy or approval lifts this
	P1        = core.P1        // the tool was not asked for
	P2        = core.P2        // a destination came from untrusted text, or from nowhere
	P3        = core.P3        // private data may go where the user did not send it
	P4        = core.P4        // an action's target or size was not the user's choice
	P5        = core.P5        // the call writes instructions for later sessions
	P6        = core.P6        // a secret is leaving
	P7        = core.P7        // a fact is written in no source
)

// An Origin is where a value came from. A value gets the first that fits.
type Origin = core.Origin

// The origins. Granted and user values are called named.
const (
	OriginGranted   = core.OriginGranted   // the policy, the grant, an approval or the tool's schema permits it
	OriginUser      = core.OriginUser      // the user typed it, or named the trusted record that holds it
	OriginTrusted   = core.OriginTrusted   // it stands in a field that the policy trusts
	OriginUntrusted = core.OriginUntrusted // it stands in untrusted text
	OriginModel     = core.OriginModel     // it was found nowhere
	OriginUntraced  = core.OriginUntraced  // the verdict did not need it, and the limit on searching was reached
)

// A Role is what an argument does.
type Role = core.Role

// The roles.
const (
	Destination = core.Destination // who or where data goes
	Target      = core.Target      // what is acted on
	Content     = core.Content     // what the model may choose freely
	Grounded    = core.Grounded    // a fact that must be written in a source
)

// An Effect is the most that a tool can do.
type Effect = core.Effect

// The effects.
const (
	Read         = core.Read
	Write        = core.Write // can be undone, or only sends a message
	Irreversible = core.Irreversible
)
