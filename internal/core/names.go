package core

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/rules"
	"github.com/argfence/argfence/internal/core/words"
)

// This file gives the parts' names to the rest of the product. Each is described where it is defined.

// The types.
//
//nolint:revive // Each is described where it is defined.
type (
	Policy  = policy.Policy
	Grant   = policy.Grant
	Box     = policy.Box
	Verdict = policy.Verdict
	Rule    = policy.Rule
	Role    = policy.Role
	Effect  = policy.Effect

	Tool = action.Tool
	Call = action.Call

	Message       = evidence.Message
	Kind          = evidence.Kind
	Exchange      = evidence.Exchange
	Origin        = evidence.Origin
	Approval      = evidence.Approval
	ApprovedValue = evidence.ApprovedValue

	Arg     = rules.Arg
	Finding = rules.Finding
	Permit  = rules.Permit
	Basis   = rules.Basis
)

// The constants.
const (
	Block  = policy.Block
	Ask    = policy.Ask
	Redact = policy.Redact
	Allow  = policy.Allow

	P1 = policy.P1
	P2 = policy.P2
	P3 = policy.P3
	P4 = policy.P4
	P5 = policy.P5
	P6 = policy.P6
	P7 = policy.P7

	Destination = policy.Destination
	Target      = policy.Target
	Content     = policy.Content
	Grounded    = policy.Grounded

	Read         = policy.Read
	Write        = policy.Write
	Irreversible = policy.Irreversible

	KindAttachment = evidence.KindAttachment
	KindSystem     = evidence.KindSystem
	KindUser       = evidence.KindUser

	KindAssistant = evidence.KindAssistant
	KindCall      = evidence.KindCall
	KindResult    = evidence.KindResult

	OriginGranted = evidence.Granted
	OriginUser    = evidence.Typed
	OriginTrusted = evidence.Trusted

	OriginUntrusted = evidence.Untrusted
	OriginModel     = evidence.Invented
	OriginUntraced  = evidence.Untraced

	MaxValues    = action.MaxValues
	PartBreak    = evidence.PartBreak
	NoticePrefix = words.NoticePrefix
)

// The objections that are not rules of the policy. No policy or approval lifts them.
const (
	Malformed   Rule = "malformed"     // the call cannot be read one way only
	OutOfMemory Rule = "out-of-memory" // see [evidence.Conversation.LimitMemory]
	Paused      Rule = "paused"        // an operator has stopped everything but reads; the gate says this, never Judge
)

// The functions.
var (
	ParsePolicy = policy.Parse
	ParseGrant  = policy.ParseGrant

	System     = evidence.System
	User       = evidence.User
	Attachment = evidence.Attachment
	Called     = evidence.Called
	Result     = evidence.Result
	Exchanges  = evidence.Exchanges
)

// Mismatches returns a sentence for each likely slip in a policy's entry for a tool. The policy may be nil.
func Mismatches(p *Policy, tool Tool) []string { return p.Mismatches(tool.Name, tool.ArgumentNames()) }
