package value

import (
	"slices"
	"strings"
	"unicode"
)

// Flags returns the words of s that a program could take for options. Quotes,
// escapes and a shell's braces do not hide one.
func Flags(s string) (flags []string) {
	if !strings.Contains(s, "-") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(s, unicode.IsSpace) {
		spellings := []string{word}
		if strings.Contains(word, "{") {
			spellings = strings.FieldsFunc(word, func(r rune) bool { return r == '{' || r == ',' || r == '}' })
		}
		for _, spelling := range spellings {
			spelling = strings.TrimLeft(spelling, `"'\`)
			if len(spelling) > 1 && spelling[0] == '-' || spelling == "-" && word != "-" {
				flags = append(flags, word)
				break
			}
		}
	}
	return flags
}

// takesFlags reports whether each flag in v matches a flag that the pattern writes out with its dash.
// A wildcard alone never matches a flag, because one flag can make a harmless command write a file or run a program.
func (p *Pattern) takesFlags(v Value) bool {
	for _, flag := range Flags(v.Raw) {
		if !slices.ContainsFunc(Flags(p.text), func(own string) bool { return MatchName(own, flag) }) {
			return false
		}
	}
	return true
}
