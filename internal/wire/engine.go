package wire

import (
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Codec tells an [Engine] how one API spells things. It decides nothing.
//
// To add an API, write a type that embeds an Engine and has these methods, and
// call [Engine.Init] in [API.Open]. The rest of [Exchange] then goes like this:
//
//   - ReadReply and ReadEvent give each part of a reply to [Engine.Add]. They
//     pass a part on only if it is not held, with its text filtered through
//     [Request.Prose], and they finish with [Engine.EndTurn].
//   - Reply and Finish spell the steps of [Engine.Closing].
//   - Approve makes an empty reply, to which Closing adds the approved calls.
type Codec interface {
	// Replay spells the last reply as history for the model. It also spells the
	// results that answer the reply's calls, each with its [Part.Feedback].
	Replay() (reply, results []rawjson.Value)
	// Say spells a message of plain text from the "user" or the "assistant".
	Say(role, text string) rawjson.Value
	// Continue spells the next request. Added is all that the retries have added
	// to the client's history, and results is the end of it that the provider has never seen.
	Continue(added, results []rawjson.Value) Pieces
	// Restart prepares to read another reply into the same answer to the client.
	Restart()
	// Spoke reports whether the client's answer already has text, from which later text must be set apart.
	Spoke() bool
}

// A Part is one block, item or call of a reply. A codec embeds it in a type that has what else it needs.
type Part struct {
	IsCall   bool
	Call     Call
	Held     bool   // The part waits for the verdicts. [Engine.Add] sets this.
	Feedback string // This tells the model why the call was refused. [Engine.Retry] sets it.
}

func (p *Part) part() *Part { return p }

// AnyPart is a [Part], or a pointer to a type that embeds one.
type AnyPart interface{ part() *Part }

// An Engine holds a reply's calls until they are judged, asks the model again
// after a refusal, and puts what remains in order. Every API shares it.
type Engine[P AnyPart] struct {
	Req   Request
	Parts []P   // These are the parts of the last reply. The codec empties the list when another begins.
	Turn  *Turn // This is the last whole reply, or nil if the model has not answered.

	codec Codec
	added []rawjson.Value
}

// Init prepares the engine for a request with this body.
func (e *Engine[P]) Init(body string, codec Codec) {
	e.Req = NewRequest(body)
	e.codec = codec
}

// Request implements [Exchange].
func (e *Engine[P]) Request() *Request { return &e.Req }

// EndOfStream implements [Exchange] for an API whose replies always have a last event.
func (*Engine[P]) EndOfStream() (*Turn, error) { return nil, ErrCut }

// Add takes the reply's next part. It holds every part from the first call on,
// so that the client gets the parts in the order that the model wrote them.
func (e *Engine[P]) Add(p P) error {
	part := p.part()
	if len(e.Parts) == MaxParts {
		if part.IsCall {
			return ErrManyCalls
		}
		return fmt.Errorf("it has too many parts; the limit is %d", MaxParts)
	}
	followsHeld := len(e.Parts) > 0 && e.Parts[len(e.Parts)-1].part().Held
	part.Held = part.IsCall || followsHeld
	e.Parts = append(e.Parts, p)
	return nil
}

// EndTurn adds the reply's calls to turn, and returns it for judging.
func (e *Engine[P]) EndTurn(turn Turn) *Turn {
	for _, p := range e.Parts {
		if part := p.part(); part.IsCall {
			turn.Calls = append(turn.Calls, part.Call)
		}
	}
	e.Turn = &turn
	return e.Turn
}

// Retry implements [Exchange].
func (e *Engine[P]) Retry(feedback []string) Pieces {
	for _, p := range e.Parts {
		if part := p.part(); part.IsCall {
			part.Feedback = feedback[0]
			feedback = feedback[1:]
		}
	}
	return e.askAgain(e.codec.Replay())
}

// RetryInProse implements [Exchange].
func (e *Engine[P]) RetryInProse(said, told string) Pieces {
	return e.askAgain([]rawjson.Value{e.codec.Say("assistant", said)}, []rawjson.Value{e.codec.Say("user", told)})
}

func (e *Engine[P]) askAgain(reply, results []rawjson.Value) Pieces {
	e.added = slices.Concat(e.added, reply, results)
	e.codec.Restart()
	if e.codec.Spoke() {
		e.Req.Prose(0).NewParagraph()
	}
	return e.codec.Continue(e.added, results)
}

// A StepKind says what a [Step] does to the client's answer.
type StepKind int

// The kinds of step. The zero value sends nothing.
const (
	DropCall    StepKind = iota // Part is a call that may not run.
	AddText                     // Text is argfence's notice, or text that was held.
	PassPart                    // Part was held only because it followed a call.
	ReleaseCall                 // Call may run, with the arguments that it has here.
)

// A Step is one thing that happens at the end of the client's answer.
type Step[P AnyPart] struct {
	Kind      StepKind
	Text      string
	Part      P
	Call      Call
	Rewritten bool // The released call has other arguments than the model wrote.
}

// Closing returns the steps that end a choice: the notice, then the held parts
// in their order, then any calls that a user approved. A call is released only
// if the outcome has it.
func (e *Engine[P]) Closing(o Outcome, choice int, spoke bool) (steps []Step[P]) {
	if text := o.Addition(choice, spoke); text != "" {
		steps = append(steps, Step[P]{Kind: AddText, Text: text})
	}
	allowed := slices.DeleteFunc(slices.Clone(o.Calls), func(c Call) bool { return c.Choice != choice })
	for _, p := range e.Parts {
		switch part := p.part(); {
		case !part.Held, part.Call.Choice != choice:
		case !part.IsCall:
			steps = append(steps, Step[P]{Kind: PassPart, Part: p})
		case len(allowed) > 0 && allowed[0].Raw == part.Call.Raw && allowed[0].ID == part.Call.ID:
			steps = append(steps, Step[P]{Kind: ReleaseCall, Call: allowed[0], Rewritten: allowed[0].Arguments != part.Call.Arguments})
			allowed = allowed[1:]
		default:
			steps = append(steps, Step[P]{Kind: DropCall, Part: p})
		}
	}
	for _, approved := range allowed {
		steps = append(steps, Step[P]{Kind: ReleaseCall, Call: approved})
	}
	return steps
}
