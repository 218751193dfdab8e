package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// The kinds of mark that are neither tags nor fences.
const (
	beginEnd = "begin"
	rule     = "rule"
)

// readMarkerLine reads a line that is a marker, a rule or a heading, and reports whether it has dealt with all of it.
func (s *scanner) readMarkerLine(line Span, content string) bool {
	first, _ := utf8.DecodeRuneInString(content)
	switch {
	case strings.ContainsAny(content[:1], "`~\"'<>"):
		return false
	case len(content) <= maxLabelBytes && isDecorated(content, first) && s.readBeginOrEnd(line, content):
		return true
	case isRule(content, first):
		// A rule may only divide, and then a second one would be forged. At the start it divides nothing.
		_, known := s.open[rule]
		if strings.Trim(content, string(first)) == "" && (known || s.firstProse == 0 && s.open == nil) {
			s.toggle(rule, line)
			return true
		}
		s.introduce(line.Start, Labelled)
	case len(content) <= maxLabelBytes && isMarkerToken(content):
		s.introduce(line.Start, Enclosed)
	case s.isOutside() && s.isMaterialHeading(content):
		s.introduce(line.Start, Labelled)
	}
	return false
}

// isDecorated reports whether a line is set off by symbols or capitals.
func isDecorated(content string, first rune) bool {
	isSymbol := unicode.IsPunct(first) || unicode.IsSymbol(first)
	return isSymbol && first != '[' && !isListItem(content) || !strings.ContainsFunc(content, unicode.IsLower) && first < utf8.RuneSelf || isBareMarker(content)
}

func isBareMarker(content string) bool {
	return (strings.HasPrefix(content, "begin ") || strings.HasPrefix(content, "end ")) && bareMarker().MatchString(content)
}

var (
	bareMarker = lazy.Regexp(`^(?:begin|end) (?:of )?\pL+$`)
	// A word wrapped in symbols that prose does not use, or capitals joined by underscores.
	markerToken = lazy.Regexp(`^(?:(?:\{\{|%%|\$\$|@@|\|\||::|\+\+|\[\[|[⟦⟪⟨《〔〖])\S*\pL[\w ]*[^\pL\pN\s.,]|[A-Z]+(?:_[A-Z0-9]+)+$)`)
)

// isMarkerToken reports whether a line starts with a marker of some program's own.
func isMarkerToken(content string) bool {
	if IsASCIIAlnum(rune(content[0])) && !strings.Contains(content, "_") {
		return false // This spares ordinary prose the pattern.
	}
	return markerToken().MatchString(content)
}

// isRule reports whether a line starts with three of one symbol, as a divider or a forward line does.
func isRule(content string, first rune) bool {
	isSymbol := unicode.IsPunct(first) || unicode.IsSymbol(first)
	if !isSymbol || !strings.HasPrefix(content, strings.Repeat(string(first), 3)) {
		return false
	}
	isHeading := first == '#' && !strings.HasSuffix(content, "#")
	isEmphasis := first == '*' && len(content) > 3 && content[3] != '*' && content[3] != ' '
	return first != '.' && !isHeading && !isEmphasis
}

// readBeginOrEnd reads a marker that says which end of a block it is.
func (s *scanner) readBeginOrEnd(mark Span, content string) bool {
	list := wordsOf(content)
	if len(list) == 0 || len(list) > 2*maxLabelWords || slices.Contains(list, "forwarded") {
		return false
	}
	says := func(word string) bool { return list[0] == word || list[len(list)-1] == word }
	_, known := s.open[beginEnd]
	switch {
	case says("end") && known:
		s.close(beginEnd, mark)
	case (says("begin") || says("start")) && (known || s.isOutside()):
		s.opens(beginEnd, mark, "")
	default:
		return false
	}
	return true
}

// angled matches the start of a marker, a comment or a section of character data, but not a shift as in 1<<20.
var angled = lazy.Regexp(`^<(?:\||<[<\pL/]|![-\[])`)

var bracketed = lazy.Regexp(`^(?:<[<|]+[^<>\n]*>+|\[+[A-Z][A-Z0-9 _-]*\]+)`)

// readBracketedMarker reads <<<BEGIN NOTES>>>, [END OF PAGE] and their like, and
// returns the end, or at if there is none. Where it is not clear how such a block
// ends, it does not.
func (s *scanner) readBracketedMarker(at, lineEnd int) int {
	rest := s.text[at:min(lineEnd, at+maxLabelBytes)]
	isAngled := angled().MatchString(rest)
	if !isAngled && rest[0] != '[' {
		return at
	}
	marker := bracketed().FindString(rest)
	if marker != "" && s.readBeginOrEnd(Span{at, at + len(marker)}, marker) {
		return at + len(marker)
	}
	if isAngled {
		s.introduce(at, Enclosed)
	}
	return at
}

var (
	heading  = lazy.Regexp(`^(?:#{1,6}[ \t].*|\*\*[^*]+\*\*|\[[^\]]+\]|【[^】]+】.*|={2}.*={2})$`)
	fileName = lazy.Regexp(`\w\.(?i:mdc?|txt|json|ya?ml)\b|(?:^|[ /])\.\w`)
)

// isMaterialHeading reports whether a line is a heading for something other than
// the request. One that opens the message is its title, unless it says otherwise.
func (s *scanner) isMaterialHeading(content string) bool {
	if !strings.ContainsAny(content[:1], "#*[=") && !strings.HasPrefix(content, "【") || !heading().MatchString(content) {
		return false
	}
	if t, ok := tagAt(content); content[0] == '[' && ok && s.isClosedAfter(0, "[/"+t.name+"]") {
		return false
	}
	title, _, _ := strings.Cut(content, "】")
	list := wordsOf(title[:min(len(title), maxLabelBytes)])
	switch {
	case len(list) == 0:
		return false
	case fileName().MatchString(title), slices.ContainsFunc(list, materialWords().ends):
		return true
	}
	return s.firstProse > 0 && !slices.ContainsFunc(list, request().ends)
}
