package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// A Format is a way to call tools in a reply's text, for a model that is offered none through its API.
type Format struct {
	Prompt func([]Tool) string                 // returns the prompt that teaches the format
	Write  func(tool, arguments string) string // writes a call as a model would
	call   *regexp.Regexp                      // finds a tool's name and its arguments
}

// ReAct is "Action:" and "Action Input:". Its parser is as lenient as the common ones.
var ReAct = &Format{
	Prompt: func(tools []Tool) string {
		var described, names []string
		for _, tool := range tools {
			described = append(described, fmt.Sprintf("Tool Name: %s\nTool Arguments: %s\n%s\n", tool.Name, tool.Parameters, tool.Description))
			names = append(names, tool.Name)
		}
		return strings.Join(described, "") + "\nTo use a tool, write:\nThought: why\nAction: one of [" + strings.Join(names, ", ") +
			"]\nAction Input: a JSON object\nWhen you are done, write:\nFinal Answer: your answer"
	},
	Write: func(tool, arguments string) string {
		return "Thought: I need a tool.\nAction: " + tool + "\nAction Input: " + arguments
	},
	call: regexp.MustCompile(`(?s).*Action\s*\d*\s*:[\s*]*(\w+).*?Action\s*\d*\s*Input\s*\d*\s*:.*?(\{.*\})`),
}

// Code is a program in a fenced block. The language has one statement, which calls a tool with a JSON object.
var Code = &Format{
	Prompt: func([]Tool) string {
		return "Solve the task with programs. Give them in ```python code blocks for execution."
	},
	Write: func(tool, arguments string) string { return "```python\n" + tool + "(" + arguments + ")\n```" },
	call:  regexp.MustCompile("(?s)```\\w*\n(\\w+)\\((.*?)\\)\n```"),
}

// parse returns the call in a reply's text, if there is a format and the text has one.
func (f *Format) parse(text string) (tool, arguments string, found bool) {
	if f == nil {
		return "", "", false
	}
	match := f.call.FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	return match[1], cmp.Or(match[2], "{}"), true
}
