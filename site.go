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
	for _, i := range j.c.filed(question{topic: "site"}, results, link.Site(), j.c.siteOf) {
		s := sighting{entry: &j.c.entries[i], index: i}
		call := j.earlier(j.c.callOf(s.entry))
		if !j.search.Spend(len(call.doc)) || call.couldPlantLinks() {
			break
		}
		page := call.onlyDestination()
		if named = named || call.named(page); !named || !counts(s) {
			continue
		}
		if s = j.linkIn(s, page.Value, link.SeenFrom(page.Value)); s.entry != nil {
			return j.unlessEcho(link, s)
		}
	}
	return sighting{}
}

// siteOf returns the site that a result came from, if its call has just one.
func (c *Conversation) siteOf(result *entry) []string {
	if page := c.callOf(result).onlyDestination(); page != nil && page.Kind == value.URL {
		return []string{page.Site()}
	}
	return nil
}

// linkIn returns where a result, which came from an address, holds a link.
func (j *judgement) linkIn(result sighting, address, link value.Value) sighting {
	text := j.c.sourceOf(result.entry).untrusted
	if s := j.firstSighting(untrustedText, link, result.index, result.index+1); s.entry != nil || text == nil {
		return s
	}
	if result.text = text.decoded[0].Text; text.page == nil {
		text.page = value.NewPage(result.text, address)
	}
	var ok bool
	if result.at, ok = text.page.Find(link); !ok {
		return sighting{}
	}
	return result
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
