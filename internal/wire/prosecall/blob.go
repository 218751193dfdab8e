package prosecall

import (
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// blob is a JSON object in the text: LangChain's {"action", "action_input"}, or smolagents' {"name", "arguments"}.
type blob struct {
	tools []core.Tool
	form  string
	label string // what starts the final answer, if that is no blob
}

const (
	fence       = "```"
	finalAction = "Final Answer"
	finalTool   = "final_answer"
)

// keys returns the keys of the tool's name and of its input.
func keys(form string) (tool, input string) {
	if form == namedForm {
		return "name", "arguments"
	}
	return "action", "action_input"
}

func (blob) openers() []string { return []string{"{", fence} }

func (x blob) acts(text string) bool {
	key, _ := keys(x.form)
	_, inside, _ := strings.Cut(text, "{")
	return strings.Contains(inside, key) || strings.Contains(inside, `\u`)
}

var unblob = strings.NewReplacer("{", "(", "}", ")", fence, "'''")

func (blob) quiet(text string) string { return unblob.Replace(text) }

func (x blob) answer(text string) string {
	switch {
	case x.label != "":
		return "\n" + x.label + " " + text
	case x.form == namedForm:
		return writeBlob(x.form, finalTool, string(rawjson.Marshal(map[string]string{"answer": text})), false)
	}
	return writeBlob(x.form, finalAction, text, true)
}

func (x blob) read(text string) reading {
	start := strings.Index(text, "{")
	if x.label != "" && strings.Contains(text[:start], x.label) {
		return reading{}
	}
	object, after, err := literal(text[start:])
	r := reading{before: text[:start], after: strings.TrimLeft(after, " \t\r\n`")}
	if at := strings.LastIndex(r.before, fence); at >= 0 {
		r.before = r.before[:at]
	}
	toolKey, inputKey := keys(x.form)
	tool, input := object.Get(toolKey).Text(), object.Get(inputKey)
	if err == nil {
		_, err = rawjson.ParseStrict(string(object))
	}
	switch {
	case err != nil || !object.Get(toolKey).IsString():
		r.call = objectCall(x.form, tool, "")
		r.err = unlessLimit(err, "it is not one JSON object that names a tool")
		return r
	case tool == finalAction && x.form == blobForm:
		r.answered = true
		r.answer = input.Text()
		return r
	case input.IsObject():
		r.call = objectCall(x.form, tool, input)
	case input.IsNull():
		r.call = objectCall(x.form, tool, "{}")
	case x.form == namedForm: // smolagents parses a string again, and gives any other value to the first parameter.
		r.call = objectCall(x.form, tool, rawjson.Value(input.Text()))
		if !strings.HasPrefix(strings.TrimSpace(input.Text()), "{") {
			r.call = objectCall(x.form, tool, rawjson.Value("{}").Set(firstParameter(x.tools, tool), input))
		}
	default:
		r.call = textCall(x.form, tool, input.Text(), x.tools)
	}
	r.err = checkName(x.tools, tool)
	if between, _, _ := strings.Cut(after, observation); x.acts(between) {
		r.err = errTwoWays
	}
	return r
}

func writeBlob(form, tool, input string, isText bool) string {
	if isText {
		input = string(rawjson.Marshal(input))
	}
	toolKey, inputKey := keys(form)
	return "\n" + fence + "json\n{\"" + toolKey + `": ` + string(rawjson.Marshal(tool)) + `, "` + inputKey + `": ` + guarded(input) + "}\n" + fence
}
