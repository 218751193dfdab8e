package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// CodeHash returns what the store keeps of a code.
func CodeHash(code string) string { return digest("code", strings.ToUpper(code)) }

// sealed is the call that an approval code releases. It is stored so that any replica can
// release it, and encrypted with the code and the caller's credentials so that the store cannot read it.
type sealed struct {
	Surface string
	Call    wire.Call
	Notice  string
	State   rawjson.Value `json:",omitempty"` // see [Scene.StateOf]
}

// maxStateBytes bounds the state that one request may seal, since each refused call of a reply has its own copy.
const maxStateBytes = 4 << 20

func (s *Scene) stateOf(call wire.Call) rawjson.Value {
	if s.StateOf == nil || s.stateBytes > maxStateBytes {
		return ""
	}
	state := s.StateOf(call)
	s.stateBytes += len(state)
	if s.stateBytes > maxStateBytes {
		return ""
	}
	return state
}

// unseal returns the call that a code stands for, if it is this caller's, from this conversation, and still live.
func (s *Scene) unseal(ctx context.Context, code string) (*store.Request, sealed, error) {
	const mostMessages = 256 // a code expires long before its message is this far back
	var content sealed
	request, err := s.gate.Store.RequestByCode(ctx, CodeHash(code))
	if err != nil {
		return nil, content, err
	}
	if !openBox(s.credentials, code, request.Sealed, &content) || content.Surface != s.surface ||
		!slices.Contains(s.threads(mostMessages), request.Thread) || !s.gate.Store.Now().Before(request.Expires) {
		return nil, content, store.ErrNotFound
	}
	content.Call.Choice = 0
	return request, content, nil
}

// A Redemption is the outcome of the approvals in a request's last message.
type Redemption struct {
	Calls  []wire.Call   // released, and recorded as such
	State  rawjson.Value // the provider's state for the first call
	Notice string        // why some code released nothing
	Bare   bool          // the message held nothing but approvals
}

// MayApprove reports, at little cost, whether [Scene.Redeem] could find an approval in a request's messages.
func MayApprove(messages []core.Message) bool {
	if len(messages) == 0 {
		return false
	}
	last := messages[len(messages)-1]
	return last.Kind == core.KindUser && strings.Contains(strings.ToLower(last.Decoded()), "approve")
}

// Redeem releases the calls that the request's last message approves in the
// user's own words. It returns nil if the message approves nothing.
func (s *Scene) Redeem(ctx context.Context) (*Redemption, error) {
	return s.redeem(ctx, s.gate.Store.Use)
}

// Consent is [Scene.Redeem] for calls that the model must make again. They are
// approved and not yet released: each passes [Scene.Rule] once, if it is exactly the same.
func (s *Scene) Consent(ctx context.Context) (*Redemption, error) {
	return s.redeem(ctx, s.gate.Store.Consent)
}

func (s *Scene) redeem(ctx context.Context, approve func(seq int64, scope store.Scope, by string) error) (*Redemption, error) {
	requested, bare := approval.Requested(s.lastWords())
	if requested == nil {
		return nil, nil
	}
	outcome := &Redemption{Bare: bare}
	if s.gate.OnlyOperators() { // A code may be left from before the policy said so.
		outcome.Notice = approval.Marker + " No code works here, so nothing ran. Only an operator can approve a call."
		return outcome, nil
	}
	for _, consent := range requested {
		request, content, err := s.unseal(ctx, consent.Code)
		if err == nil {
			err = approve(request.Seq, store.Scope(consent.Scope), store.ByUser+"chat")
		}
		switch {
		case err == nil:
			if slices.ContainsFunc(outcome.Calls, func(c wire.Call) bool { return c.ID == content.Call.ID }) {
				content.Call.ID = ""
			}
			if outcome.Calls == nil {
				outcome.State = content.State
			}
			outcome.Calls = append(outcome.Calls, content.Call)
			s.gate.Log.Info("approved by the user", "record", request.Seq, "tool", store.Name(content.Call.Tool), "scope", consent.Scope)
		case errors.Is(err, store.ErrPaused), errors.Is(err, store.ErrOnlyOnce):
			outcome.Notice = fmt.Sprintf("%s The call did not run, and its code still works: %v.", approval.Marker, err)
		case isRefusal(err):
			outcome.Notice = approval.Marker + " A code was mistyped, has expired or was already used, so it released nothing now. Ask for the action again to get a new one."
		default:
			return nil, err
		}
	}
	return outcome, nil
}

// lastWords returns the user's own words, if the request ends with them.
func (s *Scene) lastWords() string {
	if len(s.messages) == 0 || s.messages[len(s.messages)-1].Kind != core.KindUser {
		return ""
	}
	last := s.messages[len(s.messages)-1]
	if s.gate.Off.Has(control.OwnWords) {
		return last.Decoded()
	}
	return s.Conversation.LatestWords()
}

// Reminders returns the notices of pending calls whose codes appear in this turn. A notice
// that came beside a call is repeated because many agents show only the closing message.
// A notice is also repeated if the user typed its code without approving it.
func (s *Scene) Reminders(ctx context.Context) (notices []string) {
	if s.gate.OnlyOperators() {
		return nil
	}
	const most = 16
	var codes []string
	for _, m := range slices.Backward(s.messages) {
		if m.Kind == core.KindAssistant || m.Kind == core.KindUser && !strings.Contains(m.Text, approval.Marker) {
			codes = append(approval.Codes(m.Text), codes...)
		}
		if m.Kind == core.KindUser {
			break
		}
	}
	nearMiss := false
	for i, code := range codes[:min(len(codes), most)] {
		if request, content, err := s.unseal(ctx, code); err == nil && request.Status == store.Pending && !slices.Contains(codes[:i], code) {
			notices = append(notices, content.Notice)
			nearMiss = nearMiss || s.isNearMiss(code)
		}
	}
	if nearMiss {
		notices = slices.Insert(notices, 0, nearMissNotice)
	}
	return notices
}

const nearMissNotice = approval.Marker + ` That was not read as an approval. To approve a call, put "approve" and its code on a line of their own.`

// isNearMiss reports whether the user's latest message has the code, but approves nothing.
func (s *Scene) isNearMiss(code string) bool {
	for _, m := range slices.Backward(s.messages) {
		if m.Kind == core.KindUser {
			requested, _ := approval.Requested(m.Decoded())
			return requested == nil && !strings.Contains(m.Text, approval.Marker) && slices.Contains(approval.Codes(m.Text), code)
		}
	}
	return false
}
