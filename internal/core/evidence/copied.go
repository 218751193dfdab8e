package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// IsCopied reports whether a source holds a link whole, and the model cannot have pieced it together there.
func (q *Inquiry) IsCopied(link value.Value) bool {
	return q.inUntrustedText(link, 0, q.uncomposed(link)).isFound()
}

// uncomposed returns a test for the messages in which the model cannot have pieced a link together.
func (q *Inquiry) uncomposed(link value.Value) func(sighting) bool {
	firstChance := q.firstChanceToCompose(link)
	return func(s sighting) bool {
		return s.index < firstChance || s.entry.Kind != KindResult || !q.c.isPrivate(s.entry)
	}
}

// firstChanceToCompose returns the index of the first call with which the model
// could have built a link, piece by piece, in a later private result: a local
// write, or a call that has the link's host but takes no destination.
func (q *Inquiry) firstChanceToCompose(link value.Value) int {
	asked := question{topic: "local write"}
	if link.Host() == "" {
		asked.topic = "local call" // Every call holds the empty host.
	}
	write := q.c.first(asked, calls, func(e *entry) bool {
		earlier := q.c.actionOf(e)
		return !earlier.Addressed && (earlier.Effect != policy.Read || link.Host() == "")
	})
	if write < 0 {
		write = len(q.c.entries)
	}
	if s := q.seek(lookups, value.Part(link.Host()), 0, write, anywhere); s.isFound() {
		return s.index
	}
	return write
}

// LinksFollowed counts, up to most, the unnamed links that calls have used since
// the user's latest request and after private data was read.
func (q *Inquiry) LinksFollowed(most int) int {
	asked := question{topic: "follows links", from: max(q.c.requestStart(), q.c.firstPrivate())}
	followsLinks := func(e *entry) bool { return q.c.tool(e.Tool).CopiedLinks != policy.NoLinks }
	count := 0
	for _, i := range q.c.all(asked, calls, followsLinks) {
		earlier := q.earlier(q.c.actionOf(&q.c.entries[i]))
		for _, a := range earlier.Action.Values {
			if a.IsDestination() && a.Kind == value.URL && !earlier.IsNamed(a) {
				count++
			}
			if count == most {
				return count
			}
		}
	}
	return count
}

// LinkOrigin returns the origin of a link in the model's prose. A link that the
// model could have pieced together in a source is the model's.
func (c *Conversation) LinkOrigin(url string) Origin {
	c.noticeNewTools()
	q := c.inquiryInto(&action.Action{Policy: policy.NoTool})
	link := &action.Argument{Place: action.Place{Policy: policy.NoArg}, Value: value.Link(url), Role: policy.Destination, IsLink: true}
	origin := q.Origin(link)
	if origin == Untrusted && !q.IsCopied(link.Value) || q.GaveUp() {
		return Invented
	}
	return origin
}
