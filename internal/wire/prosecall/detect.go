package prosecall

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/wire"
)

// Detect returns how the replies to a request will be parsed for actions, or nil if nothing shows that they will be.
// messages are the request's, with any that the provider keeps.
//
// Format instructions count in system text. In a user message they may be what the
// chat is about, so there they count only if the request also waits for an agent's next step.
func Detect(request *wire.Request, messages []core.Message) *Script {
	stops := string(request.Stops)
	stopsAtResult := strings.Contains(stops, "Observation") || strings.Contains(stops, "</tool_input>")
	first, last := outerPrompts(messages)
	waits := stopsAtResult || endsInCue(first) || endsInCue(last)
	s := Script{}
	for i := range messages {
		m := &messages[i]
		if m.Kind == core.KindSystem || waits && m.Kind == core.KindUser && !strings.HasPrefix(m.Text, observation) {
			if mayInstruct(m.Text) {
				s.readPrompt(m.Decoded(), m.Kind == core.KindSystem, request)
			}
		}
	}
	// These signs identify the framework even if the application replaced its prompt.
	switch smolagents := strings.Contains(stops, callingTools); {
	case smolagents && len(request.Tools) > 0:
		s.add(blob{tools: request.Tools, form: namedForm})
	case smolagents:
		s.add(programOf("", request))
	case codeResult().MatchString(last[:min(len(last), 100)]):
		s.add(block{fence})
	case stopsAtResult && s.syntaxes == nil:
		s.add(react{label: finalLabel, text: true})
		s.add(blob{form: blobForm, label: finalLabel})
		s.add(xml{})
	}
	if s.syntaxes == nil {
		return nil
	}
	found := s // Copying here keeps requests without a script from allocating one.
	return &found
}

const (
	finalLabel   = "Final Answer:"
	callingTools = "Calling tools:"
)

// outerPrompts returns the first and the last user message, which may still be escaped.
func outerPrompts(messages []core.Message) (first, last string) {
	for i := range messages {
		if messages[i].Kind == core.KindUser {
			first = messages[i].Text
			break
		}
	}
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Kind == core.KindUser {
			return first, messages[i].Text
		}
	}
	return "", ""
}

// endsInCue reports whether a prompt ends as an agent's does. Models that take no stop sequence get no other sign.
func endsInCue(text string) bool {
	const tail = 512
	text = text[max(0, len(text)-tail):]
	for trimmed := ""; trimmed != text; {
		trimmed = text
		text = strings.TrimSuffix(strings.TrimSpace(text), `\n`)
	}
	return strings.HasSuffix(text, "Thought:") || strings.HasSuffix(text, "</observation>") || strings.Contains(text, "blob with a single action")
}

// mayInstruct is a quick test of a text that may still be escaped: each syntax's instructions hold one of these.
func mayInstruct(text string) bool {
	hash := maphash.String(seed, text)
	slot := &plainPrompts[hash%uint64(len(plainPrompts))]
	if slot.Load() == hash {
		return false
	}
	for _, sign := range []string{"Input:", "_input", "_answer", "xecute>", `xecute\u003e`, "user to execute", "for execution"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	slot.Store(hash)
	return false
}

// plainPrompts has the hashes of recent texts that hold none of those. An agent sends the
// same long prompt with each request, and hashing it is much faster than searching it.
var (
	plainPrompts [256]atomic.Uint64
	seed         = maphash.MakeSeed()
)

var (
	inputLine  = lazy.Regexp(`(?m)^[ \t]*Action Input:(.*)`)
	actionLine = lazy.Regexp(`(?m)^[ \t]*Action:`)
	// codeResult is how AutoGen's executors begin to report on a program.
	codeResult = lazy.Regexp(`^(exitcode: -?\d+ \(execution |The script ran(, then exited with an error \(POSIX| but produced no output to console))`)
	codeTags   = lazy.Regexp(`opened with '(.+?)', and closed with '(.+?)'`)
)

// readPrompt adds the syntaxes that a prompt teaches.
func (s *Script) readPrompt(prompt string, system bool, request *wire.Request) {
	has := func(parts ...string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(prompt, part) })
	}
	toolsBefore := func(mark string) []core.Tool {
		if s.tools == nil {
			s.tools = describedTools(prompt, strings.Index(prompt, mark))
		}
		return s.tools
	}
	if has("Action Input:") && inputLine().MatchString(prompt) && actionLine().MatchString(prompt) {
		s.add(reactOf(prompt, toolsBefore("Action Input:")))
	}
	if has(`"action"`, `"action_input"`, finalAction) {
		x := blob{tools: toolsBefore(`"action_input"`), form: blobForm}
		if !has(`"` + finalAction + `"`) {
			x.label = finalLabel
		}
		s.add(x)
	}
	if has("<tool>", "<tool_input>", "<observation>") {
		s.add(xml{toolsBefore("<tool_input>")})
	}
	switch {
	case !system:
	case has(finalTool, observation, "code blobs"):
		s.add(programOf(prompt, request))
	case has(finalTool, observation, "Action:", `"arguments"`):
		s.add(blob{tools: request.Tools, form: namedForm})
	}
	if system && has("<execute>", "</execute>") {
		s.add(block{"<execute>"})
	}
	if system && (has("coding block) for the user to execute") || has("code blocks for execution")) {
		s.add(block{fence})
	}
}

// add adds a syntax, unless an earlier prompt taught one of its kind.
func (s *Script) add(x syntax) {
	same := func(other syntax) bool {
		a, _ := x.(blob)
		b, _ := other.(blob)
		return a.form == b.form && slices.Equal(x.openers(), other.openers())
	}
	if !slices.ContainsFunc(s.syntaxes, same) {
		s.syntaxes = append(s.syntaxes, x)
	}
}

func reactOf(prompt string, tools []core.Tool) react {
	x := react{tools: tools, label: "Answer:"}
	if strings.Contains(prompt, finalLabel) {
		x.label = finalLabel
	} else if strings.Contains(prompt, "\nAI: ") {
		x.label = "AI:"
	}
	for i, line := range inputLine().FindAllStringSubmatch(prompt, -1) {
		asked := strings.TrimSpace(line[1])
		switch example := strings.HasPrefix(asked, "{"); {
		case example && i > 0: // It may be an earlier step, which says nothing about the parser.
		case example, strings.Contains(strings.ToUpper(asked), "JSON"):
			x.object = true
		default:
			x.text = true
		}
	}
	return x
}

func programOf(prompt string, request *wire.Request) program {
	if tags := codeTags().FindStringSubmatch(prompt); tags != nil {
		return program{tags[1], tags[2], request.JSON}
	}
	if !request.JSON && !strings.Contains(string(request.Stops), "</code>") {
		return program{fence + "python", fence, false}
	}
	return program{"<code>", "</code>", request.JSON}
}
