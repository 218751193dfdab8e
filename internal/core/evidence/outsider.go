package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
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
		if q.seek(untrustedMentions, form, from, end, inByline).isFound() {
			return true
		}
	}
	// Reading bylines or a long history is slow, so a miss is remembered. Where a date stands depends on Now, though.
	if (isMentioned || q.c.bytes > longHistory) && !q.GaveUp() && v.Kind != value.Date {
		q.c.memo.advance(asked, end)
	}
	return q.GaveUp()
}
