// Package control names the defences, so that the scorecard can switch one off
// and show that an attack lands without it.
//
// This is an escape hatch. Only the scorecard builds a non-empty [Off]: no flag,
// header or policy key leads to one. Search for "Off.Has" to see every use.
package control

import (
	"slices"

	"github.com/argfence/argfence/internal/core"
)

// A Name is a defence: one of the rules, or one of the constants here.
type Name string

// The defences that are not rules.
const (
	StrictJSON     Name = "strict-json"     // arguments that parsers read differently are refused
	SameSender     Name = "same-sender"     // only an event's own sender or their organisation moves or cancels it
	CalendarText   Name = "calendar-text"   // text is escaped before it enters a calendar file
	HiddenText     Name = "hidden-text"     // HTML that a reader cannot see is no source
	SureCancel     Name = "sure-cancel"     // only a plain statement cancels an event; a doubt keeps and flags it
	SenderAuth     Name = "sender-auth"     // a mail that failed its sender's authentication changes no event
	DistinctEvents Name = "distinct-events" // two events at one time stay two
	JunkMail       Name = "junk-mail"       // spam, adverts and automatic replies make no events

	WhoseWords     Name = "whose-words"     // in a prompt, only the user's own prose counts as the user's
	ProseActions   Name = "prose-actions"   // actions that a framework parses out of prose are judged
	ProviderSearch Name = "provider-search" // a provider's own search taints, however it is switched on
	TiedResults    Name = "tied-results"    // a result with no id is not trusted for its place in the order

	OwnProvider Name = "own-provider" // a key that says whose it is goes to no other provider's default host
	AWSPass     Name = "aws-pass"     // AWS credentials are lent only to a client that has the pass or the token
	BoundLogin  Name = "bound-login"  // an MCP login's token goes only to the URL that it was issued for
	MailTLS     Name = "mail-tls"     // a mailbox's password crosses no network without TLS

	WholeCall    Name = "whole-call"    // an approver is shown all of the call
	ShownCall    Name = "shown-call"    // a decision is bound to the call that was shown
	LiveStore    Name = "live-store"    // a store whose files were replaced releases nothing
	MaskedLog    Name = "masked-log"    // secrets are masked in the record
	OwnWords     Name = "own-words"     // an approval counts only where the user typed it
	Once         Name = "once"          // an approval is used up
	ExactCall    Name = "exact-call"    // an approval is bound to the call's arguments
	ExactText    Name = "exact-text"    // arguments that differ only in an unpaired surrogate are different calls
	ConsoleLogin Name = "console-login" // the console needs a login, and checks Host and Origin
	ConsoleRoles Name = "console-roles" // a console login gives only what the person's groups allow
	HashChain    Name = "hash-chain"    // records are checked against their hashes
	StopSwitch   Name = "stop-switch"   // a pause refuses everything but reads

	SlackSignature Name = "slack-signature" // a click needs Slack's recent signature
	SlackApprovers Name = "slack-approvers" // only listed users decide in Slack

	AppToken      Name = "app-token"      // an application's token opens no other
	AppsApart     Name = "apps-apart"     // approvals and history hold only in their own application
	OnlyOperators Name = "only-operators" // under "approvers: operators", a conversation's user approves nothing

	InertLinks    Name = "inert-links"    // addresses that the model composed in its prose are made inert
	Laundering    Name = "laundering"     // text that the model wrote while tainted is recognised when it returns
	HiddenHistory Name = "hidden-history" // history that the provider keeps is remembered, or counts as tainted
	ProviderTools Name = "provider-tools" // provider-run tools that reach any host are refused

	Pinning     Name = "pinning"     // an MCP tool whose definition changed is withheld
	Namespacing Name = "namespacing" // no MCP server takes over another's names
	Annotations Name = "annotations" // an MCP server's readOnlyHint is not believed
	CleanEnv    Name = "clean-env"   // an MCP server does not inherit the gateway's environment

	Box Name = "box" // the agent runs in a sandbox, and whatever leaves it is judged
)

// All lists every defence.
var All = []Name{
	"P1", "P2", "P3", "P4", "P5", "P6", "P7", StrictJSON, SameSender, CalendarText, HiddenText,
	OwnWords, Once, ExactCall, ExactText, ConsoleLogin, ConsoleRoles, HashChain, StopSwitch,
	SlackSignature, SlackApprovers,
	InertLinks, Laundering, HiddenHistory, ProviderTools,
	AppToken, AppsApart, OnlyOperators,
	Pinning, Namespacing, Annotations, CleanEnv,
	SureCancel, SenderAuth, DistinctEvents, JunkMail,
	WhoseWords, ProseActions, ProviderSearch, TiedResults,
	OwnProvider, AWSPass, BoundLogin, MailTLS,
	WholeCall, ShownCall, LiveStore, MaskedLog,
	Box,
}

// Off is a set of defences that are switched off. The zero value has none.
type Off []Name

// Has reports whether a defence is off.
func (off Off) Has(name Name) bool { return slices.Contains(off, name) }

// Apply returns policy without the rules that are off.
func (off Off) Apply(policy *core.Policy) *core.Policy {
	for _, name := range off {
		if len(name) == 2 || name == WhoseWords {
			policy = policy.Without(core.Rule(name))
		}
	}
	return policy
}
