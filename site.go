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
		if j.earlier(call).couldPlantLinks() {
			break
		}
		if named = named || j.earlier(call).named(page); !named || !counts(i, e) {
			continue
		}
		if text := j.c.sourceOf(e).untrusted; text != nil {
			if text.page == nil {
				text.page = value.NewPage(&text.decoded, page.Value)
			}
			if at, ok := text.page.Find(link); ok {
				return j.unlessEcho(link, i, sighting{e, text.decoded.Text, at})
			}
		}
	}
	return sighting{}
}

// couldPlantLinks reports whether a call gave a site text of the model's own,
// which its pages may show as a link from then on: in an argument, or in an
// address that was granted, perhaps by a wildcard, and that the user did not name.
func (j *judgement) couldPlantLinks() bool {
	return slices.ContainsFunc(j.args, func(a *argument) bool {
		if a.role == Destination {
			return j.named(a) && !a.preset && j.namer(a).entry == nil
		}
		return !j.named(a) && !a.choice
	})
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
