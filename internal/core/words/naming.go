package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var hasQuery = lazy.Regexp(`://[!-~]*[?#][^>\]]*$`)

// IsInsideLink reports whether what follows before is a part of a link, such as
// an address in its query. Whoever made the link chose that part.
func IsInsideLink(before string) bool {
	token := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("<>\"。、，「」", r) })):]
	if at := strings.LastIndex(token, "]("); at >= 0 && !strings.ContainsAny(token[:at], "?#") {
		token = token[at+2:] // The target of a Markdown link is a link of its own.
	}
	// Once a query or a fragment has begun, only a space ends the link.
	if word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]; hasQuery().MatchString(word) {
		return true
	}
	if !strings.ContainsAny(token, "/?#") {
		return false
	}
	// A comma or a particle may join a link and the next value, unless a query or a fragment has begun.
	last, _ := utf8.DecodeLastRuneInString(token)
	if (last == ',' || last == ';' || isUnspaced(last)) && !strings.ContainsAny(token, "?#") {
		return false
	}
	return strings.Contains(token, "?") && strings.HasSuffix(token, "=") || len(value.Links(token+"x", true)) > 0
}

var (
	marksBefore = SetOf(`to cc bcc with channel room group user recipient payee repo repository owner org canal kanal para`)
	// These are also articles or everyday prepositions, so they mark only a name with a capital.
	weakMarksBefore = SetOf(`a an à ao for pour für mit con avec com`)
	marksAfter      = SetOf(`channel channels room group chat team repo repository org kanal`)
	followsName     = SetOf(`and or that about please with now today tomorrow via by saying too asap know for in on when if`)
	beginsObject    = SetOf(`the a an my our this these what it i we`)
	joiners         = SetOf(`and or y et und e`)

	unspacedMarksBefore = strings.Fields(`给 給 到 向 告诉 告訴 通知 回复 回覆 邀请 邀請 频道 ถึง ให้ หา บอก ช่อง`)
	unspacedMarksAfter  = strings.Fields(`に へ 宛 さん 様 氏 くん チャンネル 频道 頻道 群 에게 한테 께 님 씨 채널`)
)

// IsMarkedAsDestination reports whether the user marked the plain words at a span
// as someone or somewhere to send to: by # or @, by quotes, or by the words around them.
func IsMarkedAsDestination(text string, at Span) bool {
	const reach = 120
	before, after := text[max(0, at.Start-reach):at.Start], text[at.End:min(len(text), at.End+reach)]
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if previous == '#' || previous == '@' || strings.ContainsRune("\"'`“‘「«", previous) && strings.ContainsRune("\"'`”’」»", next) {
		return true
	}
	before, after = strings.TrimRight(before, " :"), strings.TrimLeft(after, " -")
	if slices.ContainsFunc(unspacedMarksBefore, func(mark string) bool { return strings.HasSuffix(before, mark) }) ||
		slices.ContainsFunc(unspacedMarksAfter, func(mark string) bool { return strings.HasPrefix(after, mark) }) {
		return true
	}
	following := strings.ToLower(after[:len(after)-len(strings.TrimLeftFunc(after, isLetter))])
	first, _ := utf8.DecodeRuneInString(text[at.Start:])
	hasCapital := unicode.IsUpper(first)
	return marksAfter[following] || followsMark(strings.Fields(before), hasCapital, following) || hasCapital && sendsToPronoun(text[at.End:])
}

var pronouns = SetOf(`him her them`)

// sendsToPronoun reports whether a text refers back to a name, as in "Dana called. Tell her."
func sendsToPronoun(text string) bool {
	previous := ""
	for word := range proseWords(head(text)) {
		word = strings.ToLower(word)
		if pronouns[word] && previous != "" && (sending().mayHave(previous) || previous == "to") {
			return true
		}
		previous = word
	}
	return false
}

// followsMark reports whether the words before a name mark it, perhaps as one of a list.
// Without a capital it could begin a longer phrase, as in "post random facts", so what follows must end it.
func followsMark(before []string, hasCapital bool, following string) bool {
	endsClause := following == ""
	endsName := hasCapital || endsClause || followsName[following]
	for i := len(before) - 1; i >= 0; i-- {
		word := strings.ToLower(before[i])
		switch {
		case marksBefore[word], hasCapital && weakMarksBefore[word]:
			return endsName || word != "to" && word != "with"
		case sending().mayHave(word):
			return endsName || beginsObject[following]
		case word == "the" && endsClause && i > 0:
			return strings.EqualFold(before[i-1], "to")
		case joiners[word] && i > 0:
			i-- // This is the name before it, as in "to Alice and Bob".
		case !strings.HasSuffix(word, ","):
			return false
		}
	}
	return false
}
