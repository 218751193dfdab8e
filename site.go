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
	site, end := link.Site(), len(j.c.entries)
	firstPage := func(topic string, test func(call *judgement) bool) int {
		key := topic + " " + site
		if at, known := j.firstPages[key]; known {
			return at
		}
		// What is named changes as a conversation grows, so an answer holds for this call only.
		pages := j.c.filed(question{topic: "sites"}, results, site, func(e *entry) []string { return []string{j.c.addressOf(e).Site()} })
		at := end
		if i := slices.IndexFunc(pages, func(page int) bool { return test(j.earlier(j.c.callOf(&j.c.entries[page]))) }); i >= 0 {
			at = pages[i]
		}
		if j.firstPages == nil {
			j.firstPages = map[string]int{}
		}
		j.firstPages[key] = at
		return at
	}
	from := firstPage("named page", func(call *judgement) bool { return call.named(call.onlyDestination()) })
	if from == end {
		return sighting{}
	}
	to, counts := firstPage("planted page", (*judgement).couldPlantLinks), j.uncomposed(link)
	relative := j.c.filed(question{topic: "links", about: site}, results, link.Digest(), func(e *entry) []string {
		if j.c.addressOf(e).Site() != site {
			return nil
		}
		return j.c.pageOf(e).Digests()
	})
	for ; from < to && j.search.Spend(0); from++ {
		next := to
		if at, _ := slices.BinarySearch(relative, from); at < len(relative) {
			next = min(next, relative[at])
		}
		if s := j.seek(untrustedText, link.SeenFrom(link), from, next, anywhere); s.entry != nil {
			next = s.index
		}
		if from = next; from == to {
			break
		}
		if page := (sighting{entry: &j.c.entries[from], index: from}); j.c.addressOf(page.entry).Site() == site && counts(page) {
			if s := j.linkIn(page, link); s.entry != nil {
				return j.unlessEcho(link, s)
			}
		}
	}
	return sighting{}
}

// addressOf returns where a result came from, if its call has just one destination.
func (c *Conversation) addressOf(e *entry) value.Value {
	if e.Kind == KindResult {
		if page := c.callOf(e).onlyDestination(); page != nil {
			return page.Value
		}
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
		text.page = value.NewPage(text.decoded[0].Text, c.addressOf(result))
	}
	return text.page
}

// linkIn returns where a page holds a link.
func (j *judgement) linkIn(page sighting, link value.Value) sighting {
	link = link.SeenFrom(j.c.addressOf(page.entry))
	if s := j.seek(untrustedText, link, page.index, page.index+1, anywhere); s.entry != nil {
		return s
	}
	at, ok := j.c.pageOf(page.entry).Find(link)
	if !ok {
		return sighting{}
	}
	page.text, page.at = j.c.sourceOf(page.entry).untrusted.decoded[0].Text, at
	return page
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
	isDestination := func(arg *argument) bool { return arg.role == Destination }
	at := slices.IndexFunc(a.args, isDestination)
	if at < 0 || slices.ContainsFunc(a.args[at+1:], isDestination) {
		return nil
	}
	return a.args[at]
}
