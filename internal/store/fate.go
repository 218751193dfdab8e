package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A Fate is what became of a call. It is worked out from later records, and never stored.
type Fate struct {
	Status string    `json:"status"`
	Ran    bool      `json:"ran"`           // it was let through; an approval may never be used
	By     string    `json:"by,omitempty"`  // who approved or denied it
	Time   time.Time `json:"time,omitzero"` // when they did, or when it expired
	Seq    int64     `json:"seq,omitempty"` // the record of their decision, or of the call that stopped it in a box
	// Release is the record of its release. Identical calls that share one ran only once between them.
	Release int64 `json:"release,omitempty"`
}

// The statuses of a [Fate].
const (
	FateReleased = "released" // no rule objected
	FateRedacted = "redacted" // it ran without its secrets
	FateObserved = "observed" // it would have been stopped, but ran
	FatePending  = "pending"
	FateApproved = "approved" // itself, as an identical call, or by a remembered approval
	FateDenied   = "denied"
	FateExpired  = "expired" // nobody decided in time
	FateRefused  = "refused" // and not put before anyone, or stopped by a box after its release
)

// WithFates fills in the Fate of each call. Outside a box, a call that no rule objected to takes no query.
func (s *Store) WithFates(ctx context.Context, records []Record) error {
	var calls []*Record
	for i := range records {
		if records[i].Kind == KindCall {
			calls = append(calls, &records[i])
		}
	}
	slices.SortFunc(calls, func(a, b *Record) int { return cmp.Compare(a.Seq, b.Seq) })
	f := &fates{lookup: lookup{ctx: ctx, store: s}, approvals: map[int64]Fate{}}
	for _, call := range calls {
		call.Fate = new(f.of(call))
	}
	f.noteUnsent(calls)
	return f.err
}

// DecisionsWith returns the decision with a number, and the others about the same call.
func (s *Store) DecisionsWith(ctx context.Context, seq int64) ([]Record, error) {
	l := lookup{ctx: ctx, store: s}
	call := l.record(seq).Ref
	decisions := l.find(Filter{After: call, Limit: 10}, having("ref", strconv.FormatInt(call, 10)))
	return decisions, l.err
}

// fates works out the fates of calls in the order of the log, so that it reads each decision once.
type fates struct {
	lookup
	ahead     []Record       // the decisions after the current call, as far as they were read
	exhausted bool           // the log has no more
	approvals map[int64]Fate // the remembered ones that were met, by number
}

func (f *fates) of(call *Record) Fate {
	allowed, redacted := call.Verdict == core.Allow.String(), call.Verdict == core.Redact.String()
	switch number := rememberedApproval(call); {
	case call.Observed && !allowed:
		return Fate{Status: FateObserved, Ran: true}
	case number != 0:
		return f.remembered(number)
	case call.Permit == nil && (allowed || redacted) && slices.ContainsFunc(call.Args, isFromApproval):
		return f.rememberedWithoutPermit(call)
	case allowed:
		return Fate{Status: FateReleased, Ran: true}
	case redacted:
		return Fate{Status: FateRedacted, Ran: true}
	}
	if fate := f.decided(call); fate.Status != "" {
		return fate
	}
	expires := call.Time.Add(RequestLifetime)
	if call.WholeHash == "" {
		return Fate{Status: FateRefused}
	}
	if f.store.Now().Before(expires) {
		expires = f.expiryOf(call)
	}
	if f.store.Now().Before(expires) {
		return Fate{Status: FatePending}
	}
	return Fate{Status: FateExpired, Time: expires}
}

// expiryOf returns when a recent call leaves the queue, which is early if it was withdrawn. It is zero if its request was pruned.
func (f *fates) expiryOf(call *Record) time.Time {
	request, err := f.store.Request(f.ctx, call.Seq)
	if err == nil {
		return request.Expires.UTC()
	}
	if !errors.Is(err, ErrNotFound) {
		f.err = cmp.Or(f.err, err)
	}
	return time.Time{}
}

// rememberedApproval returns the number of the approval that let a call pass, or zero.
func rememberedApproval(call *Record) (number int64) {
	if call.Permit != nil {
		number = call.Permit.Approval
	}
	for _, a := range call.Args {
		if a.Permit != nil {
			number = cmp.Or(number, a.Permit.Approval)
		}
	}
	return number
}

func (f *fates) remembered(number int64) Fate {
	if fate, ok := f.approvals[number]; ok {
		return fate
	}
	approval := f.record(number)
	if approval.Seq == 0 && f.err == nil { // An approval can outlive its record.
		f.err = f.store.query(f.ctx, into(&approval.By), `SELECT approver FROM remembered WHERE seq = $1`, number)
	}
	f.approvals[number] = Fate{Status: FateApproved, Ran: true, By: approval.By, Time: approval.Time, Seq: number}
	return f.approvals[number]
}

func isFromApproval(a core.Traced) bool { return a.Source == "approval" }

// rememberedWithoutPermit finds the approval of a call that was recorded before permits were. It is
// the latest lasting one that its caller had for the tool and a value of the call.
func (f *fates) rememberedWithoutPermit(call *Record) Fate {
	value := call.Args[slices.IndexFunc(call.Args, isFromApproval)].Value
	approvals := f.find(Filter{Before: call.Seq, Latest: true, Limit: 100}, having("kind", KindApprove), having("caller", call.Caller), having("tool", call.Tool))
	for _, a := range slices.Backward(approvals) {
		applies := a.Scope == Always || a.Scope == Conversation && call.Time.Sub(a.Time) < ConversationLifetime
		if applies && a.Approval != nil && slices.ContainsFunc(a.Approval.Values, func(v core.ApprovedValue) bool { return strings.EqualFold(v.Value, value) }) {
			return Fate{Status: FateApproved, Ran: true, By: a.By, Time: a.Time, Seq: a.Seq}
		}
	}
	return Fate{Status: FateApproved, Ran: true}
}

// decided returns the fate that people gave a refused call, or the zero fate.
func (f *fates) decided(call *Record) (fate Fate) {
	for _, d := range f.decisionsAfter(call) {
		if isForAnotherRequest(d, call) || !f.isAbout(d, call) {
			continue
		}
		switch d.Kind {
		case KindApprove:
			fate = Fate{Status: FateApproved, By: d.By, Time: d.Time, Seq: d.Seq}
		case KindDeny:
			return Fate{Status: FateDenied, By: d.By, Time: d.Time, Seq: d.Seq}
		case KindRelease:
			if fate.Status == "" { // It was approved before this call was made.
				approval := f.approvalOf(d)
				fate = Fate{Status: FateApproved, By: approval.By, Time: approval.Time, Seq: approval.Seq}
			}
			fate.Ran = true
			fate.Release = d.Seq
			return fate
		}
	}
	return fate
}

// decisionsAfter returns the decisions that were made while a call could be approved.
func (f *fates) decisionsAfter(call *Record) []Record {
	for len(f.ahead) > 0 && f.ahead[0].Seq < call.Seq {
		f.ahead = f.ahead[1:]
	}
	isLate := func(d Record) bool { return d.Time.Sub(call.Time) > RequestLifetime }
	for !f.exhausted && (len(f.ahead) == 0 || !isLate(f.ahead[len(f.ahead)-1])) {
		after := call.Seq
		if len(f.ahead) > 0 {
			after = f.ahead[len(f.ahead)-1].Seq
		}
		more := f.nextDecisions(after)
		f.ahead, f.exhausted = append(f.ahead, more...), len(more) == 0
	}
	if end := slices.IndexFunc(f.ahead, isLate); end >= 0 {
		return f.ahead[:end]
	}
	return f.ahead
}

// nextDecisions returns the first few decisions after a record. Decisions are rare among refused calls, so
// the search index finds them sooner. One that is far behind is not used, since a search would wait for it.
func (f *fates) nextDecisions(after int64) []Record {
	const few, near = 16, 10 * segmentSize
	if e, err := f.store.extent(f.ctx); err == nil && e.backlog() <= 1 && e.last-after > near {
		return f.find(Filter{After: after, Limit: few}, having("kind", KindApprove, KindDeny, KindRelease))
	}
	return f.where(`seq IN (SELECT seq FROM records WHERE seq > $1 AND verdict <> 'allow'
		AND kind IN ('approve', 'deny', 'release') ORDER BY seq LIMIT $2)`, after, few)
}

// isAbout reports whether a decision is about a call, or about an identical one in its conversation.
func (f *fates) isAbout(d Record, call *Record) bool {
	if d.Ref == call.Seq || slices.Contains(d.Twins, call.Seq) {
		return true
	}
	neverQueued := slices.Contains(call.Rules, core.Paused) || call.WholeHash == "" && strings.HasPrefix(call.Reason, "A repeat")
	sameConversation := d.Conversation == call.Conversation || d.Kind == KindRelease && d.Conversation == call.Opening
	// Older records do not name their conversation's first id. There, a release follows its call directly.
	follows := d.Kind == KindRelease && d.Seq == call.Seq+1 && call.Opening == "" && d.Time.Sub(call.Time) < time.Second
	if neverQueued || d.Tool != call.Tool || d.Caller != call.Caller || !sameConversation && !follows {
		return false
	}
	other := f.record(d.Ref)
	sameValue := func(a, b core.Traced) bool { return a.Path == b.Path && a.Value == b.Value }
	if other.Seq == 0 || other.App != call.App {
		return false
	}
	if other.WholeHash != "" && call.WholeHash != "" {
		return other.WholeHash == call.WholeHash || len(call.Args) > 1 && sameButForOrder(call, &other)
	}
	return slices.EqualFunc(call.Args, other.Args, sameValue)
}

// sameButForOrder reports whether two calls have the same values, in any order of their keys.
func sameButForOrder(a, b *Record) bool {
	valuesOf := func(r *Record) (values []string) {
		for _, arg := range r.Args {
			values = append(values, arg.Path+"\x00"+arg.Value)
		}
		return values
	}
	x, y := valuesOf(a), valuesOf(b)
	if slices.Equal(x, y) { // Their hashes differ, so something that the record leaves out does.
		return false
	}
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y) && bytes.Equal(a.Unkept, b.Unkept)
}

// approvalOf returns the approval that a release used.
func (f *fates) approvalOf(release Record) Record {
	approvals := f.where(`seq IN (SELECT seq FROM records WHERE seq > $1 AND seq < $2 AND verdict <> 'allow' AND kind = 'approve')`, release.Ref, release.Seq)
	return firstOf(slices.DeleteFunc(approvals, func(r Record) bool { return r.Ref != release.Ref }))
}
