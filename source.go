package argfence

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// A source is a message's text, sorted by how far it is trusted.
type source struct {
	words      [1]value.Passage // the user's own
	fields     []value.Passage  // trusted
	records    []*record        // of each field
	untrusted  *outside         // nil if nothing is
	secrets    []string
	unsearched bool   // it was too large to parse, so it may have further secrets
	author     string // of every record, if the policy says where that stands and they agree
}

// A record is the named_by values of some fields; typing one of them names the fields. It may be nil.
type record struct{ names []string }

// outside is text that someone other than the user may have written.
type outside struct {
	raw     string
	decoded [1]value.Passage
	derived []value.Passage // a source's bylines, or a call in lower case; nil until needed
	page    value.Page      // nil until a link is looked for in it
}

// newOutside decodes a JSON text's escapes, so that a value after `\n` stands whole.
func newOutside(raw string) *outside {
	text := &outside{raw: raw}
	if text.decoded[0].Text = raw; looksLikeJSON(raw) {
		text.decoded[0].Text = rawjson.Unescape(raw)
	}
	return text
}

func looksLikeJSON(s string) bool {
	first := rawjson.NewReader(s).Peek()
	return first == '{' || first == '[' || first == '"'
}

func (c *Conversation) sourceOf(e *entry) *source {
	if e.source != nil {
		return e.source
	}
	switch {
	case e.Kind == KindResult:
		e.source = c.resultPolicy(e).read(e.text())
	case e.Kind == KindSystem, e.Kind == KindUser && !c.policy.untrustedPrompt:
		e.source = splitTagged(fenceNotice(e.text()), c.policy.tags)
	default:
		e.source = &source{untrusted: newOutside(e.text())}
	}
	return e.source
}

func (c *Conversation) resultPolicy(e *entry) *resultPolicy {
	if e.result != nil {
		return e.result
	}
	if e.Kind != KindResult || e.Tool == "" {
		return &noToolPolicy.result
	}
	p := &c.tool(e.Tool).result
	if p.when != nil && !c.callOf(e).meetsWhen() {
		return p.otherwise
	}
	return p
}

// sourceName is what [Arg.Source] says of a value found in e.
func (e *entry) sourceName(origin Origin) string {
	switch {
	case e.Kind == KindResult:
		return cmp.Or(e.Tool, "attachment")
	case origin == OriginUntrusted:
		return "attachment"
	case e.Kind == KindSystem:
		return "system"
	}
	return "user"
}

// fenceNotice marks a pasted notice as untrusted, so that it does not name the
// values that it stopped. A paste has no sure end, so all that follows is marked.
func fenceNotice(text string) string {
	return strings.Replace(text, NoticePrefix, "<untrusted>"+NoticePrefix, 1)
}

var builtinTags = []string{
	"untrusted", "document", "documents", "context", "email",
	"search_result", "search_results", "tool_result", "tool_response",
}

// splitTagged separates the user's words from what untrusted tags enclose. The
// enclosed text can forge tags of its own, so it runs from the first opening
// tag to the last closing one, or to the end if one is left open.
func splitTagged(text string, tags []string) *source {
	start, end := -1, -1
	first, firstClosed := "", false
	for at := 0; ; at++ {
		n := strings.IndexByte(text[at:], '<')
		if n < 0 {
			break
		}
		at += n
		rest, closing := strings.CutPrefix(text[at+1:], "/")
		switch tag := tagAt(rest, tags); {
		case tag == "":
		case !closing && start < 0:
			start, first = at, tag
		case !closing:
			end = -1
		case start >= 0:
			end, firstClosed = len(text)-len(rest)+len(tag), firstClosed || tag == first
		}
	}
	if start < 0 {
		return &source{words: [1]value.Passage{{Text: text}}}
	}
	after := ""
	if end >= 0 && firstClosed {
		_, after, _ = strings.Cut(text[end:], ">")
	}
	return &source{
		words:     [1]value.Passage{{Text: text[:start] + "\n\n" + after}},
		untrusted: newOutside(text[start : len(text)-len(after)]),
	}
}

// tagAt returns the tag whose name s starts with, if any.
func tagAt(s string, tags []string) string {
	for _, tag := range tags {
		if len(s) > len(tag) && strings.EqualFold(s[:len(tag)], tag) && strings.IndexByte("> \t\r\n/", s[len(tag)]) >= 0 {
			return tag
		}
	}
	return ""
}
