package proxy

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
)

// A request of this size is read while it is being sent. Its last byte waits,
// so the upstream cannot act on one that argfence refuses.
const minOverlapped = 128 << 10

// maxRetries is how often the model is asked again within one request.
const maxRetries = 2

// A session is one client request on a judged route.
type session struct {
	*Proxy
	client *client
	r      *http.Request
	route  string
	body   *Body

	opened   func() error // waits until the next three fields are set
	exchange wire.Exchange
	request  *wire.Request
	setting  setting
	staged   func() error // waits for the scene too
	scene    *gate.Scene

	line     *line        // of the last request to the model
	mayEnd   func() error // what an upload's last byte waits for
	streamed bool         // the upstream answers with events
	reply    string       // or else, its last reply
	stopped  []stopped    // every call so far that was refused or redacted
}

type stopped struct {
	gate.Ruling
	untold bool // the model got no feedback on it, since other calls of its reply went on
}

func (p *Proxy) guard(c *client, r *http.Request, route string) {
	body, failure := ReadBody(r, p.MaxBody)
	if failure != nil {
		c.fail(failure)
		return
	}
	defer body.Release()
	s := &session{Proxy: p, client: c, r: r, route: route, body: body}
	s.opened, s.staged = p.once(s.open), p.once(s.stage)
	defer s.staged() //nolint:errcheck // it only must have finished with the body
	if p.Gate.Observe {
		s.observe(s.staged())
	} else if err := s.run(); err != nil {
		if s.report(cmp.Or(s.staged(), err)); s.staged() == nil {
			_ = s.scene.Remember(gate.Legacy{Prose: s.request.Written()}) // The client may have part of the text, and has an error already.
		}
	}
}

// once returns step, to be run once. It may run beside the handler, so a panic becomes its error.
func (p *Proxy) once(step func() error) func() error {
	return sync.OnceValue(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = p.internalError(cause)
			}
		}()
		return step()
	})
}

// errRecalled ends an upload whose request turned out to need changes, or no model.
var errRecalled = errors.New("the request was recalled")

// run asks the model until it gives something that may pass, or has had its tries.
func (s *session) run() error {
	defer func() { s.line.hangUp() }()
	turn, err := s.begin()
	var outcome wire.Outcome
	for try := 0; turn != nil; try++ {
		if len(turn.Calls) > wire.MaxParts {
			return wire.ErrManyCalls
		}
		s.client.flush() // judging may wait for a person
		var plain wire.Outcome
		if s.scene.IfAllowed = nil; try == 0 {
			s.scene.IfAllowed = func(calls []wire.Call) gate.Legacy {
				plain = wire.Outcome{Changed: turn.Edited, Calls: calls}
				return s.legacy(plain)
			}
		}
		rulings, failure := s.scene.Rule(s.r.Context(), turn.Calls)
		if failure != nil {
			return s.unrecorded(failure)
		}
		if try == 0 && gate.AllAllowed(rulings) {
			s.send(plain)
			return nil
		}
		if outcome.Usage = wire.SumUsage(outcome.Usage, turn.Usage); turn.Edited {
			outcome.Changed = true
		}
		feedback := s.sort(rulings, &outcome)
		usable := len(outcome.Calls) > 0 || len(feedback) == 0
		if usable || turn.Final || try == maxRetries || slices.ContainsFunc(rulings, gate.Ruling.IsPaused) {
			if try == 0 {
				outcome.Usage = ""
			}
			return s.conclude(outcome, usable)
		}
		turn, err = s.ask(approval.Hide(s.exchange.Retry(feedback)), true)
		if _, rejected := errors.AsType[*rejection](err); rejected {
			s.log.Warn("the model could not be asked again", "error", err)
			return s.conclude(outcome, false)
		}
	}
	return err
}

// begin returns the model's first reply, or nothing if the request needs none.
func (s *session) begin() (*wire.Turn, error) {
	if text := s.body.text(); len(text) >= minOverlapped && approval.Codes(text) == nil {
		go s.staged() //nolint:errcheck // whoever waits for it gets the error
		s.mayEnd = func() error {
			if err := s.opened(); err != nil || s.request.Body == text && !gate.MayApprove(s.request.Messages) {
				return err
			}
			return errRecalled
		}
		if turn, err := s.ask(text, false); !errors.Is(s.mayEnd(), errRecalled) {
			return turn, err
		}
	}
	s.mayEnd = s.opened
	if err := s.opened(); err != nil {
		return nil, err
	}
	if gate.MayApprove(s.request.Messages) {
		if handled, err := s.releaseApproved(); handled {
			return nil, err
		}
	}
	return s.ask(approval.Hide(s.request.Body), false)
}

// unrecorded is the error for calls that could not be recorded. Its cause may
// name the database, so only the log has it.
func (p *Proxy) unrecorded(cause error) *wire.Error {
	p.log.Error("cannot record", "error", cause)
	return &wire.Error{Status: http.StatusServiceUnavailable, Code: "argfence_store_unavailable",
		Message: "argfence cannot write to its store, so it released no tool call. Its log has the cause; it resumes by itself."}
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
	s.exchange.Approve(outcome.Calls)
	return true, s.deliver(outcome)
}

// sort puts the calls that may run into o, and returns what to tell the model about the others.
func (s *session) sort(rulings []gate.Ruling, o *wire.Outcome) (feedback []string) {
	goesOn := slices.ContainsFunc(rulings, func(r gate.Ruling) bool { return r.Released })
	for _, r := range rulings {
		if r.Released {
			o.Calls = append(o.Calls, r.Call)
		} else {
			if o.Feedback == nil {
				o.Feedback = map[string]string{}
			}
			text := r.Feedback()
			feedback, o.Feedback[r.Call.ID] = append(feedback, text), text
		}
		if r.Verdict == argfence.Redact || !r.Released && !r.Repeat {
			s.stopped = append(s.stopped, stopped{r, goesOn})
		}
		o.Changed = o.Changed || r.Verdict != argfence.Allow
	}
	return feedback
}

// legacy returns what later requests will be judged by.
func (s *session) legacy(o wire.Outcome) gate.Legacy {
	memos := map[string]wire.Memo{}
	if x, ok := s.exchange.(wire.Stateful); ok {
		if key, memo := x.Memo(o); key != "" {
			memos[key] = memo
		}
	}
	if x, ok := s.exchange.(wire.Referring); ok {
		if key, items := x.Items(o); key != "" {
			memos[key] = wire.Memo{State: items}
		}
	}
	return gate.Legacy{Prose: s.request.Written(), Calls: o.Calls, Memos: memos}
}

// deliver remembers the outcome, and sends it.
func (s *session) deliver(o wire.Outcome) error {
	if err := s.scene.Remember(s.legacy(o)); err != nil {
		return s.unrecorded(err)
	}
	s.send(o)
	return nil
}

// send sends the outcome, in the form that the model's reply had or else the request asked for.
func (s *session) send(o wire.Outcome) {
	switch {
	case s.streamed, s.reply == "" && s.request.Stream:
		s.exchange.Finish(o, s.client.emit)
	case o.Changed:
		s.client.answer(http.StatusOK, s.exchange.Reply(o))
	default:
		s.client.answer(http.StatusOK, s.reply)
	}
}
