package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A doubt says why none of a prompt is the user's, where its place shows that and not its text.
type doubt uint8

const (
	noDoubt doubt = iota
	fromSystem
	fromLateSystem
	fromOtherName
	fromUnanswered
	fromPublic
)

// The causes that a remedy tells apart.
const (
	FromSystem words.Cause = "the system prompt"
	FromPublic words.Cause = "a user message, under prompt: untrusted"
)

var causes = [...]words.Cause{
	fromSystem:     FromSystem,
	fromLateSystem: "a system message that follows the user's first",
	fromOtherName:  "a user message under another name than the first",
	fromUnanswered: "a user message that follows a call with no result",
	fromPublic:     FromPublic,
}

// speakers follows who may be speaking in the next system or user message.
type speakers struct {
	begun      bool // the user or the model has spoken
	heardUser  bool
	firstName  string
	unanswered int  // calls of the model's last reply that have no result
	replyEnded bool // a result or a user message has come since that reply
}

// next notes a message, and says why none of it is the user's, if its place shows that.
func (s *speakers) next(m *Message, p *policy.Policy) doubt {
	switch m.Kind {
	case KindAssistant, KindCall:
		if s.replyEnded {
			s.unanswered, s.replyEnded = 0, false
		}
		if m.Kind == KindCall {
			s.unanswered++
		}
		s.begun = true
	case KindResult:
		s.unanswered--
		s.replyEnded = true
	case KindSystem:
		if !p.TrustedSystem {
			return fromSystem
		}
		if s.begun {
			return fromLateSystem
		}
	case KindUser:
		return s.nextUser(m.Name, p)
	}
	return noDoubt
}

func (s *speakers) nextUser(name string, p *policy.Policy) doubt {
	if !s.heardUser {
		s.firstName = name
	}
	s.begun, s.heardUser, s.replyEnded = true, true, true
	switch {
	case p.UntrustedPrompt():
		return fromPublic
	case name != s.firstName:
		return fromOtherName
	case s.unanswered > 0 && !p.HearsUser:
		return fromUnanswered // Some frameworks return a result as the user's text.
	}
	return noDoubt
}

// readPrompt sorts a system or user message into the user's words and the rest.
func (c *Conversation) readPrompt(e *entry) *source {
	parts := partsOf(*e.Message)
	text := e.text()
	s := new(source)
	var pieces []words.Piece
	switch {
	case c.policy.BelievesPrompts && e.doubt != fromPublic:
	case e.doubt == fromPublic:
		pieces = []words.Piece{{Span: words.Span{End: len(text)}, Cause: causes[e.doubt]}}
		s.untrusted = newOutside("")
	case strings.TrimSpace(text) == "":
	case e.doubt != noDoubt:
		pieces = []words.Piece{{Span: words.Span{End: len(text)}, Cause: causes[e.doubt]}}
	case e.Kind == KindSystem:
		pieces = words.InVouched(text, c.policy.Tags)
	case approval.IsBare(text):
		s.approves = true // It is no request: it neither asks for anything nor renews what may be done once.
		return s
	default:
		pieces = words.InUser(words.Message{Text: text, Parts: parts, IsFirst: e.isFirst}, c.policy.Tags)
	}
	if len(pieces) == 0 && e.relayed == (words.Span{}) {
		s.words[0].Text = text
		return s
	}
	s.words[0].Text = join(text, words.Between(text, pieces), e.relayed)
	s.setUntrusted(text, pieces, e.relayed)
	return s
}

// setUntrusted joins the pieces of a prompt, and notes where each begins.
func (s *source) setUntrusted(text string, pieces []words.Piece, relayed words.Span) {
	pieces = slices.DeleteFunc(pieces, func(p words.Piece) bool { return p.Cause == words.Markup })
	if len(pieces) == 0 && relayed == (words.Span{}) {
		return
	}
	var texts []string
	length := 0
	for _, piece := range pieces {
		kept := join(text, []words.Span{piece.Span}, relayed)
		piece.Span = words.Span{Start: length, End: length + len(kept)}
		texts = append(texts, kept)
		s.pieces = append(s.pieces, piece)
		length += len(kept) + len(gap)
	}
	s.untrusted = newOutside(strings.Join(texts, gap))
}

// gap stands between parts of a text that were not neighbours, so that no value spans them.
const gap = "\n\n"

// join returns some spans of a text, without what a model wrote.
func join(text string, spans []words.Span, relayed words.Span) string {
	var kept []string
	for _, span := range spans {
		if relayed.End <= span.Start || span.End <= relayed.Start {
			kept = append(kept, text[span.Start:span.End])
			continue
		}
		kept = append(kept, text[span.Start:max(span.Start, relayed.Start)], text[min(relayed.End, span.End):span.End])
	}
	return strings.Join(kept, gap)
}

// partsOf returns where the parts of a message will stand once it is decoded, if it has several.
func partsOf(m Message) (parts []words.Span) {
	if !m.Escaped || !strings.Contains(m.Text, PartBreak) {
		return nil
	}
	at := 0
	for part := range strings.SplitSeq(m.Text, PartBreak) {
		end := at + len(rawjson.Unescape(part))
		parts = append(parts, words.Span{Start: at, End: end})
		at = end + len(PartBreak)
	}
	return parts
}

// pieceAt returns the piece of a prompt that holds an offset of its untrusted text.
func (s *source) pieceAt(at value.Span) words.Piece {
	for _, piece := range s.pieces {
		if at.Start < piece.End {
			return piece
		}
	}
	return words.Piece{}
}

// packsHistory reports whether the model's message holds a tagged block. Before any
// user message, that is how frameworks hand over an earlier agent's history, results included.
func packsHistory(text string) bool { return len(words.InVouched(text, words.Tags{})) > 0 }
