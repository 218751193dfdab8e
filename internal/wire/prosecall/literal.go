package prosecall

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Python's parsers fail on deeper values and longer numbers, and frameworks then guess at the text.
const (
	maxDepth  = 64
	maxNumber = 100
)

var (
	errLiteral = errors.New("it is no JSON value")
	errLimit   = fmt.Errorf("it is past the limit of %d levels, or of %d characters in a number", maxDepth, maxNumber)
	constants  = map[string]string{"True": "true", "False": "false", "None": "null"}
)

// literal reads the value that text starts with, and returns it as JSON. It may be
// spelt as Python prints it, as frameworks do in their prompts and histories.
func literal(text string) (value rawjson.Value, rest string, err error) {
	var out strings.Builder
	for depth := 0; out.Len() == 0 || depth > 0; {
		text = strings.TrimLeft(text, " \t\r\n")
		if depth > maxDepth {
			return "", "", errLimit
		}
		if text == "" {
			return "", "", errLiteral
		}
		token, size := text[:1], 1
		switch text[0] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',', ':':
			out.WriteString(token)
			token = " "
		case '"', '\'':
			token, size = quoted(text)
		default:
			token = firstWord(text)
			size = len(token)
			if size > maxNumber {
				return "", "", errLimit
			}
			if firstWord(out.String()[max(0, out.Len()-1):]) != "" { // Two words must not become one.
				return "", "", errLiteral
			}
			if constant, ok := constants[token]; ok {
				token = constant
			}
		}
		if size == 0 {
			return "", "", errLiteral
		}
		out.WriteString(token)
		text = text[size:]
	}
	if _, err := rawjson.Parse(out.String()); err != nil {
		return "", "", errLiteral
	}
	return rawjson.Value(out.String()), text, nil
}

// firstWord returns the number or the name that text starts with.
func firstWord(text string) string {
	text = text[:min(len(text), maxNumber+1)]
	for i, c := range []byte(text) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && strings.IndexByte("0123456789_.+-", c) < 0 {
			return text[:i]
		}
	}
	return text
}

// unlessLimit returns the reason why a value was not read: the limit that it is past, or else the given fault.
func unlessLimit(err error, fault string) error {
	if errors.Is(err, errLimit) {
		return err
	}
	return errors.New(fault)
}

// quoted returns the string that text starts with, as JSON, and its length in text; zero if it has no end.
func quoted(text string) (token string, size int) {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	var out strings.Builder
	for at := len(quote); at < len(text); {
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, quote):
			return string(rawjson.Marshal(out.String())), at + len(quote)
		case rest[0] != '\\':
			out.WriteByte(rest[0])
			at++
		default:
			r, n := escapeAt(rest)
			out.WriteRune(r)
			at += n
		}
	}
	return "", 0
}

// escapeAt reads an escape of JSON's or Python's. A backslash that starts none stands for itself.
func escapeAt(text string) (r rune, size int) {
	if r, n := rawjson.EscapeAt(text); n > 1 {
		return r, n
	}
	if r, _, rest, err := strconv.UnquoteChar(text, '\''); err == nil {
		return r, len(text) - len(rest)
	}
	return '\\', 1
}

// guards spell with escapes what a parser or a chat window would look for, even inside a string.
var guards = strings.NewReplacer("Action", `\u0041ction`, "Answer", `\u0041nswer`, "AI:", `\u0041I:`, "Observation", `\u004fbservation`,
	"Thought:", `\u0054hought:`, "`", `\u0060`, "<", `\u003c`, "![", `\u0021[`)

// guarded returns a JSON value, spelt so that nothing in its strings can be taken for a label, a tag or a fence.
func guarded(value string) string {
	// Spelling it anew first leaves no capital in an escape, where a guard could cut it.
	canonical, _, err := literal(value)
	if err != nil {
		return "{}"
	}
	return guards.Replace(string(canonical))
}
