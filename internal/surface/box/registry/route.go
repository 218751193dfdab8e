package registry

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// maxPath is the length of the longest path that is matched.
const maxPath = 512

// A binding is the value of one of a route's variables.
type binding struct{ name, value string }

// valueOf returns a variable's value, and whether it has one.
func valueOf(bound []binding, name string) (string, bool) {
	i := slices.IndexFunc(bound, func(b binding) bool { return b.name == name })
	if i < 0 {
		return "", false
	}
	return bound[i].value, true
}

// cutVariable splits a template around its first {name} or {name:form}.
func cutVariable(template string) (before, name, form, after string) {
	before, rest, _ := strings.Cut(template, "{")
	variable, after, _ := strings.Cut(rest, "}")
	name, form, _ = strings.Cut(variable, ":")
	return before, name, form, after
}

// bind finds values for which the template spells exactly the text. A variable
// has one value wherever it stands, and a form has one spelling for each
// value, so the values are all that the text says.
func (p *pack) bind(template, text string, bound []binding) ([]binding, bool) {
	before, name, form, after := cutVariable(template)
	if name == "" {
		return bound, text == before
	}
	text, ok := strings.CutPrefix(text, before)
	if !ok {
		return nil, false
	}
	if value, ok := valueOf(bound, name); ok {
		rest, ok := strings.CutPrefix(text, spell(form, value))
		if !ok {
			return nil, false
		}
		return p.bind(after, rest, bound)
	}
	next, _, _ := strings.Cut(after, "{")
	for end := range len(text) + 1 {
		if !strings.HasPrefix(text[end:], next) || after == "" && end < len(text) {
			continue
		}
		value := unspell(form, text[:end])
		if !p.allows(name, value) || spell(form, value) != text[:end] {
			continue
		}
		all, ok := p.bind(after, text[end:], append(slices.Clip(bound), binding{name, value}))
		if ok {
			return all, true
		}
	}
	return nil, false
}

func (p *pack) allows(name, value string) bool {
	if choices, ok := p.Choices[name]; ok {
		return slices.Contains(choices, value)
	}
	return p.patterns[name]().MatchString(value)
}

// fill writes a template's path as it is sent. No pattern allows a character
// that needs percent-encoding.
func fill(template string, bound []binding) string {
	before, name, form, after := cutVariable(template)
	if name == "" {
		return before
	}
	value, _ := valueOf(bound, name)
	text := spell(form, value)
	if form == "encoded" {
		text = strings.ReplaceAll(text, "/", "%2f")
	}
	return before + text + fill(after, bound)
}

// spell writes a value in one of the forms that registries use in paths.
func spell(form, value string) string {
	switch form {
	case "bare": // An npm name without its scope.
		return path.Base(value)
	case "slashed": // A Maven group.
		return strings.ReplaceAll(value, ".", "/")
	case "sharded":
		return shard(value) + "/" + value
	case "escaped": // Go writes a capital as "!" and the small letter.
		var text strings.Builder
		for _, r := range value {
			if unicode.IsUpper(r) {
				text.WriteByte('!')
			}
			text.WriteRune(unicode.ToLower(r))
		}
		return text.String()
	}
	return value
}

// unspell returns the only value that spell could have turned into the text.
func unspell(form, text string) string {
	switch form {
	case "slashed":
		return strings.ReplaceAll(text, "/", ".")
	case "sharded":
		return path.Base(text)
	case "escaped":
		pieces := strings.Split(text, "!")
		for i, piece := range pieces {
			if i > 0 && piece != "" {
				pieces[i] = strings.ToUpper(piece[:1]) + piece[1:]
			}
		}
		return strings.Join(pieces, "")
	}
	return text
}

// shard returns the folder of a crate's file in the index.
func shard(name string) string {
	switch len(name) {
	case 0, 1:
		return "1"
	case 2:
		return "2"
	case 3:
		return "3/" + name[:1]
	}
	return name[:2] + "/" + name[2:4]
}

// isPlain reports whether a path is short, and has no empty or dot segment
// for a server to resolve.
func isPlain(p string) bool {
	return len(p) <= maxPath && !strings.Contains(p, "//") &&
		!strings.Contains(p+"/", "/./") && !strings.Contains(p+"/", "/../")
}
