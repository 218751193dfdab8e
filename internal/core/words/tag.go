package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A tag is an opening or closing tag, in angle or square brackets.
type tag struct {
	name    string // in lower case
	length  int    // in the text
	closing bool
	empty   bool // it closes itself, as <br/> does
}

// maxTagBytes bounds the search for a tag's end. A longer one ends with its name.
const maxTagBytes = 2048

// tagAt reads the tag that text starts with. An address or a link in angle brackets is none.
func tagAt(text string) (t tag, ok bool) {
	closer := byte('>')
	if text[0] == '[' {
		closer = ']'
	}
	rest, closing := strings.CutPrefix(text[1:], "/")
	n := nameLen(rest)
	if n == 0 || n == len(rest) {
		return tag{}, false
	}
	after := rest[n:min(len(rest), n+maxTagBytes)]
	selfClosing := strings.HasPrefix(after, "/>")
	if after[0] != closer && !selfClosing && !strings.ContainsAny(after[:1], " \t\r\n=") {
		return tag{}, false
	}
	t = tag{name: strings.ToLower(rest[:n]), length: len(text) - len(rest) + n, closing: closing}
	end := strings.IndexAny(after, "<[>]")
	switch {
	case end >= 0 && after[end] == closer:
		t.length += end + 1
		t.empty = strings.HasSuffix(after[:end], "/")
	case !closing && !strings.Contains(after[:min(len(after), 64)], "="):
		return tag{}, false // This is a comparison, as in "a <b and c".
	}
	return t, true
}

func nameLen(text string) int {
	const longest = 128
	for i, r := range text {
		starts := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		continues := i > 0 && (unicode.IsMark(r) || r == '-' || r == '.' || r == ':')
		if i > longest || !starts && !continues {
			return i
		}
	}
	return len(text)
}

// looksLikePlaceholder reports whether a tag between two texts is quoted, or
// stands between spaces inside a sentence.
func looksLikePlaceholder(before, after string) bool {
	const quotes = "\"'`“”‘’「」«»"
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if strings.ContainsRune(quotes, next) && (previous == ' ' || strings.ContainsRune(quotes, previous)) {
		return true
	}
	word, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, " "))
	if previous != ' ' || !unicode.IsLetter(word) && !unicode.IsDigit(word) && word != ',' && word != '>' {
		return false
	}
	following, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	return after == "" || strings.ContainsRune(".,;?!)", next) || next == ' ' && !unicode.IsUpper(following) && !unicode.IsSpace(following)
}

// taggedParts returns the parts that one tag encloses whole. No outsider can
// forge where a part ends, so these do not affect how the other parts are read.
func taggedParts(text string, parts []Span, tags Tags) (aside []Piece) {
	for _, part := range parts {
		content := strings.TrimSpace(text[part.Start:part.End])
		if title, below, _ := strings.Cut(content, "\n"); strings.HasPrefix(title, "#") && fileName().MatchString(title) {
			content = strings.TrimSpace(below) // A rule file comes under a heading with its name.
		}
		if !strings.HasPrefix(content, "<") {
			continue
		}
		first, opens := tagAt(content)
		last, closes := tagAt(content[strings.LastIndexByte(content, '<'):])
		endsPart := strings.LastIndexByte(content, '<')+last.length == len(content)
		if opens && closes && endsPart && !first.closing && last.closing && first.name == last.name && !slices.Contains(tags.User, first.name) {
			aside = append(aside, Piece{part, Tagged, first.name})
		}
	}
	return aside
}

// keepToUserTag narrows the user's words to what one of their tags encloses, and returns where that is.
func keepToUserTag(text string, pieces []Piece, opener Span, name string) ([]Piece, Span) {
	content := Span{opener.End, len(text)}
	closer, closed := findTag(text, content, []string{name}, true)
	if closed == "" {
		closer = Span{len(text), len(text)}
	}
	content.End = closer.Start
	pieces = append(pieces, Piece{Span{0, opener.End}, Untagged, ""}, Piece{Span{closer.Start, len(text)}, Untagged, ""})
	if isBlank(text[:opener.Start]) && isBlank(text[closer.End:]) {
		pieces[len(pieces)-1].Cause, pieces[len(pieces)-2].Cause = Markup, Markup
	}
	return merge(pieces), content
}

// findTag returns the first opening or closing tag of one of some names within a span.
func findTag(text string, within Span, names []string, closing bool) (Span, string) {
	for at := within.Start; names != nil; at++ {
		n := strings.IndexByte(text[at:within.End], '<')
		if n < 0 {
			return Span{}, ""
		}
		at += n
		if t, ok := tagAt(text[at:within.End]); ok && t.closing == closing && slices.Contains(names, t.name) {
			return Span{at, at + t.length}, t.name
		}
	}
	return Span{}, ""
}
