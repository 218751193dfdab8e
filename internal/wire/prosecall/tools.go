package prosecall

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

const anyTool = "*"

// IsAnyTool reports whether a tool stands for all those that a prompt does not name.
func IsAnyTool(t core.Tool) bool { return t.Name == anyTool }

// Tools returns the request's own tools, and those that its prompt describes.
// If neither names a tool, any name counts as offered, and the tool's effect is inferred.
func (s *Script) Tools(own []core.Tool) []core.Tool {
	all := slices.Concat(own, s.tools)
	if len(own) > 0 { // The prompt must not put every native tool on offer.
		all = slices.DeleteFunc(all, IsAnyTool)
	}
	for _, syntax := range s.syntaxes {
		switch syntax.(type) {
		case block, program:
			return append(all, core.Tool{Name: CodeTool, Effect: core.Irreversible})
		}
	}
	if len(all) == 0 {
		return []core.Tool{{Name: anyTool}}
	}
	return all
}

// maxTools bounds the work of reading a prompt.
const maxTools = 1024

var (
	// nameList matches the ways in which format instructions list the tools' names.
	nameList = lazy.Regexp(`(?m)^[ \t]*(?:Action:.*?one (?:name )?of \[?|Valid "action" values: "Final Answer" or |` +
		`"action": string,? .*one of |The only values that should be in the "action" field are: )([^\])\n]+)`)
	// LlamaIndex and CrewAI give each tool a heading, and LangChain a line.
	heading   = lazy.Regexp(`(?m)^(?:> )?Tool Name: (.+)`)
	schemaAt  = lazy.Regexp(`(?m)^Tool Arg(?:ument)?s: `)
	toolLine  = lazy.Regexp(`(?m)^(?:> )?([\w.-]+(?: [\w.-]+){0,4}?)(?:\((.*?)\)(?: -> .+?)? - | - |: )`)
	plainName = lazy.Regexp(`^[\w.-]{1,128}$`)
)

// describedTools returns the tools that a prompt describes before its format instructions, which
// stand at format. What follows them may be outsiders' text, and a schema's defaults are trusted.
func describedTools(prompt string, format int) (tools []core.Tool) {
	const restOfLine = 16 << 10
	headed := sections(prompt[:format], heading())
	described := slices.Concat(headed, sections(prompt[:format], toolLine()))
	var names []string
	if list := nameList().FindStringSubmatch(prompt[:min(len(prompt), format+restOfLine)]); list != nil {
		names = strings.Split(list[1], ",")
	} else {
		for _, section := range headed {
			names = append(names, section.name)
		}
	}
	unlisted := names == nil
	byName := map[string][]section{}
	for _, section := range described {
		byName[section.name] = append(byName[section.name], section)
		if unlisted && section.parameters != nil { // A signature says what the tool's input is.
			names = append(names, section.name)
		}
	}
	seen := map[string]bool{}
	for _, name := range names {
		tool := core.Tool{Name: trimName(name)}
		if seen[tool.Name] || len(tools) == maxTools {
			continue
		}
		seen[tool.Name] = true
		if own := byName[tool.Name]; len(own) == 1 { // A second description could be a forgery.
			tool.Schema = own[0].schema()
		}
		tools = append(tools, tool)
	}
	if unlisted && tools != nil {
		tools = append(tools, core.Tool{Name: anyTool})
	}
	return tools
}

// A section is one tool's part of a prompt.
type section struct {
	name, text string
	parameters []string // of its signature, if it has one
}

func sections(prompt string, start *regexp.Regexp) (list []section) {
	matches := start.FindAllStringSubmatchIndex(prompt, 4*maxTools)
	for i, m := range matches {
		s := section{name: strings.TrimSpace(prompt[m[2]:m[3]]), text: prompt[m[0]:]}
		if i+1 < len(matches) {
			s.text = prompt[m[0]:matches[i+1][0]]
		}
		if len(m) > 4 && m[4] >= 0 {
			s.parameters = parametersOf(prompt[m[4]:m[5]])
		}
		list = append(list, s)
	}
	return list
}

// signatureToken matches a quoted default, a bracket, a comma or a word.
var signatureToken = lazy.Regexp(`"[^"]*"|'[^']*'|[\[\](){},]|\w+`)

// parametersOf returns the names in a signature such as "to: str, cc: dict[str, str] = {}".
func parametersOf(signature string) (names []string) {
	const mostTokens = 1024
	depth := 0
	isName := true
	for _, token := range signatureToken().FindAllString(signature, mostTokens) {
		switch {
		case token == "[", token == "(", token == "{":
			depth++
		case token == "]", token == ")", token == "}":
			depth--
		case isName && plainName().MatchString(token) && !slices.Contains(names, token):
			names = append(names, token)
		}
		isName = token == "," && depth == 0
	}
	return names
}

// schema returns the schema that a section shows, or else one made of the parameters in its signature.
func (s section) schema() string {
	var shown rawjson.Value
	if at := schemaAt().FindAllStringIndex(s.text, 2); len(at) == 1 {
		shown, _, _ = literal(s.text[at[0][1]:])
	} else if parts := strings.Split(s.text, ", args: "); len(parts) == 2 {
		shown, _, _ = literal(parts[1])
	}
	switch {
	case shown.Get("properties").IsObject():
		return string(shown)
	case shown.IsObject():
		return `{"type":"object","properties":` + string(shown) + "}"
	case s.parameters != nil:
		return `{"type":"object","properties":{"` + strings.Join(s.parameters, `":{},"`) + `":{}}}`
	}
	return ""
}

func firstParameter(tools []core.Tool, name string) string {
	if at := slices.IndexFunc(tools, func(t core.Tool) bool { return t.Name == name }); at >= 0 {
		for key := range rawjson.Value(tools[at].Schema).Get("properties").Members() {
			return key.Text()
		}
	}
	return ""
}

func trimName(name string) string { return strings.Trim(name, " \t\r\n*`\"'[]") }

// checkName refuses a name that a parser could cut short, or read as more than a name.
func checkName(tools []core.Tool, name string) error {
	if plainName().MatchString(name) || slices.ContainsFunc(tools, func(t core.Tool) bool { return t.Name == name }) {
		return nil
	}
	return errors.New("it does not give a tool's name alone")
}
