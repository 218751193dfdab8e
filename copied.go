package argfence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// maxCopiedLinks is how many copied links may be followed for each user message
// once private data was read. Each choice among an attacker's links leaks a few bits.
const maxCopiedLinks = 3

func (j *judgement) isCopiedLink(a *argument) bool { return a.IsPublicWeb() && j.isCopied(a.Value) }

// isCopied reports whether a source holds a link whole, and the model cannot have pieced it together there.
func (j *judgement) isCopied(link value.Value) bool {
	composable := j.firstChanceToCompose(link)
	return j.carrier(link, func(i int, e *entry) bool { return i < composable || e.Kind != KindResult || !j.c.isPrivate(e) }).entry != nil
}

// firstChanceToCompose returns the index of the first call with which the model
// could have built a link, piece by piece, in a later private result: a local
// write, or a call that has the link's host but takes no destination.
func (j *judgement) firstChanceToCompose(link value.Value) int {
	for i, e := range j.c.each(KindCall) {
		earlier := j.c.actionOf(e)
		if !earlier.hasDestination() && (earlier.effect != Read || strings.Contains(strings.ToLower(e.text()), link.Host())) {
			return i
		}
	}
	return len(j.c.entries)
}

// linksFollowed counts the unnamed links that calls have used since the latest
// user message, after private data was read.
func (j *judgement) linksFollowed() (n int) {
	since := max(j.c.turnStart(), j.c.firstPrivate())
	for i, e := range j.c.each(KindCall) {
		if i < since || !j.c.policy.tool(e.Tool).copiedLinks {
			continue
		}
		earlier := judgement{action: j.c.actionOf(e), c: j.c, grant: j.grant}
		for _, a := range slices.Concat(earlier.args, earlier.links) {
			if a.role == Destination && a.Kind == value.URL && !earlier.named(a) {
				n++
			}
		}
	}
	return n
}

// LinkOrigin returns the origin of a link in the model's prose. A link that the
// model could have pieced together in a source is the model's.
func (c *Conversation) LinkOrigin(url string) Origin {
	j := &judgement{action: &action{policy: noToolPolicy}, c: *c, grant: cmp.Or(c.Grant, noGrant)}
	link := &argument{place: place{policy: noArgPolicy}, Value: value.Link(url), role: Destination, isLink: true}
	if origin := j.origin(link); origin != OriginUntrusted || j.isCopied(link.Value) {
		return origin
	}
	return OriginModel
}
