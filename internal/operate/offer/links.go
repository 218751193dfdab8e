package offer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// folder matches a link up to the end of its first folder, or of its host if it has no folder.
var folder = lazy.Regexp(`^https://[a-z0-9.-]+/([\w-]+/)?`)

func (s survey) noteLink(p place, arg core.Arg) {
	prefix := folder().FindString(arg.Value)
	if prefix == "" {
		return
	}
	s.links[arg.Value] = append(s.links[arg.Value], p.conversation)
	// A link that a user typed does not count, since users ask about outsiders' pages.
	if arg.Origin == core.OriginTrusted || arg.Origin == core.OriginGranted && arg.Source != "grant" {
		s.folders[prefix] = true
	}
}

// proposeLinks offers a folder that the application itself links to, if the model's links into it recur.
func (t *Tuner) proposeLinks(seen survey, policy *core.Policy) {
	if t.Traffic.Estimate {
		return
	}
	for _, c := range t.Traffic.Conversations {
		system, _, relayed := opening(c)
		if !policy.TrustedSystem || relayed {
			continue
		}
		for _, piece := range words.Between(system, words.InVouched(system, policy.Tags)) {
			for _, link := range value.Links(system[piece.Start:piece.End], false) {
				seen.folders[folder().FindString(link.Raw)] = true
			}
		}
	}
	delete(seen.folders, "")
	for prefix := range seen.folders {
		var conversations []int
		for link, where := range seen.links {
			if strings.HasPrefix(link, prefix) {
				conversations = append(conversations, where...)
			}
		}
		slices.Sort(conversations)
		count := len(slices.Compact(conversations))
		if count > 1 {
			t.propose(Loosening{Name: "link:" + prefix, rank: rankLink, edits: []edit{add(prefix+"**", "destinations")},
				Claim: fmt.Sprintf("Only you run what is under %s, and none of it redirects. Trusted text links there, and the model did in %d conversations.", prefix, count),
				Risk:  "An attack can then put private data in a link there, or send it there. If outsiders have pages, forms or logs there, they get it."})
		}
	}
}
