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

// mayFollow reports whether a value is a copied link of the kind that the tool may follow.
func (j *judgement) mayFollow(a *argument) bool {
	return j.policy.copiedLinks == anyLinks && a.IsPublicWeb() && j.isCopied(a.Value) || j.siteLink(a.Value).entry != nil
}

// isCopied reports whether a source holds a link whole, and the model cannot have pieced it together there.
func (j *judgement) isCopied(link value.Value) bool {
	return j.carrier(link, j.uncomposed(link)).entry != nil
}

// uncomposed returns a test for the messages in which the model cannot have pieced a link together.
func (j *judgement) uncomposed(link value.Value) func(int, *entry) bool {
	composable := j.firstChanceToCompose(link)
	return func(i int, e *entry) bool { return i < composable || e.Kind != KindResult || !j.c.isPrivate(e) }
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
		if i < since || j.c.policy.tool(e.Tool).copiedLinks == noLinks {
			continue
		}
		earlier := j.earlier(j.c.actionOf(e))
		for _, a := range slices.Concat(earlier.args, earlier.links) {
			if a.role == Destination && a.Kind == value.URL && !earlier.named(a) {
				n++
			}
		}
	}
	return n
}

// earlier returns a judgement in which to look up the origins of an earlier call's values.
func (j *judgement) earlier(call *action) *judgement {
	return &judgement{action: call, c: j.c, grant: j.grant}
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
