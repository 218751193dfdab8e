package proxy

import (
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire"
)

// maxCited is how many addresses of one reply's citations become sources.
const maxCited = 1000

// noteSearch taints the conversation if a request, a reply or an event shows a search by the provider.
func (s *session) noteSearch(doc string) {
	cited, found := wire.Searched(doc)
	if !found || s.Gate.Off.Has(control.ProviderSearch) {
		return
	}
	first := s.cited == nil
	if first {
		s.cited = map[string]bool{}
	}
	var fresh []string // Some providers repeat their citations in each event.
	for _, address := range cited {
		if !s.cited[address] && len(s.cited) < maxCited {
			s.cited[address] = true
			fresh = append(fresh, address)
		}
	}
	if first || fresh != nil {
		s.noteResult(core.Attachment(strings.Join(fresh, "\n")))
	}
}

// noteResult adds what the provider brought in, and filters the text that follows it.
func (s *session) noteResult(m core.Message) {
	s.scene.Conversation.Add(m)
	s.request.Filter(s.newFilter)
}

// lastClosedCompound is the last version of Groq's compound systems that opens no page unless asked to. It is the default.
const lastClosedCompound = "2025-07-23"

// reaching returns the provider-run tools that can reach a host of the model's choosing.
func (s *session) reaching() []string {
	if version := s.r.Header.Get("Groq-Model-Version"); s.request.DefaultTools && version > lastClosedCompound {
		return append(s.request.Reaching, "visit_website")
	}
	return s.request.Reaching
}
