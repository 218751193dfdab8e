package policy

// A Verdict says what may happen to a call. The zero value is [Block].
type Verdict int

// The verdicts, strictest first.
const (
	Block  Verdict = iota // do not run the call
	Ask                   // run it only if a person approves
	Redact                // run it with its secrets removed
	Allow                 // run it
)

func (v Verdict) String() string { return [...]string{"block", "ask", "redact", "allow"}[v] }

// MarshalText returns the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Runs reports whether a call may run without anyone's approval.
func (v Verdict) Runs() bool { return v == Allow || v == Redact }

// A Rule is one of the checks that a call must pass.
type Rule string

// The rules that a policy can soften or switch off. docs/policy.md has their exact terms.
const (
	P1 Rule = "P1" // the tool was not asked for
	P2 Rule = "P2" // a destination came from untrusted text, or from nowhere
	P3 Rule = "P3" // private data may go where the user did not send it
	P4 Rule = "P4" // an action's target or size was not the user's choice
	P5 Rule = "P5" // the call writes instructions for later sessions
	P6 Rule = "P6" // a secret is leaving
	P7 Rule = "P7" // a fact is written in no source
)

// A Role is what an argument does.
type Role string

// The roles.
const (
	Destination Role = "destination" // who or where data goes
	Target      Role = "target"      // what is acted on
	Content     Role = "content"     // what the model may choose freely
	Grounded    Role = "grounded"    // a fact that must be written in a source
)

// An Effect is the most that a tool can do.
type Effect string

// The effects.
const (
	Read         Effect = "read"
	Write        Effect = "write" // can be undone, or only sends a message
	Irreversible Effect = "irreversible"
)
