package wire

import (
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Each provider has its own fields and models for searching, and adds more. But all name
// them in much the same words, so argfence goes by those, at any depth, in requests and replies.
var (
	fieldWords = []string{
		"search", "searches", "websearch", "web", "online", "browse", "browser", "browsing", "retrieval", "grounding", "preset",
		"citation", "citations", "annotations", "sources", "references", "executed", "connectors", "plugins",
	}
	modelWords = []string{"online", "search", "websearch", "deepsearch", "research", "deepresearch", "browsing", "sonar", "compound"}
)

// Searched reports whether a request, a reply or an event shows that the provider
// itself brings outsiders' text to the model. It returns the addresses that are cited.
func Searched(doc string) (cited []string, found bool) {
	var s signs
	s.walk(rawjson.NewReader(doc), 0, false)
	return s.cited, s.found
}

type signs struct {
	cited []string
	found bool
}

// walk reads a value. Marked says that the value lies under a field that is about searching.
func (s *signs) walk(r *rawjson.Reader, depth int, marked bool) {
	switch r.Peek() {
	case '{':
		for key := range r.Object() {
			s.member(r, key.Text(), depth, marked)
		}
	case '[':
		for range r.Array() {
			if marked && r.Peek() == '"' {
				s.cite(r.Value())
			} else {
				s.walk(r, depth+1, marked)
			}
		}
	default:
		switch r.Value() {
		case "", "null", "false", "0", "0.0", `""`, `"off"`, `"none"`, `"disabled"`:
		default:
			s.found = s.found || marked
		}
	}
}

func (s *signs) member(r *rawjson.Reader, name string, depth int, marked bool) {
	switch name {
	case "id", "type", "role", "index", "created", "object", "call_id", "tool_call_id", "name": // These keys are common and never show a search, so skip them quickly.
		s.walk(r, depth+1, marked)
	case "tools", "functions", "tool_calls", "function_call", "arguments", "metadata", "response_format", "schema", "json_schema", "guided_json",
		"functionCall", "functionResponse", "function_response", "responseSchema", "responseJsonSchema", "response_schema", "response_json_schema", "json":
		r.Value() // The application or the model chooses the keys in these.
	case "input", "output":
		if r.Peek() == '{' && !marked { // An object here is a call's input, and an array is the list of items.
			r.Value()
		} else {
			s.walk(r, depth+1, marked)
		}
	case "model", "models":
		v := r.Value()
		s.found = s.found || isSearchModel(v.Body()) || slices.ContainsFunc(slices.Collect(v.Elements()), func(m rawjson.Value) bool { return isSearchModel(m.Text()) })
	case "url", "uri", "link":
		if v := r.Value(); marked {
			s.cite(v)
		}
	default:
		searches := hasWord(name, fieldWords...) && !hasWord(name, "disable", "no")
		if searches && r.Peek() == '{' && depth == 0 && strings.HasSuffix(name, "options") { // Even an empty options object switches the search on.
			s.found = true
		}
		s.walk(r, depth+1, marked || searches)
	}
}

func (s *signs) cite(v rawjson.Value) {
	if v.Body() != "" {
		s.cited = append(s.cited, v.Text())
		s.found = true
	}
}

// isSearchModel checks the model's name without its maker's prefix. A preset counts too, because its settings are hidden and may search.
func isSearchModel(model string) bool {
	return hasWord(model[strings.LastIndexByte(model, '/')+1:], modelWords...) || strings.Contains(model, "@preset")
}

// hasWord reports whether a name in snake, kebab or camel case has one of some words.
func hasWord(name string, words ...string) bool {
	for name != "" {
		end := 1
		for end < len(name) && unicode.IsLetter(rune(name[end])) && (name[end] >= 'a' || name[end-1] < 'a') {
			end++
		}
		word := strings.TrimLeftFunc(name[:end], func(r rune) bool { return !unicode.IsLetter(r) })
		for _, known := range words {
			if len(known) == len(word) && strings.EqualFold(known, word) {
				return true
			}
		}
		name = name[end:]
	}
	return false
}

// IsCompound reports whether a model is one of Groq's systems that run tools by themselves.
func IsCompound(model string) bool { return hasWord(model, "compound") }
