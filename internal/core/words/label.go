package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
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
	opensMessage := s.mayHaveTitle && isBlank(s.text[:before.Start])
	material := Span{len(s.text) - len(after), len(s.text)}

	switch {
	case isAddressField(last, after):
	case materialWords().ends(last) && isBare(sentence, list):
		s.introduce(before.End-len(labelOf(sentence, list)), Labelled)
	case !setApart:
	case endsLine(after) && (slices.Contains(list, "context") || ruleFile().MatchString(sentence)):
		s.introduce(material.Start, Labelled) // Templates say this, and a passage can begin in any way.
	case request().ends(last) && (len(list) > 1 || !isHeader[last]):
	case startsLine && isLabel(sentence, list):
		isTitle := opensMessage && !endsLine(after) && !isHeader[last] && !slices.ContainsFunc(list, materialWords().ends)
		if !isTitle && !isForm(s.text[before.Start:]) {
			s.introduce(before.Start, Labelled)
		}
	default:
		if kept, leadsIn := leadsIntoMaterial(list, after); leadsIn {
			s.introduce(material.Start+kept, Labelled)
		}
	}
}

var ruleFile = lazy.Regexp(`\w\.mdc?\b.*\b(?i:instructions|rules)\b|(?i:contents? of) `)

// isAddressField reports whether a label such as "Her email" gives an address, and nothing after it.
func isAddressField(label, after string) bool {
	return (label == "email" || label == "mail") && isLastWord(after) && strings.Contains(after, "@")
}

// isLabel reports whether the words that start a line name what follows, and are no sentence of the user's.
func isLabel(sentence string, list []string) bool {
	length := lengthInWords(list)
	if length > 2*maxLabelWords || length > maxLabelWords && strings.ContainsFunc(sentence, isUnspaced) {
		return false
	}
	namesItsSource := len(list) > 1 && materialWords().ends(list[0]) && (list[1] == "of" || list[1] == "from") // as in "Output of search"
	return !isSentence(sentence, list) || namesItsSource
}

var isHeader = SetOf("to cc bcc date")

func cutColon(text string) (after string, ok bool) {
	after, ok = strings.CutPrefix(text, ":")
	if ok {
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

var functionWords = SetOf(`a an the this that these those my our your me it is are was please following here to of for with and
	el la los las este esta esto le les ce cet cette ceci der die das den diese diesen dies o os isto`)

// isSentence reports whether a few words read as the user's own sentence, and not as a label.
func isSentence(sentence string, list []string) bool {
	if strings.Contains(sentence, "@") {
		return true
	}
	return len(list) > 1 && (sending().mayHave(list[0]) || slices.ContainsFunc(list, func(word string) bool { return functionWords[word] }))
}

var pointers = SetOf(`this following below follows says said wrote writes reads returned replied esto esta ceci dies isto`)

var announcesSteps = SetOf(`following follows tasks steps things order given this these`)

// leadsIntoMaterial reports whether a sentence that ends in a colon is followed by
// a paste, and how much of what follows is still the user's: a link that they point at.
func leadsIntoMaterial(sentence []string, after string) (kept int, leadsIn bool) {
	last := sentence[len(sentence)-1]
	dictates := len(sentence) > 1 && sentence[len(sentence)-2] == "with" // as in "a mail with subject: Q3"
	if !endsLine(after) && (dictates || !materialWords().ends(last) && !pointers[last]) {
		return 0, false
	}
	next := strings.TrimLeftFunc(after, unicode.IsSpace)
	skipped := len(after) - len(next)
	next = next[:min(len(next), 2*maxLabelBytes)]
	if next == "" || markedBlock().MatchString(next) || isLastWord(after) && !endsLine(after) || isListItem(next) && announcesSteps[last] {
		return 0, false
	}
	first := strings.Fields(next)[0]
	if link := strings.Trim(first, ".,;<>\"'`"); !value.LooksLikeLink(link) && !value.IsHost(link) {
		return 0, true
	}
	// On the sentence's own line the request goes on, as in "Read this: LINK and tell Dana".
	return skipped + len(first), endsLine(after)
}

func endsLine(after string) bool { return strings.HasPrefix(strings.TrimLeft(after, " \t\r*_"), "\n") }

// isLastWord reports whether a text is one word and the end of the message, such as a file's name.
func isLastWord(text string) bool {
	return len(text) <= maxLabelBytes && !strings.ContainsFunc(strings.TrimSpace(text), func(r rune) bool { return unicode.IsSpace(r) || isUnspaced(r) })
}

var (
	markedBlock = lazy.Regexp("^(?:<[\\pL_][\\pL\\d_:.-]*[ >]|<<<|```|~~~|\"\"\"|'''|>)")
	listItem    = lazy.Regexp(`^(?:[-*•] |・|\d{1,2}[.)] )`)
)

func isListItem(text string) bool { return listItem().MatchString(text[:min(len(text), 8)]) }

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
		if length == 0 || length > maxLabelWords || len(list) == 0 || materialWords().ends(list[len(list)-1]) || strings.ContainsAny(field, "。、") {
			return false
		}
	}
	return true
}
