package evidence

import (
	"cmp"
	"errors"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/core/value"
)

// An Inquiry answers questions about one call, from the messages that came before
// it. It works each answer out when first asked, so an allowed call costs little.
type Inquiry struct {
	Action *action.Action
	Policy *policy.Policy
	Grant  *policy.Grant // never nil

	c       *Conversation // a copy, which later messages do not reach
	search  *value.Search
	tainted bool
	facts   []facts // of each of the action's values

	approval    int                 // which approval has the whole call, counted from 1
	numbers     map[int]int64       // of the approvals that apply, by the same count
	hidden      *secrets.Finder     // see hiddenValues
	examples    map[string][]string // see NamedDestinations
	lastRecord  namedRecord
	askedToSend answer

	lastSearched string // see HiddenIn
	lastFound    []secrets.Match
}

// facts are what is known so far of one value.
type facts struct {
	approval int // which of the conversation's approvals has it, counted from 1

	sought bool // it is known whether the value is named
	found  Provenance
	twin   *action.Argument // an earlier value with the same origin, if any

	scanned bool
	secrets []secrets.Match // in its text, hidden values included
}

// ErrSharedID says that another tool's open call has the same id.
var ErrSharedID = errors.New("another tool's call has the same id")

// Inquire parses a call, and returns the means to ask about it.
func (c *Conversation) Inquire(call action.Call) (*Inquiry, error) {
	c.noticeNewTools()
	act, err := c.parse(call)
	if err != nil {
		return nil, err
	}
	if open, taken := c.open.get(call.ID); taken && call.ID != "" && open.tool != call.Tool {
		return nil, ErrSharedID
	}
	q := c.inquiryInto(act)
	q.tainted = c.Tainted()
	q.applyApprovals()
	return q, nil
}

func (c *Conversation) inquiryInto(act *action.Action) *Inquiry {
	frozen := *c
	return newInquiry(&frozen, act, c.newSearch(act))
}

func newInquiry(c *Conversation, act *action.Action, search *value.Search) *Inquiry {
	q := &Inquiry{Action: act, Policy: c.policy, Grant: cmp.Or(c.Grant, policy.NoGrant), c: c, search: search, facts: make([]facts, len(act.Values))}
	q.pairTwins(act.Args)
	q.pairTwins(act.Links)
	return q
}

// earlier returns an inquiry into the values of an earlier call, as they stand now.
func (q *Inquiry) earlier(call *action.Action) *Inquiry { return newInquiry(q.c, call, q.search) }

// Tainted reports whether the model had read anything untrusted when it made the call.
func (q *Inquiry) Tainted() bool { return q.tainted }

// factsOf returns what is known of a value. One that is not the action's own starts afresh each time.
func (q *Inquiry) factsOf(a *action.Argument) *facts {
	if a.Index < len(q.facts) && q.Action.Values[a.Index] == a {
		return &q.facts[a.Index]
	}
	return new(facts)
}
