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
}

// outside is text that someone other than the user may have written.
type outside struct {
	raw     string
	decoded [1]value.Passage
	derived []value.Passage // a source's bylines, or a call in lower case; nil until needed
	page    value.Page      // nil until a link is looked for in it
}

// newOutside decodes the escapes of a text in JSON or Python, so that a value after `\n` stands whole.
func newOutside(raw string) *outside {
	text := &outside{raw: raw}
	text.decoded[0].Text = raw
	if strings.Contains(raw, `\`) && (document.LooksLikeJSON(raw) || pyrepr.Resembles(raw)) {
		text.decoded[0].Text = pyrepr.Unescape(raw)
	}
	return text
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
