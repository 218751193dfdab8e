package evidence

import (
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// IsOnNamedSite reports whether the tool follows links within a site, the user named
// this link's site, and a page from that site holds the link, absolute or relative.
func (q *Inquiry) IsOnNamedSite(link value.Value) bool { return q.onNamedSite(link).isFound() }

func (q *Inquiry) onNamedSite(link value.Value) sighting {
	if q.Action.Policy.CopiedLinks != policy.SameSiteLinks || !link.IsPublicWeb() {
		return sighting{}
	}
	site := link.Site()
	from := q.firstPage("named", site, func(call *Inquiry) bool { return call.IsNamed(call.Action.OnlyDestination()) })
	if from == len(q.c.entries) {
		return sighting{}
	}
	to := q.firstPage("planted", site, (*Inquiry).couldPlantLinks)
	isUncomposed := q.uncomposed(link)
	for ; from < to && q.search.Spend(0); from++ {
		from = q.nextWithLink(link, from, to)
		if from == to {
			break
		}
		page := sighting{entry: &q.c.entries[from], index: from}
		if q.c.addressOf(page.entry).Site() != site || !isUncomposed(page) {
			continue
		}
		if s := q.linkIn(page, link); s.isFound() {
			return q.unlessEcho(link, s)
		}
	}
	return sighting{}
}

// firstPage returns the index of the first page from a site whose call passes a test, or else the number of messages.
func (q *Inquiry) firstPage(topic, site string, test func(call *Inquiry) bool) int {
	siteOf := func(e *entry) []string { return []string{q.c.addressOf(e).Site()} }
	pages := q.c.filed(question{topic: "sites"}, results, site, siteOf)
	failed, key := q.c.failedPages(), topic+" "+site
	for i := failed[key]; i < len(pages); i++ {
		call := q.earlier(q.c.callOf(&q.c.entries[pages[i]]))
		if test(call) {
			return pages[i]
		}
		// Whether a value is a reply depends on all that was read, so that answer is not kept.
		mayBeReply := slices.ContainsFunc(call.Action.Args, func(a *action.Argument) bool { return a.Policy.Reply != nil })
		if failed[key] == i && !mayBeReply && !q.GaveUp() {
			failed[key]++
		}
	}
	return len(q.c.entries)
}

// A naming is all that decides which values are named.
type naming struct {
	messages int // the prompts, and the results with trusted fields
	grant    *policy.Grant
	now      time.Time
}

// failedPages counts, for each test and site, the first pages that are known to fail the
// test. The tests ask what is named, so the counts start again whenever that may have changed.
func (c *Conversation) failedPages() map[string]int {
	mayName := func(e *entry) bool { return prompts.has(e) || c.resultPolicy(e).Vouches() }
	current := naming{len(c.all(question{topic: "may name"}, prompts|results, mayName)), c.Grant, c.Now}
	if c.memo.failedPages == nil || c.memo.naming != current {
		c.memo.failedPages = map[string]int{}
		c.memo.naming = current
	}
	return c.memo.failedPages
}

// nextWithLink returns the index of the next message that may hold a link, or else to.
func (q *Inquiry) nextWithLink(link value.Value, from, to int) int {
	site := link.Site()
	relative := q.c.filed(question{topic: "links", about: site}, results, link.Digest(), func(e *entry) []string {
		if q.c.addressOf(e).Site() != site {
			return nil
		}
		return q.c.pageOf(e).Digests()
	})
	next := to
	if at, _ := slices.BinarySearch(relative, from); at < len(relative) {
		next = min(next, relative[at])
	}
	if s := q.seek(untrustedText, link.SeenFrom(link), from, next, anywhere); s.isFound() {
		return s.index
	}
	return next
}

// addressOf returns where a result came from, if its call has just one destination.
func (c *Conversation) addressOf(e *entry) value.Value {
	if e.Kind != KindResult || c.callOf(e) == nil {
		return value.Value{}
	}
	if page := c.callOf(e).OnlyDestination(); page != nil {
		return page.Value
	}
	return value.Value{}
}

// pageOf returns the links of a result's untrusted text.
func (c *Conversation) pageOf(result *entry) value.Page {
	text := c.sourceOf(result).untrusted
	if text == nil {
		return nil
	}
	if text.page == nil {
		text.page = value.NewPage(text.decoded()[0].Text, c.addressOf(result))
	}
	return text.page
}

// linkIn returns where a page holds a link.
func (q *Inquiry) linkIn(page sighting, link value.Value) sighting {
	link = link.SeenFrom(q.c.addressOf(page.entry))
	if s := q.seek(untrustedText, link, page.index, page.index+1, anywhere); s.isFound() {
		return s
	}
	at, ok := q.c.pageOf(page.entry).Find(link)
	if !ok {
		return sighting{}
	}
	page.text = q.c.sourceOf(page.entry).untrusted.decoded()[0].Text
	page.at = at
	return page
}

// couldPlantLinks reports whether the call gave a site text of the model's own,
// which its pages may show as a link from then on. That text is in an argument, or
// in an address that was granted, perhaps by a wildcard, and that the user did not name.
func (q *Inquiry) couldPlantLinks() bool {
	return slices.ContainsFunc(q.Action.Args, func(a *action.Argument) bool {
		if a.IsDestination() {
			return q.IsNamed(a) && !q.UserNamed(a)
		}
		return !q.IsNamed(a) && !a.IsChoice
	})
}
