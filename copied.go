package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// maxCopiedLinks is how many copied links may be followed for each user message
// once private data was read. Each choice among an attacker's links leaks a few bits.
const maxCopiedLinks = 3

// knowsSomethingPrivate reports whether a choice among links could spell anything worth having.
func (j *judgement) knowsSomethingPrivate() bool {
	return j.c.firstPrivate() >= 0 || j.c.first(question{topic: "secret in a prompt"}, prompts, func(e *entry) bool {
		return len(secrets.NewFinder(nil).Find(j.c.sourceOf(e).words[0].Text)) > 0
	}) >= 0
}

// mayFollow reports whether a value is a copied link of the kind that the tool may follow.
func (j *judgement) mayFollow(a *argument) bool {
	return j.policy.copiedLinks == anyLinks && a.IsPublicWeb() && j.isCopied(a.Value) || j.siteLink(a.Value).entry != nil
}

// isCopied reports whether a source holds a link whole, and the model cannot have pieced it together there.
func (j *judgement) isCopied(link value.Value) bool {
	return j.carrier(link, 0, j.uncomposed(link)).entry != nil
}

// uncomposed returns a test for the messages in which the model cannot have pieced a link together.
func (j *judgement) uncomposed(link value.Value) func(sighting) bool {
	composable := j.firstChanceToCompose(link)
	return func(s sighting) bool {
		return s.index < composable || s.entry.Kind != KindResult || !j.c.isPrivate(s.entry)
	}
}

// firstChanceToCompose returns the index of the first call with which the model
// could have built a link, piece by piece, in a later private result: a local
// write, or a call that has the link's host but takes no destination.
func (j *judgement) firstChanceToCompose(link value.Value) int {
	q := question{topic: "local write"}
	if link.Host() == "" {
		q.topic = "local call" // any of them has the empty host
	}
	write := j.c.first(q, calls, func(e *entry) bool {
		return !j.c.actionOf(e).addressed && (j.c.actionOf(e).effect != Read || link.Host() == "")
	})
	if write < 0 {
		write = len(j.c.entries)
	}
	if s := j.seek(lookups, value.Part(link.Host()), 0, write, anywhere); s.entry != nil {
		return s.index
	}
	return write
}

// linksFollowed counts the unnamed links that calls have used since the latest
// user message, after private data was read. It stops at maxCopiedLinks.
func (j *judgement) linksFollowed() (n int) {
	q := question{topic: "follows links", from: max(j.c.requestStart(), j.c.firstPrivate())}
	for _, i := range j.c.all(q, calls, func(e *entry) bool { return j.c.tool(e.Tool).copiedLinks != noLinks }) {
		earlier := j.earlier(j.c.actionOf(&j.c.entries[i]))
		for _, a := range slices.Concat(earlier.args, earlier.links) {
			if a.role == Destination && a.Kind == value.URL && !earlier.named(a) {
				if n++; n == maxCopiedLinks {
					return n
				}
			}
		}
	}
	return n
}

// earlier returns a judgement in which to look up the origins of an earlier call's values.
func (j *judgement) earlier(call *action) *judgement {
	// Origins change as a conversation grows, so they are worked out on a copy.
	copied := *call
	copied.args, copied.links = freshCopies(call.args), freshCopies(call.links)
	return &judgement{action: &copied, c: j.c, grant: j.grant, search: j.search}
}

func freshCopies(args []*argument) []*argument {
	copies := make([]*argument, len(args))
	for i, a := range args {
		copies[i] = new(*a)
		copies[i].twin = nil
	}
	return copies
}

// LinkOrigin returns the origin of a link in the model's prose. A link that the
// model could have pieced together in a source is the model's.
func (c *Conversation) LinkOrigin(url string) Origin {
	c.noticeNewTools()
	j := c.newJudgement(&action{policy: noToolPolicy})
	link := &argument{place: place{policy: noArgPolicy}, Value: value.Link(url), role: Destination, isLink: true}
	if origin := j.origin(link); (origin != OriginUntrusted || j.isCopied(link.Value)) && !j.search.Spent() {
		return origin
	}
	return OriginModel
}
