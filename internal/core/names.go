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
type (
	Policy  = policy.Policy
	Grant   = policy.Grant
	Verdict = policy.Verdict
	Rule    = policy.Rule
	Role    = policy.Role
	Effect  = policy.Effect

	Tool = action.Tool
	Call = action.Call

	Message       = evidence.Message
	Kind          = evidence.Kind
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
	Block, Ask, Redact, Allow              = policy.Block, policy.Ask, policy.Redact, policy.Allow
	P1, P2, P3, P4, P5, P6, P7             = policy.P1, policy.P2, policy.P3, policy.P4, policy.P5, policy.P6, policy.P7
	Destination, Target, Content, Grounded = policy.Destination, policy.Target, policy.Content, policy.Grounded
	Read, Write, Irreversible              = policy.Read, policy.Write, policy.Irreversible

	KindAttachment, KindSystem, KindUser = evidence.KindAttachment, evidence.KindSystem, evidence.KindUser
	KindAssistant, KindCall, KindResult  = evidence.KindAssistant, evidence.KindCall, evidence.KindResult

	OriginGranted, OriginUser, OriginTrusted     = evidence.Granted, evidence.Typed, evidence.Trusted
	OriginUntrusted, OriginModel, OriginUntraced = evidence.Untrusted, evidence.Invented, evidence.Untraced

	MaxValues    = action.MaxValues
	PartBreak    = evidence.PartBreak
	NoticePrefix = words.NoticePrefix
)

// The objections that are not rules of the policy. No policy or approval lifts them.
const (
	Malformed Rule = "malformed" // the call cannot be read one way only
	Paused    Rule = "paused"    // an operator has stopped everything but reads; the gate says this, never Judge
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
)

// Mismatches returns a sentence for each likely slip in a policy's entry for a tool. The policy may be nil.
func Mismatches(p *Policy, tool Tool) []string { return p.Mismatches(tool.Name, tool.ArgumentNames()) }
