package proxy

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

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
	body   *body

	opened   func() error // waits until the fields below are set
	exchange wire.Exchange
	request  *wire.Request
	scene    *gate.Scene

	streamed bool      // the upstream answers with events
	reply    string    // or else, its last reply
	edited   bool      // some call was not simply allowed
	stopped  []stopped // every call so far that was refused or redacted
}

type stopped struct {
	gate.Ruling
	untold bool // the model got no feedback on it, since other calls of its reply went on
}

func (p *Proxy) guard(c *client, r *http.Request, route string) {
	body, failure := readBody(r, p.MaxBody)
	if failure != nil {
		c.fail(failure)
		return
	}
	defer body.release()
	s := &session{Proxy: p, client: c, r: r, route: route, body: body}
	s.opened = sync.OnceValue(s.open)
	defer s.opened() //nolint:errcheck // it only must have finished with the body
	if p.Gate.Observe {
		s.observe(s.opened())
	} else if err := s.run(); err != nil {
		s.report(cmp.Or(s.opened(), err))
	}
}

// open reads the request. It may run beside the handler, so it must not panic.
func (s *session) open() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = s.internalError(cause)
		}
	}()
	grant, err := grantOf(s.r.Header)
	if err == nil {
		s.exchange, err = s.client.api.Open(s.body.text())
	}
	if err != nil {
		return badRequest(err)
	}
	s.request = s.exchange.Request()
	s.scene = s.Gate.Chat(s.client.api.Name(), gate.Credentials(s.r.Header), s.request.Tools, s.request.Messages)
	s.scene.Conversation.Grant, s.scene.Deadline = grant, deadlineOf(s.r.Header, s.Gate.Store.Now())
	return nil
}

func grantOf(header http.Header) (*argfence.Grant, error) {
	switch grants := header[GrantHeader]; len(grants) {
	case 0:
		return nil, nil
	case 1:
		return argfence.ParseGrant(grants[0])
	}
	return nil, errors.New("it has more than one " + GrantHeader + " header")
}

// deadlineOf returns when to stop waiting for an approver, going by the timeout
// that the official SDKs announce. It leaves time to ask the model again.
func deadlineOf(header http.Header, now time.Time) time.Time {
	announced := cmp.Or(header.Get("X-Stainless-Read-Timeout"), header.Get("X-Stainless-Timeout"))
	if announced == "" {
		return time.Time{}
	}
	timeout, err := time.ParseDuration(announced + "s")
	if err != nil || timeout <= 0 {
		return time.Time{}
	}
	return now.Add(timeout / 2)
}

// run asks the model until it gives something that may pass, or has had its tries.
func (s *session) run() error {
	body := approval.Hide(s.body.text())
	if len(body) >= minOverlapped && len(body) == len(s.body.text()) {
		go s.opened() //nolint:errcheck // whoever waits for it gets the error
	} else if err := s.opened(); err != nil {
		return err
	} else if handled, err := s.releaseApproved(); handled {
		return err
	}
	var outcome wire.Outcome
	for try := 0; ; try++ {
		turn, err := s.ask(body, try > 0)
		if _, rejected := errors.AsType[*rejection](err); rejected && try > 0 {
			s.log.Warn("the model could not be asked again", "error", err)
			return s.conclude(outcome, false)
		} else if err != nil {
			return err
		}
		s.client.flush() // judging may wait for a person
		rulings, err := s.scene.Rule(s.r.Context(), turn.Calls)
		if err != nil {
			return s.unrecorded(err)
		}
		outcome.Usage = wire.SumUsage(outcome.Usage, turn.Usage)
		var feedback []string
		outcome.Calls, feedback = s.sort(rulings)
		usable := len(outcome.Calls) > 0 || len(feedback) == 0
		if usable || turn.Final || try == maxRetries || slices.ContainsFunc(rulings, gate.Ruling.IsPaused) {
			if try == 0 {
				outcome.Usage = ""
			}
			return s.conclude(outcome, usable)
		}
		body = approval.Hide(s.exchange.Retry(feedback))
	}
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
	s.deliver(outcome)
	return true, nil
}

// sort returns the calls that may run, and what to tell the model about the others.
func (s *session) sort(rulings []gate.Ruling) (released []wire.Call, feedback []string) {
	goesOn := slices.ContainsFunc(rulings, func(r gate.Ruling) bool { return r.Released })
	for _, r := range rulings {
		if r.Released {
			released = append(released, r.Call)
		} else {
			feedback = append(feedback, r.Feedback())
		}
		if r.Verdict == argfence.Redact || !r.Released && !r.Repeat {
			s.stopped = append(s.stopped, stopped{r, goesOn})
		}
		s.edited = s.edited || r.Verdict != argfence.Allow
	}
	return released, feedback
}

// deliver sends the outcome, in the form that the model's reply had or else the request asked for.
func (s *session) deliver(o wire.Outcome) {
	switch {
	case s.streamed, s.reply == "" && s.request.Stream:
		s.exchange.Finish(o, s.client.emit)
	case o.Changed:
		s.client.answer(http.StatusOK, s.exchange.Reply(o))
	default:
		s.client.answer(http.StatusOK, s.reply)
	}
}
