package argfence

import "github.com/argfence/argfence/internal/value"

// outsiderReads says how an outsider reads what is sent to a named destination,
// or returns nothing. "Summarise the mail from x" does not make x a recipient.
func (j *judgement) outsiderReads(a *argument) string {
	switch {
	case j.isPublic(a):
		return "outsiders can read there"
	case j.wasFetched(a.Value):
		return "untrusted text came from that host"
	case j.isAuthor(a.Value):
		return "this recipient wrote some of the untrusted text"
	}
	return ""
}

// isPublic reports whether the policy says that outsiders read what is sent to a. When in doubt they do.
func (j *judgement) isPublic(a *argument) bool {
	const spellings = 4 // that each pattern is compared with
	list := a.policy.publicValues
	return a.policy.public || list != nil && (!j.afford(spellings*len(list.Globs())) || list.MayMean(a.Value))
}

// wasFetched reports whether an earlier call to v's host may have returned untrusted text.
func (j *judgement) wasFetched(v value.Value) bool {
	return v.Kind == value.URL && len(j.c.filed(question{topic: "fetched hosts"}, calls, v.Host(), j.c.fetchedHosts)) > 0
}

func (c *Conversation) fetchedHosts(call *entry) (hosts []string) {
	if result := &c.tool(call.Tool).result; result.trusted.all && (result.when == nil || c.actionOf(call).meetsWhen()) {
		return nil
	}
	for _, a := range c.actionOf(call).args {
		if a.role == Destination {
			hosts = append(hosts, a.Host())
		}
	}
	return hosts
}

// isAuthor reports whether v follows a from, sender or author label in untrusted text.
func (j *judgement) isAuthor(v value.Value) bool {
	q := question{topic: "author", about: v.Raw, kind: v.Kind}
	cleared, end, mentioned := j.c.memo.progress[q], len(j.c.entries), false
	inByline := func(s sighting) bool {
		mentioned = true
		return j.mentions(bylines, v, s.index, s.index+1)
	}
	for _, form := range v.Mentions() {
		if j.seek(untrustedText, form, cleared, end, inByline).entry != nil {
			return true
		}
	}
	if mentioned && !j.search.Spent() && v.Kind != value.Date { // which depends on Now
		j.c.memo.advance(q, end)
	}
	return j.search.Spent()
}
