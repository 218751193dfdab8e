package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/value"
)

// siteLink returns where a page from a link's own site holds it, absolute or
// relative, if the user named that site and the tool follows such links.
func (j *judgement) siteLink(link value.Value) sighting {
	if j.policy.copiedLinks != sameSiteLinks || !link.IsPublicWeb() {
		return sighting{}
	}
	named, counts := false, j.uncomposed(link)
	for i, e := range j.c.each(KindResult) {
		call := j.c.callOf(e)
		page := call.onlyDestination()
		if page == nil || !page.SameSite(link) {
			continue
		}
		if named = named || j.earlier(call).named(page); !named || !counts(i, e) {
			continue
		}
		if text := j.c.sourceOf(e).untrusted; text != nil {
			if at, ok := link.FindOnPage(&text.decoded, page.Value); ok {
				return j.unlessEcho(link, i, sighting{e, text.decoded.Text, at})
			}
		}
	}
	return sighting{}
}

// onlyDestination returns a call's destination, or nil unless it has exactly one.
func (a *action) onlyDestination() *argument {
	if a == nil {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(a.args), func(arg *argument) bool { return arg.role != Destination })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
