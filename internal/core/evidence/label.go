package evidence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// This file recognises the labels that name an author, such as "From:".

// labelEnd returns where the first author label of a line ends, or -1. Prose has
// no separator, so there "from" must stand right before an address.
func labelEnd(line string) int {
	if isReplyHeading(line) {
		return 0 // It names its author before the label.
	}
	for at := range len(line) {
		if !maySeparate[line[at]] {
			continue
		}
		switch r, size := utf8.DecodeRuneInString(line[at:]); r {
		case ':', '=', '>', '：', '】':
			if isAuthorLabel(lastWord(line[max(0, at-64):at])) {
				return at + size
			}
		case '@':
			before := strings.TrimRightFunc(line[max(0, at-80):at], unicode.IsSpace)
			earlier := strings.TrimRightFunc(before, isNotSpace)
			if endsInFrom(strings.TrimRightFunc(earlier, unicode.IsSpace)) {
				return at - (len(before) - len(earlier))
			}
		}
	}
	return -1
}

var (
	// maySeparate has the first byte of each character at which labelEnd looks.
	maySeparate  = new(byteset.Of(":=>@" + "："[:1] + "】"[:1]))
	endsHeading  = new(byteset.Of(" \t\r:"))
	followsLabel = new(byteset.Of(" \t\"'\\*"))
	opensLabel   = new(byteset.Of(" \t\"'<{[(,"))
)

// trimEnd is [strings.TrimRight] for a set that is made once.
func trimEnd(text string, set *byteset.Set) string {
	for text != "" && set[text[len(text)-1]] {
		text = text[:len(text)-1]
	}
	return text
}

func isReplyHeading(line string) bool {
	line = trimEnd(line, endsHeading)
	return strings.HasSuffix(line, " wrote") || strings.HasSuffix(line, " écrit") || strings.HasSuffix(line, " escribió")
}

// lastWord returns the word that a text ends in, without the quotes and brackets around it.
func lastWord(text string) string {
	text = trimEnd(text, followsLabel)
	start := len(text)
	for start > 0 && !opensLabel[text[start-1]] {
		start--
	}
	return text[start:]
}

func isNotSpace(r rune) bool { return !unicode.IsSpace(r) }

func endsInFrom(text string) bool {
	start := max(0, len(text)-len("from"))
	previous, _ := utf8.DecodeLastRuneInString(text[:start])
	return strings.EqualFold(text[start:], "from") && (start == 0 || unicode.IsSpace(previous))
}

var authorLabels = strings.Fields("from sender author organizer organiser creator reporter requester submitter login reply-to reply_to replyto 差出人 送信者 送信元 投稿者 作成者 著者")

// labelsByEnds lists the author labels by their first byte, and by their last.
var labelsByEnds = func() (by [256]struct{ first, last []string }) {
	for _, label := range authorLabels {
		first, last := &by[label[0]].first, &by[label[len(label)-1]].last
		*first = append(*first, label)
		*last = append(*last, label)
	}
	return by
}()

func isAuthorLabel(word string) bool {
	if word == "" || !mayBeLabelled(word[0], word[len(word)-1]) {
		return false
	}
	word = strings.ToLower(word)
	if strings.HasPrefix(word, "authori") {
		return false
	}
	return slices.ContainsFunc(labelsByEnds[word[0]].first, func(label string) bool { return strings.HasPrefix(word, label) }) ||
		slices.ContainsFunc(labelsByEnds[word[len(word)-1]].last, func(label string) bool { return strings.HasSuffix(word, label) })
}

// mayBeLabelled spares most words their folding. It takes a word's first and last bytes.
func mayBeLabelled(first, last byte) bool {
	return first|last >= utf8.RuneSelf || labelsByEnds[first|0x20].first != nil || labelsByEnds[last|0x20].last != nil
}
