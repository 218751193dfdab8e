package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/terms"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// A Ruling is what became of a call.
type Ruling struct {
	core.Decision
	App      string
	Call     wire.Call // with the arguments that it runs with
	AsMade   string    // the arguments before any secret was removed
	Seq      int64     // the number of its record
	Hash     string    // of its record
	Released bool      // it may run: by its verdict, by an approval, or because the gate only observes
	Denied   bool      // a person refused it
	Repeat   bool      // the same call was already refused in this scene

	// Request is the call's place in the queue, and Whole is what an approver must
	// be shown. Code lets the user approve it in chat, if a notice can show all of
	// that. They are set only while it can be approved.
	Request *store.Request
	Whole   string
	Code    string

	// ForOperators says that the conversation's own user may not approve it.
	ForOperators bool

	tooLong        bool // nobody could read the whole call, so it cannot be approved
	tooLongForChat bool
	traced         []core.Traced // the values that its record keeps
	values         int           // how many it has in all
	unkept         terms.Set     // what can be searched of the rest
	masked         []masking
	sameAs         int64 // the record of the refusal that it repeats
}

// Shown returns what a decision about the call must name.
func (r Ruling) Shown() store.Ref { return store.Ref{Seq: r.Seq, Hash: r.Hash} }

// IsPaused reports whether the stop switch refused the call.
func (r Ruling) IsPaused() bool { return len(r.Findings) > 0 && r.Findings[0].Rule == core.Paused }

// Rule judges and records the calls of one reply, and waits for a person where
// that may help. After an error, none of the calls may run.
func (s *Scene) Rule(ctx context.Context, calls []wire.Call) ([]Ruling, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	start := s.startOfSpan()
	rulings, entries, err := s.record(ctx, calls)
	if s.memory.refusal != nil && s.gate.Observe {
		return s.recordUnjudged(ctx, calls)
	}
	if err == nil {
		err = s.seekApproval(ctx, rulings, entries)
	}
	if err == nil && slices.ContainsFunc(entries, isHeld) {
		rulings, err = s.unlessPaused(ctx, calls, rulings)
	}
	if err != nil {
		return nil, err
	}
	if s.gate.Observe && s.gate.Samples {
		s.sample(calls)
	}
	for _, r := range rulings {
		s.report(ctx, start, r)
	}
	return rulings, nil
}

// report tells the log, the metrics and the tracer of a final ruling.
func (s *Scene) report(ctx context.Context, start time.Time, r Ruling) {
	s.log(ctx, r)
	if s.gate.Judged != nil {
		s.gate.Judged(r)
	}
	if s.gate.Trace != nil {
		s.gate.Trace(s.spanOf(ctx, start, r))
	}
}

func (s *Scene) record(ctx context.Context, calls []wire.Call) ([]Ruling, []store.Entry, error) {
	for {
		state, err := s.gate.Store.State()
		if err != nil {
			return nil, nil, err
		}
		rulings := s.judge(state, calls)
		entries := make([]store.Entry, len(rulings))
		for i := range rulings {
			if len(rulings) == 1 {
				s.traceAlone(&rulings[i])
			} else {
				s.trace(&rulings[i])
			}
			s.offer(ctx, &rulings[i])
			entries[i] = store.Entry{Record: s.recordOf(rulings[i]), Request: rulings[i].Request}
		}
		if s.memory.refusal != nil { // Some result went unread, so the records might show its secrets.
			return nil, nil, s.memory.refusal
		}
		if s.IfAllowed != nil && AllAllowed(rulings) {
			entries[0].Recollection = s.recollection(s.IfAllowed(callsOf(rulings)))
		}
		switch err := s.gate.Store.Append(state, entries); {
		case errors.Is(err, store.ErrStale) && ctx.Err() == nil:
			continue
		case err != nil:
			return nil, nil, err
		}
		s.gate.cache.prints.Add(entries[0].Recollection.Prints...)
		for i := range rulings {
			rulings[i].Seq, rulings[i].Hash = entries[i].Seq, entries[i].Hash
		}
		return rulings, entries, nil
	}
}

// AllAllowed reports whether there are rulings, and no rule objected in any.
func AllAllowed(rulings []Ruling) bool {
	return len(rulings) > 0 && !slices.ContainsFunc(rulings, func(r Ruling) bool { return r.Verdict != core.Allow })
}

func callsOf(rulings []Ruling) (calls []wire.Call) {
	for _, r := range rulings {
		calls = append(calls, r.Call)
	}
	return calls
}

// offer gives a refused call its request and its code.
func (s *Scene) offer(ctx context.Context, r *Ruling) {
	if r.Released {
		return
	}
	exact := s.digestOf(s.ids[0], r.Call.Call)
	if earlier, ok := s.refused[exact]; ok {
		r.Repeat, r.Denied, r.sameAs = true, earlier.Denied, cmp.Or(earlier.sameAs, earlier.Seq)
		return
	}
	if !r.Approvable() || r.IsPaused() {
		return
	}
	whole, readable := r.Decision.Whole()
	if s.gate.Off.Has(control.WholeCall) {
		whole, readable = excerpt(whole), true
	}
	if !readable {
		r.tooLong = true
		return
	}
	r.Whole = approval.Hide(whole)
	r.Request = &store.Request{App: s.gate.App, Caller: s.caller, Conversation: s.ids[0], Digest: s.queuedAs(ctx, r.Call.Call, exact), Whole: r.Whole}
	if remember, ok := r.Approval(); ok && r.mayRemember(remember) {
		r.Request.Approval = &remember
	}
	if r.Verdict == core.Ask {
		r.Request.HeldUntil = s.holdUntil(ctx)
	}
	if s.gate.OnlyOperators() {
		r.ForOperators, r.Request.Requester = true, callerName(s.presented)
		return
	}
	if s.messages != nil && !s.Conversation.Policy().UntrustedPrompt() {
		// A call that an approver denied gets no code, because a user in chat may not overrule an approver.
		if denied, err := s.denial(ctx, r.Call.Call); err == nil {
			r.sameAs = denied.Seq
			return
		} else if !errors.Is(err, store.ErrNotFound) {
			s.gate.Log.Warn("no approval code, since earlier denials could not be read", "error", err)
			return
		}
		if !fitsChat(r.Whole) {
			r.tooLongForChat = true
			return
		}
		r.Code = approval.NewCode()
		r.Request.CodeHash, r.Request.Thread = CodeHash(r.Code), s.threads(1)[0]
		r.Request.Sealed = sealBox(s.credentials, r.Code, sealed{s.surface, r.Call, r.Notice(false), s.stateOf(r.Call)})
	}
}

// How much of a call its record keeps.
const (
	recordedArgs  = 64
	recordedValue = 200 // characters
)

func (s *Scene) recordOf(r Ruling) store.Record {
	args := r.traced
	for i := range args {
		a := &args[i]
		a.Path, a.Value, a.Source, a.From = excerpt(a.Path), excerpt(a.Value), excerpt(a.Source), excerpt(a.From)
		if p := a.Passage; p != nil {
			p.Before, p.Match, p.After = approval.Hide(p.Before), approval.Hide(p.Match), approval.Hide(p.After)
		}
	}
	reason := r.Reason()
	if r.sameAs > 0 {
		reason = fmt.Sprintf("A repeat of call %d. %s", r.sameAs, reason)
	}
	if r.tooLong {
		reason += " " + tooLongNote
	}
	wholeHash := ""
	if r.Request != nil {
		wholeHash = fmt.Sprintf("%x", sha256.Sum256([]byte(r.Whole)))
	}
	if r.values == 0 && !r.Approvable() {
		r.unkept = unkeptOfUnread(r.AsMade)
	}
	opening, firstCall := s.opening()
	record := store.Record{Kind: store.KindCall, Tool: store.Name(r.Call.Tool), Verdict: r.Verdict.String(), Rules: r.Rules(), Detail: store.Detail{
		CallID: excerpt(r.Call.ID), Surface: s.surface, Caller: s.caller, Conversation: s.ids[0], Policy: s.Conversation.Policy().Hash(),
		App: s.gate.App, CallerName: callerName(s.presented),
		Observed: s.gate.Observe && r.Released, Reason: reason, Permit: r.CallPermit(), Args: args, MoreArgs: r.values - len(args), WholeHash: wholeHash,
		Unkept: r.unkept, Opening: opening, FirstCall: firstCall,
	}}
	if s.Amend != nil {
		s.Amend(r, &record)
	}
	return record
}

func excerpt(text string) string { return inert.Shorten(approval.Hide(text), recordedValue) }

func (s *Scene) log(ctx context.Context, r Ruling) {
	level, message := slog.LevelWarn, "stopped"
	switch {
	case r.Verdict == core.Allow:
		level, message = slog.LevelDebug, "allowed"
	case !r.Released:
	case s.gate.Observe && r.Verdict == core.Redact:
		message = "would redact"
	case s.gate.Observe:
		message = "would stop"
	case r.Verdict == core.Redact:
		message = "redacted"
	default:
		level, message = slog.LevelInfo, "approved"
	}
	if !s.gate.LogsNoCalls && s.gate.Log.Enabled(ctx, level) {
		s.gate.Log.Log(ctx, level, message, "record", r.Seq, "tool", store.Name(r.Call.Tool), "verdict", r.Verdict, "rules", r.Rules(), "reason", r.Reason())
	}
}
