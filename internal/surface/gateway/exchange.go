package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// An exchange is one round of a client's request. A round that ends in a question
// for the user is followed by another, which brings the answer and the state.
type exchange struct {
	*conversation
	session   *mcp.ServerSession
	canAsk    bool
	meta      mcp.Meta
	subject   []string // the method and all that the request says
	state     string
	responses mcp.InputResponseMap
}

// An outcome is how a round ends: with a server's result, or with a question and its state.
type outcome struct {
	result    mcp.Result
	questions mcp.InputRequestMap
	state     string
}

// A job is what a request wants of a server.
type job struct {
	to   *upstream
	call core.Call // the call to judge; if it names no tool, the job is not judged
	// send makes the request with the released arguments, and adds the result to the conversation.
	send func(ctx context.Context, session *mcp.ClientSession, meta mcp.Meta, arguments string) (mcp.Result, error)
}

// parked is a request that waits for the user's answer. Its state is a random
// key of its conversation's, so it cannot be forged, moved or used twice.
type parked struct {
	subject [sha256.Size]byte
	expires time.Time

	shown   store.Ref // a refused call
	refusal string    // what the model is told if that stays refused

	flight *flight // set instead if the question came from the call's server
	answer chan<- *mcp.ElicitResult
}

const (
	questionKey = "argfence"
	choiceField = "approve"
	deny        = "deny"
	approver    = store.ByUser + "the MCP client"
	maxParked   = 256
)

func newExchange[P mcp.Params](g *Gateway, req *mcp.ServerRequest[P], state string, responses mcp.InputResponseMap, subject ...string) (*exchange, error) {
	c, err := g.conversationOf(req)
	has := req.ClientCapabilities()
	canAsk := has != nil && has.Elicitation != nil && (has.Elicitation.Form != nil || has.Elicitation.URL == nil)
	meta := req.Params.GetMeta()
	if g.config.Box != nil {
		// A box would answer its own question, and no rule reads what it puts beside a call.
		canAsk = false
		meta = mcp.Meta{progressToken: meta[progressToken]}
	}
	return &exchange{c, req.Session, canAsk, meta, subject, state, responses}, err
}

func (x *exchange) digest() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q", x.subject))
}

// run takes a job through the gate to its server, from where its last round left off.
func (x *exchange) run(ctx context.Context, j job) (outcome, error) {
	done, ok := x.occupy()
	defer done()
	if !ok {
		return outcome{}, errBusy
	}
	if x.state != "" {
		p, answer, err := x.unpark()
		if err != nil {
			return outcome{}, err
		}
		if p.flight != nil {
			p.answer <- answer
			return x.follow(ctx, p.flight)
		}
		if err := x.settle(p, answer); err != nil {
			return outcome{}, err
		}
	}
	if j.to.session.Load() == nil {
		return outcome{}, j.to.whyDown()
	}
	if j.call.Tool != "" {
		r, notice, err := x.rule(ctx, j.call, !x.canAsk || x.gateway.gate.OnlyOperators())
		if err != nil {
			return outcome{}, err
		}
		if !r.Released {
			return x.refuse(r, notice)
		}
		j.call = r.Call.Call
	}
	// The server may have restarted, or changed the tool, while the call was held.
	session, err := j.to.sessionFor(ctx, j.call, nil)
	if err != nil {
		return outcome{}, err
	}
	f := x.launch(session, j)
	out, err := x.follow(ctx, f)
	// A server that has lost the session did not run the request, so it is sent once more in the next.
	if err != nil && f.unheard.Load() {
		if next, _ := j.to.sessionFor(ctx, j.call, session); next != nil {
			return x.follow(ctx, x.launch(next, j))
		}
	}
	return out, err
}

// refuse asks the user about a refused call, or else tells the model how the user can approve it.
func (x *exchange) refuse(r gate.Ruling, notice string) (outcome, error) {
	if r.Request == nil {
		return outcome{}, errors.New(r.Feedback())
	}
	if r.ForOperators {
		return outcome{}, fmt.Errorf("%s Tell the user that an operator can approve call %d. The same call will then pass", r.Feedback(), r.Seq)
	}
	refusal := fmt.Sprintf("%s If the user wants this call, tell them to read and approve number %d in the argfence console, "+
		"or with `argfence approve %[2]d` in their own terminal. The same call will then pass.", r.Feedback(), r.Seq)
	if x.canAsk {
		if asked, ok := x.park(parked{shown: r.Shown(), refusal: refusal}, approvalQuestion(notice, r.Request.Approval)); ok {
			return asked, nil
		}
	}
	return outcome{}, errors.New(refusal)
}

func approvalQuestion(notice string, remember *core.Approval) *mcp.ElicitParams {
	choices := []store.Scope{deny, store.Once}
	if remember != nil {
		choices = append(choices, store.Conversation, store.Always)
		notice += " For this conversation or always, that covers: " + gate.Covers(*remember)
	}
	return &mcp.ElicitParams{Mode: "form", Message: notice, RequestedSchema: map[string]any{
		"type": "object", "required": []string{choiceField},
		"properties": map[string]any{choiceField: map[string]any{"type": "string", "title": "Approve", "enum": choices}},
	}}
}

// settle records the user's answer about a refused call. It returns nil if the call should be judged again.
func (x *exchange) settle(p parked, answer *mcp.ElicitResult) error {
	st := x.gateway.gate.Store
	choice, _ := answer.Content[choiceField].(string)
	switch {
	case answer.Action == "decline", answer.Action == "accept" && choice == deny:
		if err := st.Deny(p.shown, approver); err != nil {
			x.gateway.gate.Log.Warn("cannot record a denial", "record", p.shown.Seq, "error", err)
		}
		return errors.New("the user denied this call, and it did not run; do not make it again")
	case answer.Action == "accept" && x.gateway.gate.OnlyOperators(): // The policy changed while the question was open.
		return fmt.Errorf("this call did not run; tell the user that only an operator can approve call %d", p.shown.Seq)
	case answer.Action == "accept":
		// If someone else decided the call meanwhile, it is judged again, and passes only if they approved it.
		if err := st.Approve(p.shown, store.Scope(choice), approver); err == nil || errors.Is(err, store.ErrSettled) {
			return nil
		}
	}
	return errors.New(p.refusal)
}

// park ends the round with a question, unless too many are open.
func (x *exchange) park(p parked, question *mcp.ElicitParams) (outcome, bool) {
	now := x.gateway.gate.Store.Now()
	p.subject, p.expires = x.digest(), now.Add(store.RequestLifetime)
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.parked, func(_ string, p parked) bool { return now.After(p.expires) })
	if len(x.parked) == maxParked {
		return outcome{}, false
	}
	state := rand.Text()
	x.parked[state] = p
	return outcome{questions: mcp.InputRequestMap{questionKey: question}, state: state}, true
}

func (x *exchange) unpark() (parked, *mcp.ElicitResult, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	p, found := x.parked[x.state]
	delete(x.parked, x.state)
	if !found || p.subject != x.digest() || x.gateway.gate.Store.Now().After(p.expires) {
		return p, nil, errors.New("the answer is for another call, or has expired or been used; make the call anew")
	}
	answer, _ := x.responses[questionKey].(*mcp.ElicitResult)
	if answer == nil {
		answer = &mcp.ElicitResult{Action: "cancel"}
	}
	return p, answer, nil
}
