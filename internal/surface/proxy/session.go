package proxy

import (
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/prosecall"
)

// maxRetries is how often the model is asked again within one request.
const maxRetries = 2

// A session is one client request on a judged route.
type session struct {
	*Proxy
	client *client
	r      *http.Request
	to     destination
	body   *Body

	opened   func() error // This waits until the next three fields are set.
	exchange wire.Exchange
	request  *wire.Request
	setting  setting
	staged   func() error // This also waits until scene and script are set.
	scene    *gate.Scene
	script   *prosecall.Script // This is nil unless the client parses actions out of the text.

	codes    []string        // These are the approval codes in the request's body.
	attempt  *attempt        // This is the last request to the model.
	mayEnd   func() error    // The last byte of a large request is sent only if this returns nil.
	streamed bool            // The upstream answers with a stream of events.
	reply    string          // This is the last reply, if it was not streamed.
	cited    map[string]bool // The provider's search found these addresses. The map is nil if nothing shows a search.
	scribe   *gate.Scribe    // This is nil until tainted text is streamed.
	stopped  []stopped       // These are the calls that were refused or redacted in any try.
}

type stopped struct {
	gate.Ruling
	untold bool // The model was not told of this refusal, because other calls of the same reply were released.
}

// guard answers a request on a judged route.
func (p *Proxy) guard(c *client, r *http.Request, to destination) {
	body, failure := ReadBody(r, p.Limits)
	if failure != nil {
		failure.Log(p.log)
		c.fail(failure)
		return
	}
	defer body.Release()
	defer c.stopPacing()
	s := &session{Proxy: p, client: c, r: r, to: to, body: body}
	s.opened = p.once(s.open)
	s.staged = p.once(s.stage)
	defer s.staged() //nolint:errcheck // this only waits, so that staging does not outlive the request
	if to.observed {
		s.observe(s.staged())
	} else if err := s.run(); err != nil {
		s.fail(err)
	}
}

// fail ends a request that has no reply. The client still gets the text so far, if that can be remembered.
func (s *session) fail(err error) {
	if unstaged := s.staged(); unstaged != nil {
		s.report(unstaged)
		return
	}
	if failure := s.scene.Remember(gate.Legacy{Prose: s.request.Written()}); failure != nil {
		s.client.discard()
		err = s.unrecorded(failure)
	}
	s.report(err)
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

// run asks the model until it gives something that may pass, or has had its tries.
func (s *session) run() error {
	defer func() { s.attempt.hangUp() }()
	turn, err := s.begin()
	var outcome wire.Outcome
	for try := 0; turn != nil; try++ {
		if len(turn.Calls) > wire.MaxParts {
			return wire.ErrManyCalls
		}
		if err := s.flush(true); err != nil { // Judging may wait for a person, so the client gets the text first.
			return err
		}
		s.scene.IfAllowed = nil
		if try == 0 && s.script == nil {
			s.scene.IfAllowed = func(calls []wire.Call) gate.Legacy { return s.legacy(wire.Outcome{Changed: turn.Edited, Calls: calls}) }
		}
		rulings, failure := s.rule(s.r.Context(), turn)
		if failure != nil {
			return s.unrecorded(failure)
		}
		outcome.Usage = wire.SumUsage(outcome.Usage, turn.Usage)
		if turn.Edited {
			outcome.Changed = true
		}
		feedback := s.sortRulings(rulings, &outcome)
		usable := len(outcome.Calls) > 0 || len(feedback) == 0
		if usable || turn.Final || try == maxRetries || slices.ContainsFunc(rulings, gate.Ruling.IsPaused) {
			if try == 0 {
				outcome.Usage = ""
			}
			if s.scene.IfAllowed != nil && gate.AllAllowed(rulings) { // The gate stored the reply along with the verdicts, and the client needs no notice.
				s.send(outcome)
				return nil
			}
			return s.conclude(outcome, usable)
		}
		turn, err = s.ask(s.retry(feedback), true)
		if _, rejected := errors.AsType[*rejection](err); rejected {
			s.log.Warn("the model could not be asked again", "error", err)
			return s.conclude(outcome, false)
		}
	}
	return err
}

// sortRulings puts the calls that may run into o, and returns what to tell the model about the others.
func (s *session) sortRulings(rulings []gate.Ruling, o *wire.Outcome) (feedback []string) {
	goesOn := slices.ContainsFunc(rulings, func(r gate.Ruling) bool { return r.Released })
	for _, r := range rulings {
		if r.Released && s.Gate.Observe { // Replies are held only because of a pause, so no other verdict applies.
			r.Call.Arguments = r.AsMade
			o.Calls = append(o.Calls, r.Call)
			continue
		}
		if r.Released {
			o.Calls = append(o.Calls, r.Call)
		} else {
			if o.Feedback == nil {
				o.Feedback = map[string]string{}
			}
			text := r.Feedback()
			feedback = append(feedback, text)
			o.Feedback[r.Call.ID] = text
		}
		if r.Verdict == core.Redact || !r.Released && !r.Repeat {
			s.stopped = append(s.stopped, stopped{r, goesOn})
		}
		o.Changed = o.Changed || r.Verdict != core.Allow
	}
	return feedback
}
