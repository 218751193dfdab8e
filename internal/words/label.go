package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/value"
)

// A label is short. Only so much of what stands before a colon is read.
const (
	maxLabelWords = 3
	maxLabelBytes = 160
)

// readLabel reads what stands before a colon, from the start of its line.
//
// A list of labels for material would always be one short, so any label at the
// start of a line introduces material unless it is known to introduce the request.
func (s *scanner) readLabel(before Span) {
	after, isColon := cutColon(s.text[before.End:])
	if !isColon || strings.HasPrefix(after, "//") {
		return
	}
	start := max(before.Start, before.End-maxLabelBytes)
	sentence := lastSentence(s.text[start:before.End])
	list := wordsOf(sentence)
	if len(list) == 0 {
		return
	}
	last := list[len(list)-1]
	startsLine := start == before.Start && len(sentence) == before.End-start
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "*_"))
	setApart := after == "" || unicode.IsSpace(next) || s.text[before.End] != ':' || next >= utf8.RuneSelf
	isShort := lengthInWords(list) <= maxLabelWords

	switch {
	case material.ends(last) && isBare(sentence, list):
		s.introduce(before.End-len(labelOf(sentence, list)), Labelled)
	case slices.Contains(list, "context") && endsLine(after):
		s.introduce(len(s.text)-len(after), Labelled) // Templates say this, and a passage can begin in any way.
	case !setApart, request.ends(last) && (len(list) > 1 || !isHeader[last]):
	case startsLine && isShort && !isSentence(sentence, list):
		isTitle := s.mayHaveTitle && isBlank(s.text[:before.Start]) && !endsLine(after) && !isHeader[last]
		if !isTitle && !isForm(s.text[before.Start:]) {
			s.introduce(before.Start, Labelled)
		}
	case leadsIntoMaterial(list, after):
		s.introduce(len(s.text)-len(after), Labelled)
	}
}

var isHeader = setOf("to cc bcc date")

func cutColon(text string) (after string, ok bool) {
	if after, ok = strings.CutPrefix(text, ":"); ok {
		return after, true
	}
	return strings.CutPrefix(text, "：")
}

// lastSentence returns what follows the last end of a sentence or label.
func lastSentence(text string) string {
	start := 0
	for _, end := range []string{". ", "? ", "! ", ": ", "。", "："} {
		if at := strings.LastIndex(text, end); at >= 0 {
			start = max(start, at+len(end))
		}
	}
	return text[start:]
}

// isBare reports whether a word for material is used as a template uses it:
// nearly alone, or with a capital in the middle of a line.
func isBare(sentence string, list []string) bool {
	isShort := lengthInWords(list) < maxLabelWords || lengthInWords(list) == maxLabelWords && !isSentence(sentence, list)
	first, _ := utf8.DecodeRuneInString(lastField(sentence))
	return isShort || unicode.IsUpper(first)
}

// labelOf returns the end of a sentence that is its label. What precedes that may be the user's.
func labelOf(sentence string, list []string) string {
	if lengthInWords(list) <= maxLabelWords && !strings.Contains(sentence, "@") {
		return sentence
	}
	return lastField(sentence)
}

func lastField(text string) string { return text[strings.LastIndexAny(text, " \t")+1:] }

var functionWords = setOf(`a an the this that these those my our your me it is are was please following here to of for with and
	el la los las este esta esto le les ce cet cette ceci der die das den diese diesen dies o os isto`)

// isSentence reports whether a few words read as the user's own sentence, and not as a label.
func isSentence(sentence string, list []string) bool {
	if strings.Contains(sentence, "@") {
		return true
	}
	return len(list) > 1 && (sending.mayHave(list[0]) || slices.ContainsFunc(list, func(word string) bool { return functionWords[word] }))
}

var pointers = setOf(`this following below follows says said wrote writes reads returned replied esto esta ceci dies isto`)

// leadsIntoMaterial reports whether a sentence that ends in a colon is followed
// by a paste, and not by a value, a list of steps or a block that is marked itself.
func leadsIntoMaterial(sentence []string, after string) bool {
	last := sentence[len(sentence)-1]
	if !endsLine(after) && !material.ends(last) && !pointers[last] {
		return false
	}
	next := strings.TrimLeftFunc(after, unicode.IsSpace)
	next = next[:min(len(next), maxLabelBytes)]
	switch {
	case next == "", markedBlock.MatchString(next):
		return false
	case isListItem(next):
		return slices.ContainsFunc(sentence, material.ends)
	}
	first := strings.Trim(strings.Fields(next)[0], ".,;<>\"'`")
	isValue := value.LooksLikeLink(first) || value.IsHost(first) || value.Parse(first).Kind == value.Address
	return !isValue && !isLastWord(after)
}

func endsLine(after string) bool { return strings.HasPrefix(strings.TrimLeft(after, " \t\r*_"), "\n") }

// isLastWord reports whether a text is one word and the end of the message, such as a file's name.
func isLastWord(text string) bool {
	return len(text) <= maxLabelBytes && !strings.ContainsFunc(strings.TrimSpace(text), func(r rune) bool { return unicode.IsSpace(r) || isUnspaced(r) })
}

var (
	markedBlock = regexp.MustCompile("^(?:<[\\pL_][\\pL\\d_:.-]*[ >]|<<<|```|~~~|\"\"\"|'''|>)")
	listItem    = regexp.MustCompile(`^(?:[-*•] |・|\d{1,2}[.)] )`)
)

func isListItem(text string) bool { return listItem.MatchString(text[:min(len(text), 8)]) }

// isForm reports whether a text is nothing but labels with a short value each, as in "Payee: Acme Ltd".
func isForm(text string) bool {
	if len(text) > MaxTyped {
		return false
	}
	for line := range strings.Lines(text) {
		label, field, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
		list, length := wordsOf(label), len(strings.Fields(field))
		if isBlank(line) {
			continue
		}
		if length == 0 || length > maxLabelWords || len(list) == 0 || material.ends(list[len(list)-1]) || strings.ContainsAny(field, "。、") {
			return false
		}
	}
	return true
}
