package prosecall

import (
	"errors"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// react is "Action: NAME" and "Action Input: INPUT", as LlamaIndex, LangChain and CrewAI parse them.
type react struct {
	tools []core.Tool
	label string // what starts the final answer
	// These say whether the prompt asks for input as a JSON object or as text. If it asks for both, an input must suit both parsers.
	object, text bool
}

const observation = "Observation:"

// gap is what Python's \s and \d match, which parsers allow inside a label, and Markdown's emphasis.
const gap = `[\s\pZ\p{Nd}\x0b\x1c-\x1f\x85\x{feff}*]*`

var (
	actionLabel = lazy.Regexp(`Action` + gap + `:`)
	inputLabel  = lazy.Regexp(`Action` + gap + `Input` + gap + `:`)
	eitherLabel = lazy.Regexp(`(Action` + gap + `(?:Input` + gap + `)?):`)
)

func (react) openers() []string        { return []string{"Action"} }
func (react) acts(text string) bool    { return eitherLabel().MatchString(text) }
func (react) quiet(text string) string { return eitherLabel().ReplaceAllString(text, "$1[:]") }

func (x react) answer(text string) string {
	return "\nThought: I cannot go on.\n" + x.label + " " + text
}

func (x react) read(text string) reading {
	action := actionLabel().FindStringIndex(text)
	if action == nil || strings.Contains(text[:action[0]], x.label) {
		return reading{}
	}
	r, rest := reading{before: text[:action[0]]}, text[action[1]:]
	input := inputLabel().FindStringIndex(rest)
	if input == nil && strings.Contains(rest, x.label) { // "Action: None", and then the answer
		return reading{}
	}
	line, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	if input == nil {
		r.call = objectCall(reactForm, trimName(line), "")
		r.err = errors.New("it has no input")
		return r
	}
	tool := trimName(rest[:input[0]])
	if x.object && !x.text {
		x.readObject(&r, tool, rest[input[1]:])
	} else {
		x.readText(&r, tool, rest[input[1]:])
	}
	if r.err == nil {
		r.err = checkName(x.tools, tool)
	}
	return r
}

func (x react) readObject(r *reading, tool, input string) {
	input = strings.TrimPrefix(strings.TrimLeft(input, " \t\r\n*`"), "json")
	arguments, after, err := literal(input)
	if err != nil || !arguments.IsObject() {
		arguments = ""
		after = fromObservation(input)
		err = unlessLimit(err, "its input is not one JSON object")
	}
	r.call = objectCall(reactForm, tool, arguments)
	r.after = after
	r.err = err
	if between := strings.TrimSuffix(after, fromObservation(after)); x.acts(between) || strings.Contains(between, "{") {
		r.err = errTwoWays
	}
}

func (x react) readText(r *reading, tool, input string) {
	r.after = fromObservation(input)
	// Parsers strip spaces and quotes in different orders, so none is left at the ends.
	input = strings.TrimFunc(strings.TrimSuffix(input, r.after), func(c rune) bool { return c == '"' || c <= ' ' || unicode.IsSpace(c) })
	r.call = textCall(reactForm, tool, input, x.tools)
	if x.acts(input) || strings.Contains(input, x.label) || x.object && strings.Contains(input, "{") {
		r.err = errTwoWays
	}
}

// fromObservation returns the text from its first observation on. If a reply has such text, the model made it up.
func fromObservation(text string) string {
	if at := strings.Index(text, "\nObservation"); at >= 0 {
		return text[at:]
	}
	return ""
}

func writeReact(tool, input string, isText bool) string {
	if !isText {
		input = guarded(input)
	}
	// LlamaIndex finds no action without a line before it.
	return " \nAction: " + tool + "\nAction Input: " + input
}
