package proxy

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/wire"
)

// maxRetries is how often the model is asked again within one request.
const maxRetries = 2

// A request of this size is read while it is being sent. Its last byte waits,
// so the upstream cannot act on one that argfence refuses.
const minOverlapped = 128 << 10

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
	grant    *argfence.Grant
	unused   *argfence.Conversation // the request's, until a call is added to it

	streamed bool     // the upstream answers with events
	reply    string   // or else, its last reply
	stopped  []ruling // every call so far that was refused or redacted
}

// A ruling is a call and its decision.
type ruling struct {
	call wire.Call
	argfence.Decision
	untold bool // the model gets no feedback on it, since other calls of its reply go on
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
	defer s.opened()
	if p.Observe {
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
	if err := s.parse(); err != nil {
		return badRequest(err)
	}
	return nil
}

func (s *session) parse() (err error) {
	switch grants := s.r.Header[GrantHeader]; len(grants) {
	case 0:
	case 1:
		if s.grant, err = argfence.ParseGrant(grants[0]); err != nil {
			return err
		}
	default:
		return errors.New("it has more than one " + GrantHeader + " header")
	}
	if s.exchange, err = s.client.api.Open(s.body.text()); err != nil {
		return err
	}
	s.request = s.exchange.Request()
	s.unused = s.conversation()
	return nil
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
			s.Log.Warn("the model could not be asked again", "error", err)
			return s.conclude(outcome, false)
		} else if err != nil {
			return err
		}
		outcome.Usage = wire.SumUsage(outcome.Usage, turn.Usage)
		var feedback []string
		outcome.Calls, feedback = s.sort(s.judge(turn.Calls))
		if len(outcome.Calls) > 0 || len(feedback) == 0 || turn.Final || try == maxRetries {
			if try == 0 {
				outcome.Usage = ""
			}
			return s.conclude(outcome, len(outcome.Calls) > 0 || len(feedback) == 0)
		}
		body = approval.Hide(s.exchange.Retry(feedback))
	}
}

// judge rules on a reply's calls. Within a choice, each is judged as if the ones released before it had run.
func (s *session) judge(calls []wire.Call) []ruling {
	rulings := make([]ruling, len(calls))
	var conversation *argfence.Conversation
	for i, call := range calls {
		if i == 0 || call.Choice != calls[i-1].Choice {
			if conversation = s.unused; conversation == nil {
				conversation = s.conversation()
			}
		}
		s.noteMismatches(call.Tool)
		d := conversation.Judge(call.Call)
		if !d.Approvable() && s.Off.Has(control.StrictJSON) {
			d = argfence.Decision{Verdict: argfence.Allow}
		}
		if s.Judged != nil {
			s.Judged(call.Call, d)
		}
		if d.Verdict.Runs() {
			conversation.Add(argfence.Called(call.Call))
			s.unused = nil
		}
		rulings[i] = ruling{call: call, Decision: d}
		s.log(rulings[i])
	}
	return rulings
}

// conversation returns what the model has seen. A bare approval is no new
// request: it neither asks for anything nor renews what may be done once.
func (s *session) conversation() *argfence.Conversation {
	c := argfence.NewConversation(s.Policy, s.request.Tools...)
	c.Grant, c.Now = s.grant, s.Now()
	messages := s.request.Messages
	if !s.Policy.UntrustedPrompt() && slices.ContainsFunc(messages, isBareApproval) {
		messages = slices.DeleteFunc(slices.Clone(messages), isBareApproval)
	}
	c.Add(messages...)
	return c
}

func isBareApproval(m argfence.Message) bool {
	if m.Kind != argfence.KindUser || len(approval.Codes(m.Text)) == 0 {
		return false
	}
	_, only := approval.Requested(m.Decoded())
	return only
}

// sort returns the calls that may run, and what to tell the model about the others.
func (s *session) sort(rulings []ruling) (released []wire.Call, feedback []string) {
	goesOn := slices.ContainsFunc(rulings, func(r ruling) bool { return r.Verdict.Runs() })
	for _, r := range rulings {
		if r.untold = goesOn; r.Approvable() {
			r.call.Arguments = r.Arguments
		}
		if r.Verdict.Runs() {
			released = append(released, r.call)
		} else {
			feedback = append(feedback, r.Feedback())
		}
		if r.Verdict != argfence.Allow {
			s.stopped = append(s.stopped, r)
		}
	}
	return released, feedback
}

// noteMismatches logs likely slips in the policy, the first time that a tool is called.
func (s *session) noteMismatches(name string) {
	at := slices.IndexFunc(s.request.Tools, func(t argfence.Tool) bool { return t.Name == name })
	if at >= 0 && s.noted.add(name) {
		for _, note := range s.Policy.Mismatches(s.request.Tools[at]) {
			s.Log.Warn(note)
		}
	}
}

func (s *session) log(r ruling) {
	level, message := slog.LevelWarn, "stopped"
	switch {
	case r.Verdict == argfence.Allow:
		level, message = slog.LevelDebug, "allowed"
	case s.Observe:
		message = "would stop"
	case r.Verdict == argfence.Redact:
		message = "redacted"
	}
	if s.Log.Enabled(s.r.Context(), level) {
		s.Log.Log(s.r.Context(), level, message, "tool", inert.Line(r.call.Tool, 80), "verdict", r.Verdict, "rules", r.Rules(), "reason", r.Reason())
	}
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
