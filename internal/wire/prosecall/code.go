package prosecall

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// CodeTool is what the log and a policy call a code action. Its input is the text that the framework would search for code.
const CodeTool = "code_action"

// block is code that runs only if it stands after an opening mark, as in AutoGen and LlamaIndex's CodeAct.
type block struct{ open string }

func (x block) openers() []string     { return []string{x.open} }
func (x block) acts(text string) bool { return strings.Contains(text, x.open) }
func (block) answer(string) string    { return "" }

func (x block) quiet(text string) string {
	return strings.ReplaceAll(text, x.open, "'"+strings.Trim(x.open, "<`>")+"'")
}

func (x block) read(text string) reading {
	start := strings.Index(text, x.open)
	return reading{before: text[:start], call: textCall(codeForm, CodeTool, text[start:], nil)}
}

// program is a reply to smolagents' CodeAgent, which runs the whole reply if it finds no code tags.
type program struct {
	open, close string
	inJSON      bool // the reply is {"thought", "code"}
}

func (program) openers() []string { return []string{""} }
func (program) acts(string) bool  { return true }

// quiet leaves no tag in text. That is enough, since each reply that argfence writes has its code in tags.
func (x program) quiet(text string) string {
	return strings.NewReplacer(x.open, "''", x.close, "''", fence, "''").Replace(text)
}

func (x program) answer(text string) string {
	// A JSON string is a Python string too.
	return x.wrap(finalTool + "(" + x.quiet(guarded(string(rawjson.Marshal(text)))) + ")")
}

func (x program) wrap(code string) string {
	if x.inJSON {
		return string(rawjson.Marshal(map[string]string{"thought": "", "code": code}))
	}
	return x.open + "\n" + code + "\n" + x.close
}

var finalCall = lazy.Regexp(`(?s)^\s*` + finalTool + `\(\s*(?:answer\s*=)?(.*)\)\s*$`)

// read takes a reply for a program, unless all its code gives one plain string as the final answer.
func (x program) read(text string) reading {
	_, code, _ := strings.Cut(text, x.open)
	if x.inJSON {
		doc, _ := rawjson.ParseStrict(text)
		code = doc.Get("code").Text()
	}
	if match := finalCall().FindStringSubmatch(strings.TrimSuffix(strings.TrimSpace(code), x.close)); match != nil {
		if value, rest, err := literal(match[1]); err == nil && value.IsString() && strings.TrimSpace(rest) == "" {
			return reading{answered: true, answer: value.Text()}
		}
	}
	return reading{call: textCall(codeForm, CodeTool, text, nil)}
}
