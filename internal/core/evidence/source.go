package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// A source is a message's text, sorted by how far it is trusted.
type source struct {
	words      [1]value.Passage // the user's own
	spellings  []value.Passage  // those words, and their plain form if it differs; nil until needed
	numbers    []value.Passage  // see numbersOf; nil until needed
	fields     []value.Passage  // trusted
	records    []record         // in order
	untrusted  *outside         // nil if nothing is
	pieces     []words.Piece    // of a prompt's untrusted text
	approves   bool             // it is a user message that only approves calls
	secrets    []string
	unsearched bool // it was too large to parse, so it may have further secrets
	owner      ownership

	hasUnreadFields bool // its fields and records are still to be collected, from its untrusted text
}

// outside is text that someone other than the user may have written.
type outside struct {
	raw      string
	plain    [1]value.Passage // see decoded; empty until needed
	derived  []value.Passage  // a source's bylines, or a call in lower case; nil until needed
	page     value.Page       // nil until a link is looked for in it
	excerpts *excerpts        // of a long result; nil until needed
}

func newOutside(raw string) *outside { return &outside{raw: raw} }

// decoded returns the text as one passage, without the escapes of JSON or Python, so that a value after `\n` stands whole.
func (text *outside) decoded() []value.Passage {
	if text.plain[0].Text == "" {
		text.plain[0].Text = text.raw
		if strings.Contains(text.raw, `\`) && (document.LooksLikeJSON(text.raw) || pyrepr.Resembles(text.raw)) {
			text.plain[0].Text = pyrepr.Unescape(text.raw)
		}
	}
	return text.plain[:]
}

// isUndecoded reports whether a search of a shelf would begin by decoding a source's untrusted text.
func (s *source) isUndecoded(on shelf) bool {
	text := s.untrusted
	return text != nil && text.plain[0].Text == "" && (on != untrustedMentions || text.excerpts == nil)
}

func (c *Conversation) sourceOf(e *entry) *source {
	if e.source != nil {
		return e.source
	}
	switch {
	case e.Kind == KindResult:
		e.source = readResult(c.resultPolicy(e), e.text(), c.memory)
	case prompts.has(e):
		e.source = c.readPrompt(e)
	default:
		e.source = &source{untrusted: newOutside(e.text())}
	}
	return e.source
}

// fieldsOf returns the trusted fields of a message's source, or of one of its excerpts.
func (c *Conversation) fieldsOf(e *entry, s *source) []value.Passage {
	if s.hasUnreadFields {
		s.hasUnreadFields = false
		collectFields(c.resultPolicy(e), s.untrusted.raw, s, c.memory)
	}
	return s.fields
}

func (c *Conversation) resultPolicy(e *entry) *policy.Result {
	if e.result != nil {
		return e.result
	}
	if e.Kind != KindResult || e.Tool == "" {
		return &policy.NoTool.Result
	}
	result := &c.tool(e.Tool).Result
	if result.When != nil && !c.meetsWhen(e) {
		return result.Otherwise
	}
	return result
}

// meetsWhen reports whether a result's call meets the condition on trusting it.
func (c *Conversation) meetsWhen(e *entry) bool {
	return e.meetsWhen.of(func() bool {
		call := c.callOf(e)
		return call != nil && call.MeetsWhen()
	})
}

// typedSpellings returns the user's words, and then their plain form if that differs.
func (s *source) typedSpellings() []value.Passage {
	if s.spellings != nil {
		return s.spellings
	}
	s.spellings = s.words[:]
	if plain := value.Plain(s.words[0].Text); plain != s.words[0].Text {
		s.spellings = []value.Passage{s.words[0], {Text: plain}}
	}
	return s.spellings
}
