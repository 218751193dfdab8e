package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// This file answers who an outsider is. When the search gives up, each answer is the safe one.

// IsPublic reports whether the policy says that outsiders read what is sent to a destination.
func (q *Inquiry) IsPublic(a *action.Argument) bool {
	const spellings = 4 // that each pattern is compared with
	list := a.Policy.PublicValues
	if a.Policy.Public || list == nil {
		return a.Policy.Public
	}
	return !q.afford(spellings*len(list.Globs())) || list.MayMean(a.Value)
}

// WasFetched reports whether an earlier call to v's host may have returned untrusted text.
func (q *Inquiry) WasFetched(v value.Value) bool {
	return v.Kind == value.URL && len(q.c.filed(question{topic: "fetched hosts"}, calls, v.Host(), q.c.fetchedHosts)) > 0
}

func (c *Conversation) fetchedHosts(call *entry) (hosts []string) {
	result := &c.tool(call.Tool).Result
	if result.Trusted.All && (result.When == nil || c.actionOf(call).MeetsWhen()) {
		return nil
	}
	for _, a := range c.actionOf(call).Args {
		if a.IsDestination() {
			hosts = append(hosts, a.Host())
		}
	}
	return hosts
}

// IsAuthor reports whether v follows a from, sender or author label in untrusted text.
func (q *Inquiry) IsAuthor(v value.Value) bool {
	asked := question{topic: "author", about: v.Raw, kind: v.Kind}
	from, end := q.c.memo.progress[asked], len(q.c.entries)
	isMentioned := false
	inByline := func(s sighting) bool {
		isMentioned = true
		return q.mentions(bylines, v, s.index, s.index+1)
	}
	for _, form := range v.Mentions() {
		if q.seek(untrustedText, form, from, end, inByline).isFound() {
			return true
		}
	}
	// Reading bylines is slow, so a miss is remembered. Where a date stands depends on Now, though.
	if isMentioned && !q.GaveUp() && v.Kind != value.Date {
		q.c.memo.advance(asked, end)
	}
	return q.GaveUp()
}

// IsReply reports whether the user asked for a reply, and a is the author of
// everything untrusted or private that was read. Such a message can tell its
// recipient nothing from a result that they did not write themselves.
func (q *Inquiry) IsReply(a *action.Argument) bool {
	if a.Policy.Reply == nil || q.Action.Effect != policy.Write || a.Raw == "" || !q.UserJustSaid(a.Policy.Reply) {
		return false
	}
	c, who := q.c, identity(a.Value)
	// System text has no author, and does not count.
	needsAuthor := func(e *entry) bool { return e.Kind != KindSystem && (c.isPrivate(e) || c.sourceOf(e).untrusted != nil) }
	isByAnother := func(e *entry) bool {
		return needsAuthor(e) && (c.resultPolicy(e).Author == "" || c.sourceOf(e).author != who)
	}
	if c.first(question{topic: "by another", about: who}, sources, isByAnother) >= 0 {
		return false
	}
	first := c.first(question{topic: "untrusted or private"}, sources, needsAuthor)
	return first >= 0 && (q.UserTyped(a.Value) || !q.wasInACall(a.Value, first))
}
