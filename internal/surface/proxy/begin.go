package proxy

import (
	"errors"
	"net/http"
	"slices"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/prosecall"
)

// A request of at least this size is checked while it is being sent. Its last byte waits,
// so the upstream cannot act on one that argfence refuses.
const minOverlapped = 128 << 10

// errRecalled stops an upload when checking shows that the request must be changed, or that argfence can answer it alone.
var errRecalled = errors.New("the request was recalled")

// begin returns the model's first reply, or nothing if the request needs none.
func (s *session) begin() (*wire.Turn, error) {
	text := s.body.text
	if len(text) >= minOverlapped {
		// The request is parsed while it is searched for codes.
		go s.opened() //nolint:errcheck // the calls to s.opened below get the error
	}
	s.codes = approval.Codes(text)
	first := wire.Whole(approval.Without(text, s.codes))
	if len(text) >= minOverlapped {
		s.mayEnd = func() error {
			if err := s.opened(); err != nil || s.request.Body == text && !gate.MayApprove(s.request.Messages) {
				return err
			}
			return errRecalled
		}
		if turn, err := s.ask(first, false); !errors.Is(s.mayEnd(), errRecalled) {
			return turn, err
		}
	}
	s.mayEnd = s.opened
	if err := s.opened(); err != nil {
		return nil, err
	}
	if s.request.Body != text { // A repair may have added stored text.
		s.codes = approval.Codes(s.request.Body)
		first = wire.Whole(approval.Without(s.request.Body, s.codes))
	}
	if gate.MayApprove(s.request.Messages) && s.Box == nil {
		if s.request.Reviewed {
			return s.askForApproved(first)
		}
		if handled, err := s.releaseApproved(); handled {
			return nil, err
		}
	}
	return s.ask(first, false)
}

// withoutCodes returns a body with its approval codes hidden from the model.
func (s *session) withoutCodes(body wire.Pieces) wire.Pieces {
	codes := slices.Concat(s.codes, approval.Codes(body.New))
	return wire.Pieces{Before: approval.Without(body.Before, codes), New: approval.Without(body.New, codes), After: approval.Without(body.After, codes)}
}

// askForApproved has the model make the approved calls again. The client runs a call only
// with the provider's own verdict on it, and argfence must not invent one.
func (s *session) askForApproved(unchanged wire.Pieces) (*wire.Turn, error) {
	if err := s.staged(); err != nil {
		return nil, err
	}
	approved, err := s.scene.Consent(s.r.Context())
	if err != nil {
		return nil, s.unrecorded(err)
	}
	if approved == nil || approved.Calls == nil && !approved.Bare {
		return s.ask(unchanged, false)
	}
	if approved.Calls == nil {
		s.exchange.Approve(nil)
		return nil, s.deliver(wire.Outcome{Changed: true, Notices: map[int]string{0: approved.Notice}})
	}
	told := approval.Marker + " The user approved the calls below. Make each again now, with exactly these arguments; any change needs a new approval."
	for _, call := range approved.Calls {
		told += "\n" + call.Tool + " " + call.Arguments
	}
	return s.ask(s.withoutCodes(s.exchange.RetryInProse("Which calls were approved?", told)), false)
}

// releaseApproved answers a request whose last message approves refused calls.
// The model is not asked: it might not make exactly the same call again.
func (s *session) releaseApproved() (handled bool, err error) {
	if err := s.staged(); err != nil {
		return true, err
	}
	redeemed, err := s.scene.Redeem(s.r.Context())
	switch {
	case err != nil:
		return true, s.unrecorded(err)
	case redeemed == nil, redeemed.Calls == nil && !redeemed.Bare:
		return false, nil
	case redeemed.Calls == nil && s.request.Structured:
		return true, &wire.Error{Status: http.StatusForbidden, Code: "argfence_bad_code", Message: redeemed.Notice, Report: "{}"}
	}
	outcome := wire.Outcome{Changed: true, Calls: redeemed.Calls}
	if !s.request.Structured {
		outcome.Notices = map[int]string{0: redeemed.Notice}
	}
	if s.script == nil && slices.ContainsFunc(outcome.Calls, prosecall.Is) { // The prompt has changed since the call was refused.
		s.script = new(prosecall.Script)
	}
	if x, ok := s.exchange.(wire.Carrying); ok {
		x.Restore(redeemed.State)
	}
	s.exchange.Approve(outcome.Calls)
	return true, s.deliver(outcome)
}
