package prosecall

import (
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// xml is <tool>NAME</tool><tool_input>INPUT</tool_input>, as LangChain's XML agent parses it.
type xml struct{ tools []core.Tool }

var (
	xmlTag = lazy.Regexp(`<(/?(?:tool|final_answer))`)
	// The parser turns these back into tags.
	escapedTag = lazy.Regexp(`\[\[/?(tool|tool_input|observation)]]`)
)

func (xml) openers() []string        { return []string{"<tool", "</tool", "<final_answer"} }
func (xml) acts(text string) bool    { return xmlTag().MatchString(text) }
func (xml) quiet(text string) string { return xmlTag().ReplaceAllString(text, "‹$1") }

func (x xml) answer(text string) string { return "<final_answer>" + x.quiet(text) + "</final_answer>" }

func (x xml) read(text string) reading {
	start := xmlTag().FindStringIndex(text)[0]
	r := reading{before: text[:start]}
	// The last closing tag may be missing, because it is the stop sequence.
	if rest, ok := strings.CutPrefix(text[start:], "<final_answer>"); ok {
		r.answered = true
		r.answer, _, _ = strings.Cut(rest, "</final_answer>")
		return r
	}
	tool, rest, _ := strings.Cut(strings.TrimPrefix(text[start:], "<tool>"), "</tool>")
	input, after, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(rest), "<tool_input>"), "</tool_input>")
	tool = trimName(tool)
	r.call = textCall(xmlForm, tool, input, x.tools)
	r.after = after
	r.err = checkName(x.tools, tool)
	if between, _, _ := strings.Cut(after, "<observation>"); x.acts(input+between) || escapedTag().MatchString(input) {
		r.err = errTwoWays
	}
	return r
}

func writeXML(tool, input string) string {
	return "<tool>" + tool + "</tool><tool_input>" + input + "</tool_input>"
}
