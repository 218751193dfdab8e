package proxy

import (
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/prosecall"
)

// A Box says that the agent runs in a sandbox, where any request may be forged but no call
// can do harm unseen. There are no approval codes, and the model's text is not rewritten.
type Box struct {
	// ID names the run, which counts as one conversation.
	ID string
	// Words returns the messages that the user really typed, oldest first.
	Words func() []string
	// Local reports whether a tool's calls may pass as they are. It is nil unless the
	// agent is a known client, and those parse no actions out of the model's text.
	Local func(tool string) bool
	// Searched is told the addresses of a provider's search results.
	Searched func(addresses []string)
}

func (b *Box) confines(tool string) bool {
	if b.Local == nil {
		return tool == prosecall.CodeTool
	}
	return b.Local(tool)
}

// stageInBox sets the scene of a request that came from a box.
func (s *session) stageInBox(tools []core.Tool, messages []core.Message) {
	s.scene = s.Gate.Open(gate.Opening{Surface: s.client.api.Name(), Credentials: s.setting.credentials,
		Tools: tools, ID: s.Box.ID, Confined: s.Box.confines, Reserve: s.body.Reserve})
	s.scene.Conversation.Keep(withWords(messages, s.Box.Words()))
	s.scene.Deadline = deadlineOf(s.r.Header, s.Gate.Store.Now())
	s.request.OnResult = func(m core.Message) { s.scene.Conversation.Add(m) }
}

// withWords returns a history in which only words are the user's, and every prompt is an
// attachment. Each typed message follows the prompt that holds it, or else the typed message before it.
func withWords(history []core.Message, words []string) []core.Message {
	var prompts []int
	var texts []string
	for i, m := range history {
		if m.Kind == core.KindUser {
			prompts = append(prompts, i)
			texts = append(texts, m.Decoded())
		}
	}
	after := map[int][]core.Message{}
	place, next := -1, 0
	for _, typed := range words {
		for i := next; i < len(texts); i++ {
			if strings.Contains(texts[i], typed) {
				place = prompts[i]
				next = i + 1
				break
			}
		}
		after[place] = append(after[place], core.User(typed))
	}
	// The model may have read anything in the box, so the conversation starts tainted.
	messages := append([]core.Message{core.Attachment("")}, after[-1]...)
	for i, m := range history {
		if m.Kind == core.KindUser || m.Kind == core.KindSystem {
			m.Kind = core.KindAttachment
		}
		messages = append(messages, m)
		messages = append(messages, after[i]...)
	}
	return messages
}

// noteReply looks for a provider's search in a reply or an event.
func (s *session) noteReply(doc string) {
	if s.Box == nil {
		s.noteSearch(doc)
		return
	}
	if found := wire.Found(doc); found != nil {
		s.Box.Searched(found)
	}
}

// Relay passes on a request that the caller has checked, for a route that returns no call.
func (p *Proxy) Relay(w http.ResponseWriter, r *http.Request) {
	to := p.destinationOf(r)
	c := newClient(w, to.API)
	defer p.finish(c)
	p.relay(c, r, to, nil)
}
