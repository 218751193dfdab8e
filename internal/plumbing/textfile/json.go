package textfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

var (
	invalidLiteral = lazy.Regexp(`(?s)invalid literal: .*`)
	position       = lazy.Regexp(`line (\d+), column (\d+)`)
)

// ParseJSON reads JSON that a person wrote, which may have comments and trailing
// commas. The value ends in an added line break. No error quotes the text, which
// may hold credentials.
func ParseJSON(text string) (hujson.Value, error) {
	if tooDeep(text) {
		return hujson.Value{}, rawjson.ErrTooDeep
	}
	v, err := hujson.Parse([]byte(text + "\n")) // hujson needs a line break after a final comment
	if err != nil {
		err = Explain(text, errors.New(invalidLiteral().ReplaceAllString(strings.TrimPrefix(err.Error(), "hujson: "),
			`not a JSON value; put text in straight double quotes, and write each \ as \\`)))
	}
	return v, err
}

// tooDeep reports whether text nests deeper than the limit. The parser has no such check, and would
// overflow the stack.
func tooDeep(text string) bool {
	for depth := 0; depth <= rawjson.MaxDepth; {
		at := strings.IndexAny(text, `[]{}"/`)
		if at < 0 {
			return false
		}
		sign := text[at]
		text = text[at+1:]
		switch {
		case sign == '[', sign == '{':
			depth++
		case sign == ']', sign == '}':
			depth = max(depth-1, 0)
		case sign == '"':
			text = afterString(text)
		case strings.HasPrefix(text, "/"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "*"):
			_, text, _ = strings.Cut(text[1:], "*/")
		}
	}
	return true
}

// afterString returns what follows the quote that ends the string which text is inside.
func afterString(text string) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[i+1:]
		}
	}
	return ""
}

// causes maps a hint to the characters that call for it, when a syntax error starts at one. Editors
// often put these into JSON.
var causes = map[string][]string{
	"write straight quotes, not curly ones":   {"“", "”", "‘", "’", "„"},
	"write a plain space, not a no-break one": {"\u00a0", "\u202f", "\u3000"},
	"save the file as UTF-8":                  {"\x00"},
	"JSON has no comments":                    {"//", "#"},
}

// Explain adds the likely cause to a syntax error that gives a line and a column of text.
func Explain(text string, err error) error {
	at := position().FindStringSubmatch(err.Error())
	if at == nil {
		return err
	}
	line, _ := strconv.Atoi(at[1])
	column, _ := strconv.Atoi(at[2])
	for range line - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	text = text[min(column-1, len(text)):]
	for cause, signs := range causes {
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.HasPrefix(text, sign) }) {
			return fmt.Errorf("%w; %s", err, cause)
		}
	}
	return err
}
